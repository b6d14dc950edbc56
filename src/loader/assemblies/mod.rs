//! Assemblies: how a name, a file or some bytes become one, and what each defines and refers to.

pub mod assembly;
pub mod configuration;
pub mod contexts;
mod data;
mod image;
pub mod notices;
pub mod origin;
pub mod probe;
mod references;
mod registry;
pub mod restraint;
pub mod row_cache;
pub mod supplier;
pub mod symbols;
