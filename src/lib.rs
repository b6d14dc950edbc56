//! An embeddable .NET (ECMA-335) runtime built around shared generic code.
//!
//! # What is safe
//!
//! No function here is `unsafe`. Each value is checked against its managed type, a handle works only in its own
//! runtime and while that lives, and the [builder](emit::Builder) makes only type-safe code.
//!
//! Managed code itself is trusted, as a C library that you link is. An assembly with unsafe or unverifiable code can
//! corrupt the process. So can a method that takes an address or skips a check, such as `Marshal.WriteInt32` or
//! `Unsafe.As`, whether the host calls it or built code does: its requirements are the caller's to meet. And while
//! a closure has a slice of a span, managed code on another thread, or that the closure calls, must leave it alone.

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

pub mod debug;

pub mod emit;

mod tasks;

mod bundle;

#[allow(clippy::missing_safety_doc, reason = "the comments are written for the header")]
mod ffi;

pub use api::{
    Argument, Arguments, Assembly, Attribute, Blittable, Callback, ClassLibrary, Config, Error, Exception,
    Field, Function, InterruptHandle, Method, Object, Parameters, Property, Ref, Reloaded, Result, Runtime,
    SignalHandle, SignalRequest, Statistics, Stress, Struct, TerminalHandle, Type, Value, WeakObject,
};
pub use bundle::{Bundle, Bundled};
pub use rgctx_derive::Blittable;
pub use sharing::Policy;
pub use tasks::{Scheduler, Task};
pub use vm::Specialization;

/// What the code of the derive macro names.
#[doc(hidden)]
pub mod derived {
    pub use crate::api::convert::{Layout, Whole};
}
