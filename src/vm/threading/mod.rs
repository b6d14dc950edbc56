//! Threads: attaching, starting, waiting and stopping, and their stacks.

pub mod ambient;
pub mod attachment;
pub mod c_calls;
pub mod host_calls;
pub mod last_error;
pub mod live_words;
pub mod native_stack;
pub mod polling;
pub mod stack;
pub mod stopping;
pub mod thread;
pub mod threads;
pub mod waiting;
pub mod watchdog;
