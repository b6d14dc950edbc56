//! `System.Reflection.Emit`, as far as it needs no new type.

pub mod assemblies;
pub mod dynamic_methods;
mod operands;
mod signatures;
