//! What a bundle must know of a class library: how a copy of it is laid out, and what goes with its assemblies.

use std::path::{Path, PathBuf};

use super::installation::Installation;
use crate::loader::Result;

/// A file, and its place in a bundle.
pub type Placed = (PathBuf, PathBuf);
/// The name of a file beside the program, and its text.
pub type Rewritten = (PathBuf, String);

#[derive(Clone, Copy)]
pub struct Shipping {
    /// The place of one of its assemblies or native libraries.
    pub place: fn(&Path) -> PathBuf,
    /// The settings and lists that go with one of its assemblies.
    pub companions: fn(&Installation, &Path) -> Vec<Placed>,
    /// How the names of the packages that install it start.
    pub packages: &'static [&'static str],
    /// The settings with which a program needs no ICU, unless it needs none already or says that it must have it.
    pub without_icu: fn(&Path) -> Result<Option<Rewritten>>,
    /// The program's list of dependencies with the assemblies at these places, if it has one and finds no others by name.
    pub listing: fn(&Path, &[PathBuf]) -> Result<Option<Rewritten>>,
}
