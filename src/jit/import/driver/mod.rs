//! The way through a method: its prologue, its blocks, and its ends.

mod continuations;
mod debugged;
mod edges;
pub mod root;
mod walk;
