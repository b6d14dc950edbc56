//! The thread on which a runtime serves an editor, and the socket that it listens on.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Weak};
use std::thread::JoinHandle;

use parking_lot::{Condvar, Mutex};
use rustix::event::{EventfdFlags, eventfd};
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};
use serde_json::json;

use super::control::{Control, ring};
use super::protocol::{Request, event};
use super::session::Session;
use super::wire::{Connection, readable, wait};
use crate::vm::Machine;
use crate::{Error, Result, Runtime};

/// The stack of the thread, on which the program's getters run.
const STACK_SIZE: usize = 4 << 20;

/// Serves an editor, on a thread of its own. It does not keep the runtime alive.
///
/// Dropping it ends the session, lets the program go on, and removes the socket.
#[must_use]
pub struct Debugger {
    server: Arc<Server>,
    thread: Option<JoinHandle<()>>,
}

struct Server {
    machine: Weak<Machine>,
    /// An event descriptor, which wakes the thread.
    bell: Arc<OwnedFd>,
    is_closing: AtomicBool,
    /// Whether an editor has set its breakpoints, or has gone.
    is_ready: Mutex<bool>,
    became_ready: Condvar,
}

/// A socket that only this user can connect to.
struct Socket(UnixListener, PathBuf);

impl Socket {
    fn new(path: &Path) -> io::Result<Self> {
        let path = std::path::absolute(path)?;
        let is_abandoned = fs::symlink_metadata(&path).is_ok_and(|it| it.file_type().is_socket())
            && UnixStream::connect(&path).is_err_and(|error| error.kind() == ErrorKind::ConnectionRefused);
        if is_abandoned {
            fs::remove_file(&path)?;
        }
        let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
        let listener = net::socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None)?;
        net::bind(&listener, &SocketAddrUnix::new(&path)?)?;
        let socket = Self(listener.into(), path);
        // Nobody can connect before it listens.
        fs::set_permissions(&socket.1, Permissions::from_mode(0o600))?;
        net::listen(&socket.0, 1)?;
        Ok(socket)
    }

    fn accept(&self) -> Option<Connection> {
        let (stream, _) = self.0.accept().ok()?;
        let peer = net::sockopt::socket_peercred(&stream).ok()?;
        if peer.uid == rustix::process::geteuid() { Connection::on_socket(stream).ok() } else { None }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        // The next server removes one that is left.
        let _ = fs::remove_file(&self.1);
    }
}

impl Runtime {
    /// Listens for editors, one at a time, on a Unix socket that only this user can connect to. The runtime must have
    /// [`Config::debugging`](crate::Config::debugging). Whoever connects can read its memory and run its code.
    pub fn debug_on_socket(&self, path: impl AsRef<Path>) -> Result<Debugger> {
        let (path, server) = (path.as_ref(), Server::new(self)?);
        let socket = Socket::new(path)
            .map_err(|error| Error::Invalid(format!("Could not listen on '{}': {error}.", path.display())))?;
        server.start(move |server| {
            while !server.is_closing.load(SeqCst) {
                server.wait([readable(socket.0.as_fd())]);
                if let Some(connection) = socket.accept() {
                    server.serve(connection);
                }
            }
        })
    }

    /// As [`Runtime::debug_on_socket`], for one editor whose requests come from `input`.
    pub fn debug_on_streams(
        &self,
        input: impl Into<OwnedFd>,
        output: impl Into<OwnedFd>,
    ) -> Result<Debugger> {
        let connection = Connection::new(input.into(), output.into());
        Server::new(self)?.start(move |server| {
            server.serve(connection);
            server.set_ready();
        })
    }
}

fn failed_to_start(error: impl Into<io::Error>) -> Error {
    Error::Invalid(format!("Could not start the debugger: {}.", error.into()))
}

impl Server {
    fn new(runtime: &Runtime) -> Result<Self> {
        if !runtime.vm().loader.editing().debugs {
            return Err(Error::Invalid("The runtime was made without debugging.".into()));
        }
        let bell = eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK).map_err(failed_to_start)?;
        let (is_closing, is_ready, became_ready) = Default::default();
        Ok(Self {
            machine: runtime.machine().clone(),
            bell: Arc::new(bell),
            is_closing,
            is_ready,
            became_ready,
        })
    }

    fn start(self, work: impl FnOnce(&Self) + Send + 'static) -> Result<Debugger> {
        let server = Arc::new(self);
        let (own, builder) = (server.clone(), std::thread::Builder::new().name("rgctx-debugger".into()));
        let thread = builder.stack_size(STACK_SIZE).spawn(move || work(&own)).map_err(failed_to_start)?;
        Ok(Debugger { server, thread: Some(thread) })
    }

    /// Waits for one of the descriptors, or for the bell.
    fn wait<'a>(&'a self, descriptors: impl IntoIterator<Item = rustix::event::PollFd<'a>>) {
        wait(descriptors.into_iter().chain([readable(self.bell.as_fd())]), None);
        // This fails only if it is silent already.
        let _ = rustix::io::read(&*self.bell, &mut [0; size_of::<u64>()]);
    }

    fn set_ready(&self) {
        *self.is_ready.lock() = true;
        self.became_ready.notify_all();
    }

    fn serve(&self, mut connection: Connection) {
        let mut session = Session::new(self.machine.clone(), Control::new(self.bell.clone()));
        let mut has_spoken = false;
        while !session.is_over {
            let mut state = session.control.state.lock();
            for event in state.events.drain(..) {
                connection.send(event);
            }
            if state.has_ended || self.is_closing.load(SeqCst) {
                connection.send(event("terminated", json!({})));
                break;
            }
            drop(state);
            if let Some(message) = connection.receive() {
                let response =
                    Request::parse(message).map(|request| request.response(session.serve(&request)));
                connection.send(response.unwrap_or_else(|refusal| refusal));
                has_spoken = true;
            } else if connection.is_closed() {
                break;
            } else {
                self.wait(connection.interests());
            }
            connection.transfer();
            if session.is_configured {
                self.set_ready();
            }
        }
        drop(session);
        // Another server connects for a moment, to see whether this one is alive.
        if has_spoken {
            self.set_ready();
        }
    }
}

impl Debugger {
    /// Waits until an editor has attached and set its breakpoints, or has gone again.
    pub fn wait_for_editor(&self) {
        self.server.became_ready.wait_while(&mut self.server.is_ready.lock(), |is_ready| !*is_ready);
    }
}

impl Drop for Debugger {
    fn drop(&mut self) {
        self.server.is_closing.store(true, SeqCst);
        ring(&self.server.bell);
        // A getter that the debugger runs may call the host, which may drop this.
        if let Some(thread) = self.thread.take().filter(|it| it.thread().id() != std::thread::current().id())
        {
            // A panic has been reported by its thread already.
            drop(thread.join());
        }
    }
}

impl std::fmt::Debug for Debugger {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Debugger").finish_non_exhaustive()
    }
}
