//! What threads wait for by a handle.

mod processes;
pub mod waitable;
pub mod waits;
