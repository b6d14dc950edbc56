//! Reads assemblies: lazily, without copying, and with no run-time state. It also writes the smallest of them.
//!
//! The `cildec` crate decodes the file, its tables and its CIL. No type of that crate leaves this folder, so
//! another decoder would be put in here alone. An [`Image`] answers questions about tokens with plain records, whose
//! names and blobs are slices of the file.

mod annotations;
pub mod blob;
mod bytes;
pub mod cil;
mod definitions;
pub mod element;
mod error;
pub mod flags;
mod identity;
mod image;
mod manifest;
mod parents;
pub mod pdb;
pub mod positions;
pub mod signature;
mod token;
pub mod type_name;
pub mod writer;

pub use bytes::Bytes;
pub use definitions::{GenericParamRow, ParamRow, TypeDefRow, TypeRefRow};
pub use error::{DecodeError, ImageError};
pub use identity::{AssemblyName, KeyToken};
pub use image::Image;
pub use token::{TableId, Token};
