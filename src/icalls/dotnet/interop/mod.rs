//! `Marshal` and `NativeLibrary`. The library's own marshallers, which are for .NET's stubs, go unused.

pub mod libraries;
pub mod marshal;
mod statuses;
pub mod structures;
