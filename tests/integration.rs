//! The tests that use rgctx as a host or a user does. They are one crate, so that the library is linked once.

mod command;
mod editing;
mod embedding;
mod emit;
mod interop;
mod invalid;
mod io;
mod loading;
mod optimizations;
mod structure;
mod support;
