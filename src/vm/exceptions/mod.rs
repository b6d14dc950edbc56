//! Exceptions: making, dispatching and describing them.

pub mod faults;
pub mod report;
pub mod trace;
pub mod unwind;
