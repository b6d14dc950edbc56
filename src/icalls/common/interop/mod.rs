//! Calls between managed code and C. docs/interop.md has the rules as a program sees them.
//!
//! A signature is turned once into a [`plan::Plan`], which Rust then runs for each call in either direction.
//! Neither a managed exception nor a panic ever unwinds a frame of C.
//!
//! Planning is recursive, since a struct has fields and a delegate has a signature of its own.
//!
//! | file | job |
//! | --- | --- |
//! | `directive` | what metadata says about a parameter or a field |
//! | `crossing` | what a call holds until it has ended |
//! | `convert` | one value, from its managed form to C's and back |
//! | `parameter` | what happens to one argument before and after a call |
//! | `plan` | a whole call |
//! | `imports` | platform invokes, `calli`, and delegates that call C |
//! | `libraries` | finding a library and a function in it |
//! | `callbacks` | C functions that call delegates and static methods |
//! | `escape` | an exception from a callback |
//! | `marshal` | the class `Marshal` |

pub mod callbacks;
pub mod convert;
pub mod crossing;
pub mod directive;
mod escape;
pub mod imports;
pub mod libraries;
pub mod marshal;
mod parameter;
mod plan;
pub mod refusal;
