//! Applying a rebuilt assembly to a running program.

use std::fmt;
use std::path::Path;
use std::time::{Duration, Instant};

use super::link::{Call, Step};
use super::{Assembly, Config, Error, Result};
use crate::loader::{self, Origin, find_pdb};
use crate::metadata::pdb::Pdb;
use crate::metadata::{Bytes, Image};
use crate::vm::loader_events;

/// How long a file that is not whole, or the PDB of one that is, is waited for.
pub(super) const PATIENCE: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(10);

/// What a reload has done. The counts include what the compiler has generated, such as lambdas.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reloaded {
    /// The simple name of the assembly.
    pub assembly: String,
    /// The methods that have a new body.
    pub changed_methods: usize,
    /// The methods that are new, with those of the new types.
    pub added_methods: usize,
    /// The types that are new.
    pub added_types: usize,
}

impl fmt::Display for Reloaded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count =
            |number: usize, noun: &str| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
        write!(f, "Reloaded '{}': {} changed", self.assembly, count(self.changed_methods, "method"))?;
        if self.added_methods + self.added_types > 0 {
            write!(
                f,
                ", {} and {} added",
                count(self.added_methods, "method"),
                count(self.added_types, "type")
            )?;
        }
        f.write_str(".")
    }
}

/// An assembly's file as it is just now.
pub(super) struct Build {
    pub bytes: Bytes,
    pdb: Option<Pdb>,
    /// Whether its compiler has written a PDB, which is not there.
    lacks_pdb: bool,
}

impl Build {
    /// The error says why the file is not whole.
    pub(super) fn read(path: &Path) -> Result<Self, String> {
        let bytes =
            Bytes::read(path).map_err(|error| format!("'{}' cannot be read: {error}.", path.display()))?;
        let image = Image::parse(&bytes).map_err(|error| format!("{error}."))?;
        let real = path.canonicalize().ok();
        let pdb = find_pdb(&image, [path].into_iter().chain(real.as_deref()));
        let lacks_pdb = pdb.is_none() && Pdb::file_name_for(&image).is_some();
        drop(image);
        Ok(Self { bytes, pdb, lacks_pdb })
    }

    /// Whether there is nothing more to wait for. One who has copied no PDB so far will not now.
    pub(super) fn is_complete(build: &Result<Self, String>, had_pdb: bool) -> bool {
        build.as_ref().is_ok_and(|build| !(build.lacks_pdb && had_pdb))
    }
}

pub(super) fn is_reloadable(assembly: &loader::Assembly) -> bool {
    !assembly.is_library && !matches!(assembly.origin, Origin::Dynamic | Origin::Inspection)
}

fn refused(assembly: &loader::Assembly, why: impl fmt::Display) -> Error {
    Error::Reload(format!("Could not reload '{}': {why}", assembly.name.name))
}

fn check(assembly: &loader::Assembly) -> Result<()> {
    if !assembly.loader.editing().reloads {
        Err(refused(assembly, "the runtime was made without reloading."))
    } else if !is_reloadable(assembly) {
        Err(refused(assembly, "it is not one of the program's."))
    } else {
        Ok(())
    }
}

pub(super) fn apply(
    call: Call<'_>,
    assembly: &'static loader::Assembly,
    build: Result<Build, String>,
) -> Step<Reloaded> {
    check(assembly)?;
    let Build { bytes, pdb, .. } = build.map_err(|why| refused(assembly, why))?;
    let changes = call.thread.vm.reloading.apply(call.thread, assembly, bytes, pdb.as_ref());
    loader_events::announce_loads(call.thread)?;
    let changes = changes.map_err(|error| match error.refusal() {
        Some(refusal) => refused(assembly, format_args!("{}.", refusal.reason)),
        None => refused(assembly, &error),
    })?;
    Ok(Reloaded {
        assembly: assembly.name.name.into(),
        changed_methods: changes.changed_methods,
        added_methods: changes.added_methods,
        added_types: changes.added_types,
    })
}

impl Config {
    /// Lets the program's assemblies be [reloaded](Assembly::reload). Their methods are then optimised, shared and
    /// specialised as ever, but not inlined.
    pub fn reloading(mut self, is_allowed: bool) -> Self {
        self.editing.reloads = is_allowed;
        self
    }
}

impl Assembly {
    /// Reads the assembly's file again, and applies what has changed. The runtime must have [`Config::reloading`].
    ///
    /// A changed method has its new body from its next call on, and calls in progress end in the old one. Objects,
    /// statics and handles stay. Methods, lambdas, types and static fields may be added. A change that cannot apply,
    /// such as one of a layout, fails with [`Error::Reload`] and changes nothing. A file that is half written is waited
    /// for, for up to two seconds.
    pub fn reload(&self) -> Result<Reloaded> {
        let (path, had_pdb) = self.link.enter(|_, assembly| {
            check(assembly)?;
            let path =
                assembly.given_path().ok_or_else(|| refused(assembly, "it was loaded from memory."))?;
            Ok((path.to_owned(), assembly.has_symbols()))
        })?;
        let (start, mut build) = (Instant::now(), Build::read(&path));
        while !Build::is_complete(&build, had_pdb) && start.elapsed() < PATIENCE {
            std::thread::sleep(PAUSE);
            build = Build::read(&path);
        }
        self.link.enter(|call, assembly| apply(call, assembly, build))
    }

    /// As [`Assembly::reload`], for a build in memory, with its portable PDB unless that is embedded.
    pub fn reload_bytes(&self, bytes: impl Into<Box<[u8]>>, pdb: Option<&[u8]>) -> Result<Reloaded> {
        let bytes = Bytes::Owned(bytes.into());
        let pdb = Image::parse(&bytes).ok().and_then(|image| {
            pdb.and_then(|pdb| Pdb::new(&image, pdb.into())).or_else(|| Pdb::embedded_in(&image))
        });
        self.link.enter(|call, assembly| apply(call, assembly, Ok(Build { bytes, pdb, lacks_pdb: false })))
    }
}
