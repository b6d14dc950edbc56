//! Loading assemblies for the program: its load contexts, and the events by which it has a say.

pub mod components;
pub mod contexts;
pub mod events;
pub mod names;
