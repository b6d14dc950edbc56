//! The way through a method: its prologue, its blocks, and its ends.

pub mod continuations;
pub mod edges;
pub mod root;
