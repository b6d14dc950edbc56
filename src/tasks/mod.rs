//! Asynchronous code across the border: `async` methods that resume when the host says, and tasks as futures.
//!
//! It uses only what both class libraries have in public. The built-in core has no tasks.

mod scheduler;
pub(crate) mod task;

pub use scheduler::Scheduler;
pub use task::Task;
