//! Reads assemblies: lazily, without copying, and with no run-time state.
//!
//! The `cildec` crate decodes the bytes. This module owns them, and names the parts that the runtime uses.

pub mod blob;
pub mod cil;
pub mod flags;
mod image;

pub use cildec::tables as rows;
pub use cildec::{BlobIndex, Error as DecodeError, Rid, TableId, Token, read_compressed_u32, signature};
pub use image::{AssemblyName, Bytes, Image, ImageError};

/// How deeply the types in a signature may nest. They are read recursively.
pub const SIGNATURE_LIMITS: signature::SignatureOptions =
    signature::SignatureOptions { recursion_limit: 256 };
