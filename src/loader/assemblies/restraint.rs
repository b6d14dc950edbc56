//! Work that is done before the program needs it must load no assembly: the program would see that, and may yet
//! supply another. Such work fails at the first assembly that it lacks, and nothing remembers the failure.
//!
//! Some rules pass over what they cannot load. So whatever keeps an answer must [`check`] first.

use std::cell::Cell;

use crate::loader::{LoadError, Result};

#[derive(Clone, Copy)]
enum State {
    Off,
    On,
    /// An assembly has been lacking. Whatever has been worked out since may rest on that.
    Hit,
}

thread_local! {
    static STATE: Cell<State> = const { Cell::new(State::Off) };
}

/// Runs `work`, for which the current thread loads nothing.
pub fn without_loading<R>(work: impl FnOnce() -> R) -> R {
    struct Restore(State);
    impl Drop for Restore {
        fn drop(&mut self) {
            STATE.set(self.0);
        }
    }
    let _restore = Restore(STATE.replace(State::On));
    work()
}

pub fn is_on() -> bool {
    !matches!(STATE.get(), State::Off)
}

/// Fails if the work has lacked an assembly.
pub fn check() -> Result<()> {
    if matches!(STATE.get(), State::Hit) { Err(lack()) } else { Ok(()) }
}

/// The error is of the kind that is never built into code.
pub(super) fn lack() -> LoadError {
    STATE.set(State::Hit);
    LoadError::out_of_memory()
}
