//! What threads wait for: each other, and what has a handle.

mod processes;
pub mod threads;
pub mod waitable;
pub mod waits;
