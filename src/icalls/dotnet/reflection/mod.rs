//! Reflection. The library keeps its caches, its binder and its filters in managed code, and asks for single facts.
//!
//! The handle of a method is its `Method`, that of a field its `Field`, and that of an assembly, of its module and of
//! its metadata the `Assembly`. Each is exact: there are no canonical forms for the library to convert from.

pub mod activation;
pub mod assemblies;
pub mod attributes;
pub mod bodies;
pub mod callers;
pub mod delegates;
pub mod enums;
pub mod fields;
pub mod generics;
pub mod import;
pub mod invoke;
pub mod marshal_as;
pub mod methods;
pub mod modules;
pub mod objects;
pub mod signatures;
pub mod types;
