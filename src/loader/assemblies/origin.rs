//! Where an assembly came from. The runtime trusts one for that, never for its name.

use std::path::PathBuf;

/// Who has asked for an assembly, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// It is the class library's core.
    Core,
    /// The host has given it. A reference to any version of it means this one.
    Host,
    /// It was found by its name. Here and in the next, one of the same identity that is loaded stands for it.
    Name,
    /// `Assembly.LoadFrom`
    Path,
    /// `Assembly.LoadFile`, or `Assembly.Load` of bytes: it is loaded beside any other of its name.
    Separate,
    /// `AssemblyBuilder` has made it. It is empty, and no name finds it.
    Dynamic,
    /// It is only to be reflected on, and no name finds it.
    Inspection,
}

/// Where an assembly was read from.
pub struct Source {
    /// The absolute path, with no link in it.
    pub path: PathBuf,
    /// The path by which it was asked for, if that is another.
    pub link: Option<PathBuf>,
    pub is_in_library: bool,
}
