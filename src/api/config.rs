//! How a runtime is set up.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use super::hooks::{OnThreadException, Resolver};
use super::natives::HostNatives;
use super::panics::Guarded;
use super::signals::{OnSignalRequest, SignalRequest};
use super::{Error, Exception, TerminalHandle};
use crate::gc::{HeapConfig, HeapStress};
use crate::icalls::Sink;
use crate::ir::Level;
use crate::loader::dotnet::hosting;
use crate::loader::{self, Library};
use crate::sharing::Policy;
use crate::vm::{Settings, Specialization, Store};
use crate::{arch, jit};

/// Where `System.Object` and its companions come from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClassLibrary {
    /// .NET's library for a [program](Config::program) that is built for .NET. Otherwise Mono's if it is installed, or
    /// else the built-in core; and then an assembly that is built for .NET is refused.
    #[default]
    Automatic,
    /// The small core that is embedded in rgctx.
    Builtin,
    /// The newest Microsoft.NETCore.App 10.0, from `DOTNET_ROOT`, the `dotnet` on `PATH`, or the usual folders.
    Dotnet,
    /// The folder of Mono's `mscorlib.dll`, of .NET's `System.Private.CoreLib.dll`, of a `dotnet` command, or of a
    /// [`Bundle`](crate::Bundle).
    Directory(PathBuf),
}

/// A mode that forces the runtime down its rare paths, to test it. None changes what a program does.
///
/// The three for the collector verify the heap. Of those, only the one that was turned on last counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stress {
    /// A slot table grows by one slot at a time.
    OneSlotTables,
    /// The register allocator gets as few registers as it can work with.
    FewRegisters,
    /// Every allocation collects the heap, and so does every compilation. Only while the stacks are deep, and after
    /// 65,536 collections, some allocations do not.
    CollectAlways,
    /// Collections are frequent, and each moves every object that nothing pins.
    MoveAlways,
    /// Collections are frequent, and the heap is being marked all the time.
    MarkAlways,
    /// Code is compiled as for a processor without SSE 4.2. A program can tell by `IsHardwareAccelerated`.
    NoExtensions,
    /// Nothing is inlined or optimised.
    NoOptimize,
    /// Every method is optimised at its first call, and not only once it is hot.
    OptimizeAtOnce,
    /// A few calls, or turns of a loop, make code hot. So a short program passes through every tier.
    HeatQuickly,
    /// The same, but the program goes on while the [optimiser's thread](Config::optimizer_thread) works.
    HeatInBackground,
}

impl Stress {
    fn of_heap(self) -> Option<HeapStress> {
        match self {
            Self::CollectAlways => Some(HeapStress::Collect),
            Self::MoveAlways => Some(HeapStress::Move),
            Self::MarkAlways => Some(HeapStress::Mark),
            _ => None,
        }
    }
}

/// The settings of a [`Runtime`](super::Runtime).
#[derive(Default)]
#[must_use]
pub struct Config {
    class_library: ClassLibrary,
    program: Option<PathBuf>,
    properties: Vec<(String, String)>,
    sharing: Policy,
    stress: Vec<Stress>,
    max_heap: Option<usize>,
    refuses_collector_thread: bool,
    optimizer_thread: Option<bool>,
    cache: Option<PathBuf>,
    timeout: Option<Duration>,
    record_instantiations: bool,
    specialization: Specialization,
    perf_map: bool,
    pub(crate) editing: loader::Editing,
    pub(super) refuses_native_calls: bool,
    pub(super) program_runner: Option<PathBuf>,
    pub(super) owns_process: bool,
    pub(super) on_terminal_change: Option<Box<dyn FnOnce(TerminalHandle) + Send>>,
    pub(super) on_signal_request: Option<OnSignalRequest>,
    pub(super) stdout: Option<Sink>,
    pub(super) stderr: Option<Sink>,
    pub(super) on_end: Option<Box<dyn FnOnce(Error) + Send>>,
    pub(super) on_thread_exception: Option<OnThreadException>,
    pub(super) resolver: Option<Resolver>,
}

impl Config {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the class library.
    pub fn class_library(self, class_library: ClassLibrary) -> Self {
        Self { class_library, ..self }
    }

    /// Sets the runtime up for the program or library at `path`, which the host then [loads](super::Runtime::load).
    /// If that is built for .NET, it gets .NET's class library, with the frameworks and properties of its
    /// `.runtimeconfig.json` and the libraries of its `.deps.json`.
    pub fn program(self, path: impl Into<PathBuf>) -> Self {
        Self { program: Some(path.into()), ..self }
    }

    /// Sets a property of `AppContext`, such as `System.Globalization.Invariant`, whatever the program's
    /// `.runtimeconfig.json` says. Only .NET's class library has these.
    pub fn property(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.properties.push((name.into(), value.into()));
        self
    }

    /// Chooses which instantiations share code.
    pub fn sharing(self, sharing: Policy) -> Self {
        Self { sharing, ..self }
    }

    /// Chooses when an instantiation gets a copy of shared code for itself.
    pub fn specialization(self, specialization: Specialization) -> Self {
        Self { specialization, ..self }
    }

    /// Lists compiled code in `/tmp/perf-PID.map`, where `perf` looks for its names.
    pub fn perf_map(self, perf_map: bool) -> Self {
        Self { perf_map, ..self }
    }

    /// Keeps what [`Runtime::report`](super::Runtime::report) needs. Generic code then counts its calls, loops and
    /// lookups, which makes it slower. What is shared, inlined and specialised stays the same.
    pub fn record_instantiations(self, record_instantiations: bool) -> Self {
        Self { record_instantiations, ..self }
    }

    /// Turns on a stress mode.
    pub fn stress(mut self, mode: Stress) -> Self {
        self.stress.push(mode);
        self
    }

    /// Limits the memory that objects may occupy. An allocation beyond it throws `OutOfMemoryException`.
    pub fn max_heap(self, bytes: usize) -> Self {
        Self { max_heap: Some(bytes), ..self }
    }

    /// Whether the collector may start a thread, to mark a large heap while the program runs, as it may by default. If
    /// not, the threads that allocate mark in short slices, and so does [`Runtime::collect_for`](super::Runtime::collect_for).
    pub fn collector_thread(self, is_allowed: bool) -> Self {
        Self { refuses_collector_thread: !is_allowed, ..self }
    }

    /// Whether hot code may be optimised on a thread of its own, so that no call waits for that. By default it may if
    /// [the collector](Config::collector_thread) may start a thread. If not, code changes tier at the same call in every run.
    pub fn optimizer_thread(self, is_allowed: bool) -> Self {
        Self { optimizer_thread: Some(is_allowed), ..self }
    }

    /// Keeps a list of the methods that the program needs in `folder`, and starts up to three threads that compile those
    /// of the last run ahead. Without this, nothing is written.
    ///
    /// The list is written when [`Assembly::run_main`](super::Assembly::run_main) returns or the runtime is dropped. It
    /// is only a hint: one that is damaged or out of date, or a folder that cannot be written, only costs the gain.
    pub fn cache(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache: Some(folder.into()), ..self }
    }

    /// Limits the time that each call into the runtime may take, with the calls that are nested in it. One
    /// that takes longer fails with [`Error::TimedOut`]. [`Runtime::with_timeout`](super::Runtime::with_timeout) gives
    /// one call another limit.
    pub fn timeout(self, limit: Duration) -> Self {
        Self { timeout: Some(limit), ..self }
    }

    /// Whether the assemblies that the host loads may call native code, as they may by default. If not, a
    /// platform invoke throws `NotSupportedException`, and so do `NativeLibrary` and starting or killing a process.
    /// This is no sandbox: unsafe CIL can still do anything.
    pub fn native_calls(self, are_allowed: bool) -> Self {
        Self { refuses_native_calls: !are_allowed, ..self }
    }

    /// Whether the process exists only to run this runtime's program, as under `rgctx run`. If so, a change of the
    /// current directory moves the process, and C code sees it. By default it moves the runtime alone.
    pub fn owns_process(self, owns_process: bool) -> Self {
        Self { owns_process, ..self }
    }

    /// Calls `notify` before managed code first changes the terminal's modes, as `Console.ReadKey` does. They are put
    /// back when the program ends or the runtime is dropped. To cover Ctrl+C too, the host must handle the signal.
    pub fn on_terminal_change(self, notify: impl FnOnce(TerminalHandle) + Send + 'static) -> Self {
        Self { on_terminal_change: Some(Box::new(notify)), ..self }
    }

    /// Calls `notify` when managed code wants to hear of a signal. Without this its handlers never run.
    pub fn on_signal_request(self, notify: impl Fn(SignalRequest) + Send + Sync + 'static) -> Self {
        Self { on_signal_request: Some(Box::new(notify)), ..self }
    }

    /// The `rgctx` command, for when managed code starts a .NET program. By default it is looked for on `PATH`.
    pub fn program_runner(self, command: impl Into<PathBuf>) -> Self {
        Self { program_runner: Some(command.into()), ..self }
    }

    /// Sends what managed code writes to its standard output to `writer`, and not to the process's.
    pub fn stdout(self, writer: impl Write + Send + 'static) -> Self {
        Self { stdout: Some(Box::new(Guarded(writer))), ..self }
    }

    /// As [`Config::stdout`], for the standard error.
    pub fn stderr(self, writer: impl Write + Send + 'static) -> Self {
        Self { stderr: Some(Box::new(Guarded(writer))), ..self }
    }

    /// Has `notify` called, on a thread of its own, when managed code ends the runtime. It gets the
    /// [`Error::Exited`] or [`Error::Unhandled`] that calls fail with from then on. A call that is in native code
    /// just then returns only when that does.
    pub fn on_end(self, notify: impl FnOnce(Error) + Send + 'static) -> Self {
        Self { on_end: Some(Box::new(notify)), ..self }
    }

    /// Lets the runtime go on when an exception is not caught on a thread of its own. That then ends only the thread,
    /// the work item of the pool or the finaliser, and `notify` gets it, on that thread. Without this it ends the
    /// runtime, as it would a process.
    pub fn on_thread_exception(self, notify: impl Fn(Exception) + Send + Sync + 'static) -> Self {
        Self { on_thread_exception: Some(Box::new(notify)), ..self }
    }

    /// Asks `find` for the bytes of each assembly that is needed and is in no file, as for those in an archive of the
    /// host's. It gets the simple name, such as `Physics`, or for a satellite `de/Physics.resources`.
    ///
    /// Any thread may ask, and may ask again for what it did not get. `find` must not call into this runtime.
    pub fn resolver(self, find: impl Fn(&str) -> Option<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self { resolver: Some(Box::new(find)), ..self }
    }

    pub(crate) fn settings(&self) -> loader::Result<Settings> {
        let stressed = |mode| self.stress.contains(&mode);
        let is_tiered = self.specialization != Specialization::Always
            && !stressed(Stress::NoOptimize)
            && !stressed(Stress::OptimizeAtOnce);
        // A report is the same in every run, and a body that may be edited is compiled only when it is called.
        let may_work_aside = is_tiered && !self.record_instantiations && !self.editing.is_on();
        let allows_optimizer = self.optimizer_thread.unwrap_or(!self.refuses_collector_thread);
        let library = self.locate_library()?;
        Ok(Settings {
            has_optimizer_thread: may_work_aside && allows_optimizer && !stressed(Stress::HeatQuickly),
            method_list: if may_work_aside { self.method_list(&library) } else { None },
            library,
            policy: self.sharing,
            minimal_tables: stressed(Stress::OneSlotTables),
            specialization: self.specialization,
            perf_map: self.perf_map.then(open_perf_map).flatten(),
            heap: HeapConfig {
                max_bytes: self.max_heap,
                has_thread: !self.refuses_collector_thread,
                stress: self.stress.iter().rev().find_map(|mode| mode.of_heap()),
                stack_reader: None,
            },
            jit: jit::Options {
                level: if stressed(Stress::NoOptimize) { Level::None } else { Level::Full },
                is_tiered,
                heats_quickly: stressed(Stress::HeatQuickly) || stressed(Stress::HeatInBackground),
                uses_extensions: arch::has_extensions() && !stressed(Stress::NoExtensions),
                records: self.record_instantiations,
                target: arch::Options { few_registers: stressed(Stress::FewRegisters), pads_loops: true },
            },
            timeout: self.timeout,
            editing: self.editing,
            natives: Box::new(HostNatives),
        })
    }

    /// The host itself stands for a program that it does not name.
    fn method_list(&self, library: &Library) -> Option<Store> {
        let folder = self.cache.as_ref()?;
        let program = self.program.as_ref().map_or_else(std::env::current_exe, std::path::absolute).ok()?;
        Store::new(folder, format!("{program:?} {:?} {:?}", library.folder(), self.sharing).as_bytes())
    }

    fn locate_library(&self) -> loader::Result<Library> {
        let program = self.program.as_deref();
        let folder = match &self.class_library {
            ClassLibrary::Builtin => return Ok(Library::Builtin),
            ClassLibrary::Automatic if !program.is_some_and(hosting::is_needed_by) => {
                return Ok(Library::unchosen());
            }
            ClassLibrary::Automatic | ClassLibrary::Dotnet => None,
            ClassLibrary::Directory(folder) if hosting::is_at(folder) => Some(folder.as_path()),
            ClassLibrary::Directory(folder) => return Ok(Library::in_folder(folder)),
        };
        Ok(Library::Deployed(hosting::deploy(folder, program, &self.properties)?.into()))
    }
}

/// All the runtimes of a process add to one file. A profiler can do without it.
fn open_perf_map() -> Option<File> {
    File::options().create(true).append(true).open(format!("/tmp/perf-{}.map", std::process::id())).ok()
}
