//! Reads assemblies: lazily, without copying, and with no run-time state.
//!
//! The `cildec` crate decodes the tables and the CIL. This module owns them, and names the parts that the runtime uses.

pub mod blob;
pub mod cil;
pub mod flags;
mod identity;
mod image;
pub mod signature;

pub use cildec::tables as rows;
pub use cildec::{BlobIndex, Error as DecodeError, Rid, TableId, Token, read_compressed_u32};
pub use identity::{AssemblyName, KeyToken};
pub use image::{Bytes, Image, ImageError};
