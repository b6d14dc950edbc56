//! What the integration tests share: building programs from source, and running the `rgctx` command.

#![allow(dead_code, reason = "each test crate uses a part")]

pub mod cache;
pub mod command;
pub mod compiler;
pub mod dotnet;
pub mod program;
pub mod scratch;
pub mod tuning;

use std::path::{Path, PathBuf};

/// The absolute path of a file in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Whether the slow sweeps of `scripts/release-check` are wanted too.
pub fn is_sweep() -> bool {
    std::env::var_os("RGCTX_SWEEP").is_some()
}

/// Whether .NET's library is for this processor.
pub const HAS_DOTNET: bool = cfg!(target_arch = "x86_64");

/// The library of the tests of the Rust interface and the builder. A release also tries them on .NET's.
pub fn host_library() -> rgctx::ClassLibrary {
    match std::env::var_os("RGCTX_HOST_ON_DOTNET") {
        Some(_) => rgctx::ClassLibrary::Dotnet,
        None => rgctx::ClassLibrary::Builtin,
    }
}
