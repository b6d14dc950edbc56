//! The Rust interface. Nothing that it hands out refers to a runtime's memory without keeping that alive.

mod config;
mod error;
mod program;
mod runtime;
mod statistics;

pub use config::{ClassLibrary, Config, Stress};
pub use error::Error;
pub use runtime::{Assembly, Runtime};
pub use statistics::{Body, Statistics};
