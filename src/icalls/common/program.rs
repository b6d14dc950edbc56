//! The program that a runtime is running, and the ways in which it ends. No finaliser runs for that.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI32};

use parking_lot::Mutex;

use super::io::terminal::Terminal;
use super::io::unclosed;
use crate::loader::Assembly;
use crate::vm::{
    Deadline, Halt, Object, Report, Result, Str, Thread, Thrown, WaitQueue, domain_events, report,
};

/// The program that a runtime is running.
#[derive(Default)]
pub struct Program {
    /// Its assembly and its arguments.
    pub command: Mutex<Option<(&'static Assembly, Vec<String>)>>,
    owns_process: AtomicBool,
    exit_code: AtomicI32,
    stage: Mutex<Stage>,
    has_ended: WaitQueue,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Running,
    /// The thread with this id is raising `ProcessExit`.
    Ending(u32),
    Ended,
}

impl Program {
    pub fn start(&self, assembly: &'static Assembly, args: &[String]) {
        *self.command.lock() = Some((assembly, args.to_vec()));
        *self.stage.lock() = Stage::Running;
        self.set_exit_code(0);
    }

    /// Raises `ProcessExit`, once, and then does `last`. Another thread that gets here meanwhile waits for both.
    pub fn end(&self, thread: &Thread, last: impl FnOnce()) -> Result<()> {
        let own = Stage::Ending(thread.record.id);
        let is_first = thread.wait(&self.has_ended, Deadline::NEVER, || match &mut *self.stage.lock() {
            stage @ Stage::Running => {
                *stage = own;
                Some(true)
            }
            stage => [own, Stage::Ended].contains(stage).then_some(false),
        })?;
        if is_first == Some(true) {
            domain_events::raise_process_exit(thread)
                .unwrap_or_else(|thrown| thread.vm.threads.fail(thread, thrown));
        }
        if let Err(reason) = self.tidy_up(thread) {
            thread.vm.threads.halt(Halt::Unhandled(Report::fatal(&reason)));
        }
        last();
        *self.stage.lock() = Stage::Ended;
        self.has_ended.notify_all();
        thread.safepoint()
    }

    /// Does what must not wait for the runtime to be dropped, however the program has ended. It runs no managed
    /// code, and may be repeated. It fails if a file's last bytes cannot be written.
    pub fn tidy_up(&self, thread: &Thread) -> std::result::Result<(), String> {
        thread.mutator.blocking(|| thread.vm.state::<Terminal>().restore());
        thread.mutator.blocking(|| thread.vm.ahead.save());
        let written = unclosed::write_buffers(thread);
        if self.owns_process() {
            unclosed::delete_temporary_files(thread.vm);
        }
        written
    }

    /// Whether the process exists only to run this program.
    pub fn owns_process(&self) -> bool {
        self.owns_process.load(Relaxed)
    }

    pub fn set_owns_process(&self, owns_process: bool) {
        self.owns_process.store(owns_process, Relaxed);
    }

    pub fn exit_code(&self) -> i32 {
        self.exit_code.load(Relaxed)
    }

    pub fn set_exit_code(&self, code: i32) {
        self.exit_code.store(code, Relaxed);
    }
}

pub fn exit(thread: &Thread, code: i32) -> Result<()> {
    let program = thread.vm.state::<Program>();
    program.set_exit_code(code);
    program.end(thread, || thread.vm.threads.halt(Halt::Exit(code)))
}

/// Ends the program at once. No handler, `finally` or event runs.
pub fn fail_fast(thread: &Thread, message: Option<Str>, cause: Option<Object>) -> Result<()> {
    let message = message.map(|message| message.to_string()).unwrap_or_default();
    let cause = cause.map(|cause| format!("\n{}", report::describe(thread, cause).text)).unwrap_or_default();
    let reason = format!("The program called Environment.FailFast: {message}{cause}");
    thread.vm.threads.halt(Halt::Unhandled(Report::fatal(&reason)));
    Err(Thrown::Halt)
}
