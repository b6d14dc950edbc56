//! A runtime, and the assemblies in it.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Weak};

use super::convert::{Argument, Scratch, Value, Variable};
use super::link::{self, Call, Link, Step};
use super::{Config, Error, Object, Result, TerminalHandle, Type, hooks, lease};
use crate::icalls::{Console, PlatformInvoke, Program, Runner, Terminal, unclosed};
use crate::loader::{self, TypeDef};
use crate::metadata::Bytes;
use crate::vm::{Machine, Vm};

/// A .NET runtime, with its own types, code and heap. Any thread may use it.
///
/// A clone is the same runtime. When the last clone is dropped, managed code stops, no finaliser runs, each
/// open file and socket is closed, and the memory is returned. On Mono's library a `FileStream` is flushed first.
/// Other handles do not keep a runtime alive: they fail with [`Error::Dropped`].
#[derive(Clone)]
pub struct Runtime(Arc<Owner>);

/// Stops the machine when it is dropped. The calls that this ends may hold the machine a little longer.
struct Owner(Arc<Machine>, Weak<Machine>);

/// A loaded assembly.
#[derive(Clone)]
pub struct Assembly {
    pub(crate) link: Link<&'static loader::Assembly>,
    name: Arc<str>,
}

/// Stops a runtime's calls from any thread.
#[derive(Clone, Debug)]
pub struct InterruptHandle(Weak<Machine>);

impl Runtime {
    /// Creates a runtime, and loads the core of its class library.
    pub fn new(config: Config) -> Result<Self> {
        let machine = config.settings().and_then(Machine::new).map_err(|error| Error::from_load(&error))?;
        machine.vm().state::<PlatformInvoke>().allow(!config.refuses_native_calls);
        machine.vm().state::<Program>().set_owns_process(config.owns_process);
        if let Some(command) = config.program_runner {
            machine.vm().state::<Runner>().choose(command);
        }
        machine.vm().state::<Console>().redirect(config.stdout, config.stderr);
        let machine = Arc::new(machine);
        if let Some(notify) = config.on_terminal_change {
            let handle = TerminalHandle(Arc::downgrade(&machine));
            *machine.vm().state::<Terminal>().on_change.lock() = Some(Box::new(|| notify(handle)));
        }
        if let Some(notify) = config.on_signal_request {
            super::signals::connect(&machine, notify);
        }
        if let Some(notify) = config.on_end {
            machine.vm().threads.on_end(|halt| notify(Error::from_halt(halt)));
        }
        if let Some(notify) = config.on_thread_exception {
            hooks::connect_thread_exceptions(&machine, notify);
        }
        if let Some(resolver) = config.resolver {
            hooks::connect_resolver(&machine, resolver);
        }
        let weak = Arc::downgrade(&machine);
        let runtime = Self(Arc::new(Owner(machine, weak)));
        if let Some(start) = crate::icalls::starter(runtime.vm()) {
            runtime.enter(|call| Ok(start(call.thread)?))?;
        }
        Ok(runtime)
    }

    pub(crate) fn vm(&self) -> &'static Vm {
        self.0.0.vm()
    }

    pub(crate) fn machine(&self) -> &Weak<Machine> {
        &self.0.1
    }

    pub(crate) fn enter<R>(&self, work: impl FnOnce(Call<'_>) -> Step<R>) -> Result<R> {
        link::enter(self.machine(), work)
    }

    /// Loads the assembly at `path`. The assemblies that it refers to are looked for beside it, when needed.
    /// The file is copied into memory, so it may change afterwards. Loading it again gives the same assembly.
    ///
    /// Its code is [trusted](crate#what-is-safe).
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Assembly> {
        let path = path.as_ref();
        self.enter(|call| Ok(Assembly::new(call, call.loader().load_file(path)?)))
    }

    /// Loads an assembly from memory. Its code is [trusted](crate#what-is-safe).
    pub fn load_bytes(&self, bytes: impl Into<Box<[u8]>>) -> Result<Assembly> {
        let bytes = Bytes::Owned(bytes.into());
        self.enter(|call| Ok(Assembly::new(call, call.loader().load_bytes(bytes)?)))
    }

    /// A type of the core library or of an assembly that has been loaded, named as for
    /// [`Assembly::find_type`]. A name that ends in `, Assembly` is looked for in that assembly alone.
    pub fn find_type(&self, name: &str) -> Result<Type> {
        self.enter(|call| match name.split_once(',') {
            None => find_type(call, &call.loader().assemblies(), name),
            Some((name, assembly)) => {
                find_type(call, call.loader().find_assembly(assembly.trim())?.as_slice(), name)
            }
        })
    }

    /// The managed type that a Rust type stands for, such as `System.String[]` for `Vec<String>`.
    pub fn type_of<T: Value>(&self) -> Result<Type> {
        self.enter(|call| Ok(Type(call.link(natural::<T>(call)?))))
    }

    /// A string, an array or a box that holds the value.
    pub fn to_object<T: Value>(&self, value: impl Argument<T>) -> Result<Object> {
        self.enter(|call| {
            let mut room = Scratch::EMPTY;
            let variable = Variable::temporary(call, natural::<T>(call)?, &mut room)?;
            value.store(call, variable)?;
            super::convert::Load::load(call, variable)
        })
    }

    /// A handle for stopping calls, which does not keep the runtime alive.
    pub fn interrupt_handle(&self) -> InterruptHandle {
        InterruptHandle(self.machine().clone())
    }
}

fn natural<T: Value>(call: Call<'_>) -> Step<loader::Type> {
    let unknown =
        || Error::Mismatch(format!("{} stands for no one managed type.", std::any::type_name::<T>()));
    Ok(T::natural(call.loader()).ok_or_else(unknown)?)
}

fn find_type(call: Call<'_>, assemblies: &[&'static loader::Assembly], name: &str) -> Step<Type> {
    for assembly in assemblies {
        if let Some(def) = find_definition(assembly, name)? {
            return Ok(Type(call.link(def.as_type()?)));
        }
    }
    Err(Error::NotFound(format!("Type not found: '{name}'.")).into())
}

fn find_definition(assembly: &'static loader::Assembly, name: &str) -> Step<Option<&'static TypeDef>> {
    let mut path = name.split('+');
    let outermost = path.next().unwrap_or(name);
    let (namespace, simple) = outermost.rsplit_once('.').unwrap_or(("", outermost));
    let mut found = assembly.find_type(namespace, simple)?;
    for nested in path {
        let Some(outer) = found else { break };
        found = outer.nested_types()?.into_iter().find(|def| def.name == nested);
    }
    Ok(found)
}

impl Drop for Owner {
    fn drop(&mut self) {
        lease::revoke_all(&self.0);
        self.0.stop();
        let vm = self.0.vm();
        vm.ahead.save();
        if unclosed::has_open_files(vm) {
            // As with a `BufWriter`, a drop has no way to report a failure.
            let _ = vm.attach(unclosed::write_buffers);
        }
    }
}

impl Assembly {
    pub(crate) fn new(call: Call<'_>, assembly: &'static loader::Assembly) -> Self {
        Self { link: call.link(assembly), name: assembly.name.name.into() }
    }

    /// The assembly's simple name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A type by its full name: `Namespace.Class`, `Outer+Nested`, or ``List`1`` with the number of type
    /// parameters.
    pub fn find_type(&self, name: &str) -> Result<Type> {
        self.link.enter(|call, assembly| find_type(call, &[assembly], name))
    }
}

impl InterruptHandle {
    /// Makes each call from the host that is in progress fail with [`Error::Interrupted`]. No `catch` or
    /// `finally` of the program runs. Later calls are not affected, nor are the threads that managed code has started.
    pub fn interrupt(&self) {
        if let Some(machine) = self.0.upgrade() {
            machine.vm().interrupt_host_calls();
        }
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime").finish_non_exhaustive()
    }
}

impl fmt::Debug for Assembly {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Assembly").field(&self.name).finish()
    }
}
