//! The seam between the runtime and a class library: all that differs from one library to another.
//!
//! A runtime picks one [`Description`] when it is made, and every layer asks that, or the tables of
//! [well-known](known) types and members. What is private to a library is named only in its own folder here and
//! in `icalls`.

pub mod assembler;
pub mod deployment;
pub mod description;
pub mod dotnet;
pub mod installation;
pub mod intrinsics;
pub mod known;
pub mod mono;
pub mod nullable;
pub mod shipping;
pub mod table;
#[cfg(test)]
pub mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use deployment::Deployment;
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
    /// What a host gets that has not chosen: the folder that a package has installed, or else the built-in core.
    Unchosen(Option<PathBuf>),
    /// .NET's frameworks.
    Deployed(Arc<Deployment>),
}

impl Library {
    pub fn unchosen() -> Self {
        Self::Unchosen(mono::installed_folder())
    }

    /// The library in a folder, or in the installation or the bundle that starts there.
    pub fn in_folder(folder: &Path) -> Self {
        Self::Directory(mono::folder_under(folder).unwrap_or_else(|| folder.to_owned()))
    }

    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::Builtin => None,
            Self::Directory(folder) => Some(folder),
            Self::Unchosen(folder) => folder.as_deref(),
            Self::Deployed(deployment) => Some(&deployment.folder),
        }
    }

    fn deployment(&self) -> Result<Option<Arc<Deployment>>> {
        Ok(match self {
            Self::Deployed(deployment) => Some(Arc::clone(deployment)),
            Self::Directory(folder) if dotnet::is_in(folder) => {
                Some(Arc::new(dotnet::hosting::deploy(Some(folder), None, &[])?))
            }
            _ => None,
        })
    }

    pub(super) fn description(&self) -> &'static Description {
        match self.folder() {
            None => &mono::BUILTIN,
            Some(folder) if dotnet::is_in(folder) => &dotnet::DESCRIPTION,
            Some(_) => &mono::INSTALLED,
        }
    }

    pub(super) fn load_core(&self, loader: &'static Loader) -> Result<&'static Assembly> {
        match self.folder() {
            None => loader.load_bytes_as(Bytes::Embedded(mono::BUILTIN_CORE), Origin::Core),
            Some(folder) => (loader.library.load_core)(loader, folder),
        }
    }
}
