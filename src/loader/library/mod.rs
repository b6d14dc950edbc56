//! The seam between the runtime and a class library: all that differs from one library to another.
//!
//! A runtime picks one [`Description`] when it is made, and every layer asks that, or the tables of
//! [well-known](known) types and members. What is private to a library is named only in its own folder here and
//! in `icalls`.

pub mod assembler;
pub mod description;
pub mod dotnet;
pub mod installation;
pub mod intrinsics;
pub mod known;
pub mod mono;
pub mod nullable;
pub mod support;
pub mod table;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use description::Description;

use super::{Assembly, Loader, Origin, Result};
use crate::metadata::Bytes;

/// The libraries that have the same internal calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Mono's library, and the built-in core.
    Mono,
    /// Microsoft.NETCore.App.
    Dotnet,
}

/// Where the class library comes from.
#[derive(Clone, Debug)]
pub enum Library {
    /// One assembly that stands in for the whole framework.
    Builtin,
    /// A folder with a core assembly and its companions.
    Directory(PathBuf),
}

impl Library {
    /// The one that a package has installed, or else the built-in core.
    pub fn installed() -> Self {
        mono::installed_folder().map_or(Self::Builtin, Self::Directory)
    }

    pub(super) fn description(&self) -> &'static Description {
        match self {
            Self::Builtin => &mono::BUILTIN,
            Self::Directory(folder) if dotnet::is_in(folder) => &dotnet::DESCRIPTION,
            Self::Directory(_) => &mono::INSTALLED,
        }
    }

    pub(super) fn load_core(&self, loader: &'static Loader) -> Result<&'static Assembly> {
        match self {
            Self::Builtin => loader.load_bytes_as(Bytes::Embedded(mono::BUILTIN_CORE), Origin::Core),
            Self::Directory(folder) => (loader.library.load_core)(loader, folder),
        }
    }
}
