//! The work that any class library needs. Nothing here knows a name that is private to one.
//!
//! Where this needs something of a library, it reads the [description](crate::loader::Description), or the library's
//! room has registered a function for it.

pub mod atomics;
pub mod gc;
pub mod interop;
pub mod io;
pub mod math;
pub mod permission;
pub mod pointer;
pub mod process;
pub mod processors;
pub mod program;
pub mod records;
pub mod reflection;
pub mod runtime_helpers;
pub mod time;
pub mod variables;
pub mod waiting;
