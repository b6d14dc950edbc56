//! What an editor starts: it launches a program or attaches to one, and passes the messages on between the two.
//!
//! A launched program is a process of its own. So it has its own directory and environment, all that it and its C
//! code write becomes events, and its crash is reported.

use std::collections::BTreeMap;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use super::protocol::{self, Answer, Client, Problem, Request, event, output_event};
use super::wire::{Connection, read_available, readable, wait};

/// While the editor has this much to read, the program waits to write more.
const MAX_BACKLOG: usize = 1 << 20;

/// How often a program that has no debugger any more is looked at.
const PAUSE: Duration = Duration::from_millis(20);

/// The arguments of `launch`.
#[derive(Deserialize)]
#[non_exhaustive]
pub struct Launch {
    /// The assembly to run.
    pub program: PathBuf,
    /// Its arguments.
    #[serde(default, deserialize_with = "or_empty")]
    pub args: Vec<String>,
    /// Whether it is to be reloaded when it is rebuilt.
    #[serde(default)]
    pub watch: bool,
    cwd: Option<PathBuf>,
    /// Null removes a variable.
    #[serde(default, deserialize_with = "or_empty")]
    env: BTreeMap<String, Option<String>>,
}

/// Lua has one empty table for both a list and a map, so Neovim sends either for the other.
fn or_empty<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(from: D) -> Result<T, D::Error> {
    match Value::deserialize(from)? {
        empty if [Value::Null, json!([]), json!({})].contains(&empty) => Ok(T::default()),
        value => T::deserialize(value).map_err(D::Error::custom),
    }
}

#[derive(Deserialize)]
struct Attach {
    socket: PathBuf,
}

/// One of the program's streams, and the start of a character that is not whole yet.
struct Stream {
    category: &'static str,
    source: Option<OwnedFd>,
    bytes: Vec<u8>,
}

#[derive(Default)]
struct Adapter {
    /// Each is dropped when it has gone.
    editor: Option<Connection>,
    runtime: Option<Connection>,
    child: Option<Child>,
    streams: Vec<Stream>,
    initialize: Value,
    /// The editor's requests that the runtime has yet to answer, by their numbers there.
    pending: BTreeMap<i64, Request>,
    /// What the program has written to its standard error before it has answered `launch`.
    complaint: Option<String>,
    has_started: bool,
}

/// Serves an editor as `rgctx debug` does, until both it and any program that it has launched have gone.
///
/// For `launch`, `command` gives a process that [serves](crate::Runtime::debug_on_streams) the socket which is its
/// standard input. For `attach`, the argument `socket` is [a runtime's](crate::Runtime::debug_on_socket).
pub fn adapt(input: OwnedFd, output: OwnedFd, command: impl Fn(&Launch) -> Command) {
    let mut adapter = Adapter { editor: Some(Connection::new(input, output)), ..Adapter::default() };
    while adapter.editor.is_some() || adapter.child.is_some() {
        adapter.wait();
        adapter.hear_runtime();
        adapter.hear_editor(&command);
    }
}

impl Stream {
    fn read(&mut self) -> String {
        read_available(&mut self.source, &mut self.bytes);
        let last = self.bytes.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
        let is_cut = self.source.is_some() && str::from_utf8(last).is_err_and(|it| it.error_len().is_none());
        let whole = self.bytes.len() - if is_cut { last.len() } else { 0 };
        String::from_utf8_lossy(self.bytes.drain(..whole).as_slice()).into_owned()
    }
}

impl Adapter {
    fn tell(&mut self, message: Value) {
        if let Some(editor) = &mut self.editor {
            editor.send(message);
        }
    }

    fn is_congested(&self) -> bool {
        self.editor.as_ref().is_some_and(|editor| editor.backlog() > MAX_BACKLOG)
    }

    fn wait(&mut self) {
        let streams = self.streams.iter().filter(|_| !self.is_congested());
        let streams = streams.filter_map(|stream| Some(readable(stream.source.as_ref()?.as_fd())));
        let connections = self.editor.iter().chain(&self.runtime).flat_map(Connection::interests);
        wait(connections.chain(streams), (self.child.is_some() && self.runtime.is_none()).then_some(PAUSE));
        for connection in self.editor.iter_mut().chain(&mut self.runtime) {
            connection.transfer();
        }
    }

    /// Passes on what the program has written, up to the size of a pipe.
    fn forward_output(&mut self) {
        for index in 0..self.streams.len() {
            let (text, category) = (self.streams[index].read(), self.streams[index].category);
            if let ("stderr", Some(complaint)) = (category, &mut self.complaint) {
                complaint.push_str(&text);
            }
            if !text.is_empty() {
                self.tell(output_event(category, &text));
            }
        }
    }

    fn hear_runtime(&mut self) {
        if !self.is_congested() {
            self.forward_output();
        }
        while let Some(message) = self.runtime.as_mut().and_then(Connection::receive) {
            // What was written before a stop is shown before it.
            self.forward_output();
            let Ok(mut message) = message else { continue };
            if let Some(request) = message["request_seq"].as_i64().and_then(|it| self.pending.remove(&it)) {
                let failure = message["message"].as_str().map(Problem::from);
                self.tell(request.response(failure.map_or_else(|| Ok(message["body"].take()), Err)));
                self.complaint = None;
            } else if message["type"] == "event" && message["event"] != "terminated" {
                self.tell(message);
            }
        }
        if self.runtime.take_if(|runtime| runtime.is_closed()).is_some() && self.child.is_none() {
            self.end(None);
        }
        if self.runtime.is_none()
            && let Some(Some(status)) = self.child.as_mut().map(|child| child.try_wait().transpose())
        {
            self.child = None;
            self.end(status.ok().and_then(|it| it.code().or(it.signal().map(|signal| 128 + signal))));
        }
    }

    fn end(&mut self, exit_code: Option<i32>) {
        self.forward_output();
        self.streams.clear();
        let complaint = self.complaint.take().filter(|text| !text.is_empty());
        let why = Problem(complaint.map_or("The program has ended.".into(), |text| text.trim().into()));
        for request in std::mem::take(&mut self.pending).into_values() {
            self.tell(request.response(Err(why.clone())));
        }
        if let Some(code) = exit_code {
            self.tell(event("exited", json!({ "exitCode": code })));
        }
        self.tell(event("terminated", json!({})));
    }

    fn hear_editor(&mut self, command: &dyn Fn(&Launch) -> Command) {
        while let Some(message) = self.editor.as_mut().and_then(Connection::receive) {
            match Request::parse(message) {
                Ok(request) => match self.serve(&request, command) {
                    Ok(None) => {}
                    Ok(Some(body)) => self.tell(request.response(Ok(body))),
                    Err(problem) => self.tell(request.response(Err(problem))),
                },
                Err(refusal) => self.tell(refusal),
            }
        }
        if self.editor.take_if(|editor| editor.is_closed()).is_some() {
            self.runtime = None;
        }
    }

    /// The body of the response, unless the runtime is to give that.
    fn serve(&mut self, request: &Request, command: &dyn Fn(&Launch) -> Command) -> Answer<Option<Value>> {
        let mut name = request.command.as_str();
        match name {
            "initialize" => {
                Client::of(request)?;
                self.initialize = request.arguments.clone();
                return Ok(Some(protocol::capabilities()));
            }
            "disconnect" => return self.disconnect(request).map(|()| None),
            "launch" | "attach" if self.has_started => {
                return Err("This session has its program already.".into());
            }
            "launch" | "attach" => {
                let socket =
                    if name == "launch" { self.launch(request, command)? } else { connect(request)? };
                let mut runtime =
                    Connection::on_socket(socket).map_err(|error| Problem(error.to_string()))?;
                runtime.send(
                    json!({ "type": "request", "command": "initialize", "arguments": self.initialize }),
                );
                (self.runtime, self.has_started, name) = (Some(runtime), true, "attach");
            }
            _ => {}
        }
        let absent =
            if self.has_started { "The program has ended." } else { "No program has been launched." };
        let message = json!({ "type": "request", "command": name, "arguments": request.arguments });
        self.pending.insert(self.runtime.as_mut().ok_or(absent)?.send(message), request.clone());
        Ok(None)
    }

    fn launch(&mut self, request: &Request, command: &dyn Fn(&Launch) -> Command) -> Answer<UnixStream> {
        let launch: Launch = request.arguments()?;
        let failed = |error| Problem(format!("Could not start '{}': {error}.", launch.program.display()));
        let (mut command, (ours, theirs)) = (command(&launch), UnixStream::pair().map_err(failed)?);
        if let Some(folder) = launch.cwd.as_ref().filter(|folder| !folder.as_os_str().is_empty()) {
            if !folder.is_dir() {
                return Err(Problem(format!("The 'cwd', '{}', is no folder.", folder.display())));
            }
            command.current_dir(folder);
        }
        for (name, value) in &launch.env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command.stdin(OwnedFd::from(theirs)).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(failed)?;
        let sources = [
            ("stdout", child.stdout.take().map(Into::into)),
            ("stderr", child.stderr.take().map(Into::into)),
        ];
        self.streams =
            sources.map(|(category, source)| Stream { category, source, bytes: Vec::new() }).into();
        (self.child, self.complaint) = (Some(child), Some(String::new()));
        Ok(ours)
    }

    /// A launched program is ended, unless the editor asks otherwise. Any other goes on.
    fn disconnect(&mut self, request: &Request) -> Answer<()> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Disconnect {
            terminate_debuggee: Option<bool>,
        }
        let terminates = request.arguments::<Disconnect>()?.terminate_debuggee != Some(false);
        if let Some(mut child) = self.child.take_if(|_| terminates) {
            // These fail only if it has gone already.
            let _ = child.kill().and_then(|()| child.wait());
        }
        self.tell(request.response(Ok(json!({}))));
        (self.runtime, self.editor) = (None, None);
        Ok(())
    }
}

fn connect(request: &Request) -> Answer<UnixStream> {
    let Attach { socket } = request.arguments()?;
    UnixStream::connect(&socket)
        .map_err(|error| Problem(format!("Could not connect to '{}': {error}.", socket.display())))
}
