//! What can go wrong, and how errors and managed exceptions turn into each other.

use std::fmt;
use std::sync::Arc;

use super::Object;
use super::advice::advise;
use super::link::{Call, Failure};
use crate::loader::{LoadError, LoadErrorKind};
use crate::vm::{self, Fault, Halt, Report, Thrown, host_calls, report};

/// The result of a call into a runtime.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call into a runtime failed.
///
/// [`Unhandled`](Error::Unhandled) and [`Exited`](Error::Exited) end a runtime as they would end a process:
/// every later call fails in the same way. After any other error the runtime can be used again.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An assembly or a type is missing or invalid.
    #[error("{0}")]
    Load(String),
    /// A name belongs to no type or member, or to several.
    #[error("{0}")]
    NotFound(String),
    /// A Rust type or value does not fit the managed one.
    #[error("{0}")]
    Mismatch(String),
    /// A declaration, or an instruction given to a [`Builder`](crate::emit::Builder), breaks a rule.
    #[error("{0}")]
    Invalid(String),
    /// A new build of an assembly cannot be [applied](super::Assembly::reload). The old code runs on.
    #[error("{0}")]
    Reload(String),
    /// A handle was given to a runtime other than its own.
    #[error("The handle belongs to another runtime.")]
    WrongRuntime,
    /// The handle's runtime has been dropped.
    #[error("The runtime has been dropped.")]
    Dropped,
    /// Managed code threw an exception, and did not catch it.
    #[error("{0}")]
    Exception(Exception),
    /// An exception ended a managed thread, or the entry point of a program, or the runtime itself has panicked.
    #[error("Unhandled exception: {0}")]
    Unhandled(Exception),
    /// Managed code called `Environment.Exit` with this code.
    #[error("The program exited with code {0}.")]
    Exited(i32),
    /// An [`InterruptHandle`](super::InterruptHandle) stopped the call.
    #[error("The call was interrupted.")]
    Interrupted,
    /// The call took longer than [`Config::timeout`](super::Config::timeout) or
    /// [`Runtime::with_timeout`](super::Runtime::with_timeout) allows.
    #[error("The time limit was exceeded.")]
    TimedOut,
    /// For a [`Callback`](super::Callback) to return. Managed code sees an `InvalidOperationException` with
    /// this message.
    #[error("{0}")]
    Host(String),
}

/// A managed exception. Its texts are copies, which outlast the runtime.
#[derive(Clone)]
pub struct Exception {
    report: Arc<Report>,
    object: Option<Object>,
}

impl Exception {
    /// The full name of its class, such as `System.DivideByZeroException`.
    pub fn type_name(&self) -> &str {
        &self.report.class
    }

    /// Its `Message`.
    pub fn message(&self) -> &str {
        &self.report.message
    }

    /// The methods that it passed through, innermost first, one to a line. Each has its file and line if its
    /// assembly has a [PDB](super::Assembly::load_symbols).
    pub fn stack_trace(&self) -> &str {
        &self.report.trace
    }

    /// The object that was thrown, unless it ended its runtime.
    pub fn object(&self) -> Option<&Object> {
        self.object.as_ref()
    }
}

/// What its `ToString` says.
impl fmt::Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report.text)
    }
}

impl fmt::Debug for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Exception {}

impl Error {
    /// The error with which a [`Callback`](super::Callback) throws this exception object.
    pub fn throw(exception: &Object) -> Self {
        let Err(error) =
            exception.enter(|_, object| Err::<std::convert::Infallible, _>(Thrown::of(object).into()));
        error
    }

    pub(crate) fn from_load(error: &LoadError) -> Self {
        match error.kind() {
            LoadErrorKind::MissingMethod | LoadErrorKind::MissingField => Error::NotFound(error.to_string()),
            _ => Error::Load(error.refusal().and_then(advise).unwrap_or_else(|| error.to_string())),
        }
    }

    pub(super) fn from_halt(halt: Halt) -> Self {
        match halt {
            Halt::Exit(code) => Error::Exited(code),
            Halt::Unhandled(report) => Error::Unhandled(Exception { report, object: None }),
            Halt::Shutdown => Error::Dropped,
            Halt::Interrupted => Error::Interrupted,
            Halt::TimedOut => Error::TimedOut,
        }
    }
}

impl Call<'_> {
    /// A failure as the host sees it.
    #[cold]
    #[inline(never)]
    pub(super) fn error(self, failure: Failure) -> Error {
        let thrown = match failure {
            Failure::Refused(error) => return *error,
            Failure::Thrown(thrown) => thrown,
        };
        host_calls::note_failure(self.thread, thrown);
        let error = match thrown.exception(self.thread) {
            Some(object) if !self.thread.is_halted() => Error::Exception(self.exception(object)),
            _ => Error::from_load(&LoadError::out_of_memory()),
        };
        self.thread.halt_reason().map_or(error, Error::from_halt)
    }

    pub(super) fn exception(self, object: vm::Object) -> Exception {
        Exception { report: Arc::new(report::describe(self.thread, object)), object: self.root(object).ok() }
    }

    /// A callback's failure as managed code sees it.
    #[cold]
    pub(super) fn thrown(self, failure: Failure) -> Thrown {
        let error = match failure {
            _ if self.thread.is_halted() => return Thrown::Halt,
            Failure::Thrown(thrown) => return thrown,
            Failure::Refused(error) => error,
        };
        if let Error::Exception(Exception { object: Some(object), .. }) = &*error
            && let Ok(object) = self.object(object)
        {
            return Thrown::of(object);
        }
        self.thread.throw(Fault::InvalidOperation, &error.to_string())
    }
}
