//! An embeddable .NET (ECMA-335) runtime built around shared generic code.

// In layer order: a module imports only those above it.
mod abi;

mod metadata;

mod loader;

mod sharing;

mod ir;

#[path = "../arch/mod.rs"]
mod arch;

mod gc;

mod jit;

mod vm;

mod icalls;

mod api;

pub mod report;

pub mod emit;

#[allow(clippy::missing_safety_doc, reason = "the comments are written for the header")]
mod ffi;

pub use api::{
    Argument, Arguments, Assembly, Callback, ClassLibrary, Config, Error, Exception, Function,
    InterruptHandle, Method, Object, Parameters, Result, Runtime, Statistics, Stress, Struct, TerminalHandle,
    Type, Value,
};
pub use sharing::Policy;
pub use vm::Specialization;
