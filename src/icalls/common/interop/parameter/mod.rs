//! What happens to one argument before and after a call, in either direction.
//!
//! A type and its directive choose a [`Parameter`](protocol::Parameter).

mod array_variable;
mod buffer;
pub mod choice;
mod custom;
mod dynamic;
mod length;
pub mod protocol;
mod text;
