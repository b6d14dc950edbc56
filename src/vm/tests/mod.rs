//! Tests that need a whole machine, and more than its public interface.

mod libraries;
mod panics;
