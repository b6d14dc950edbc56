//! Finds assemblies: the core, those given by path or as bytes, and those that others name.
//!
//! A name is looked for among the loaded assemblies, then beside each assembly that was loaded by path, then
//! in the class library. Versions and keys are not compared, and a name is loaded at most once.

use std::path::{Path, PathBuf};

use super::{Assembly, LoadError, Loader, Result, TypeDef, version};
use crate::metadata::Bytes;
use crate::metadata::flags::TypeFlags;

/// Where the class library comes from.
#[derive(Clone, Debug)]
pub enum Library {
    /// One assembly that stands in for the whole framework.
    Builtin(&'static [u8]),
    /// A folder with `mscorlib.dll` and its companions.
    Directory(PathBuf),
}

/// The library assemblies that may have a type which a facade promises, in the order they are asked.
const IMPLEMENTATIONS: &[&str] = &[
    "mscorlib",
    "System",
    "System.Core",
    "System.Numerics",
    "System.Xml",
    "System.Xml.Linq",
    "System.Data",
    "System.Runtime.Serialization",
    "System.IO.Compression",
    "System.IO.Compression.FileSystem",
];

/// The core of .NET itself, which a self-contained program has beside it.
const FOREIGN_CORE: &str = "System.Private.CoreLib.dll";

#[derive(Default)]
pub(super) struct Assemblies {
    loaded: Vec<&'static Assembly>,
    folders: Vec<PathBuf>,
}

/// Whether a name is that of a part of some .NET framework, whose types may live in another part here.
pub(super) fn is_framework(name: &str) -> bool {
    matches!(name, "mscorlib" | "netstandard" | "System") || name.starts_with("System.")
}

impl Loader {
    pub(super) fn load_core(&'static self) -> Result<&'static Assembly> {
        match &self.library {
            Library::Builtin(bytes) => self.register(Bytes::Embedded(bytes), None, true),
            Library::Directory(folder) => {
                let path = folder.join("mscorlib.dll");
                if !path.is_file() {
                    return Err(version::refusal(folder, "it has no mscorlib.dll"));
                }
                let core = self.open(&path, true)?;
                version::check(folder, core).map(|()| core)
            }
        }
    }

    /// Loads the assembly at `path`, and looks beside it for references from now on.
    pub fn load_file(&'static self, path: &Path) -> Result<&'static Assembly> {
        let assembly = self.open(path, false)?;
        if let Some(folder) = assembly.path.as_deref().and_then(Path::parent) {
            let folders = &mut self.assemblies.lock().folders;
            if !folders.iter().any(|known| known == folder) {
                folders.push(folder.to_owned());
            }
        }
        Ok(assembly)
    }

    /// Loads an assembly from memory.
    pub fn load_bytes(&'static self, bytes: Bytes) -> Result<&'static Assembly> {
        self.register(bytes, None, false)
    }

    /// Loads an assembly from memory, unless `prepare` fails. Nothing finds it by name before that has returned.
    pub fn load_prepared<E: From<LoadError>>(
        &'static self,
        bytes: Bytes,
        prepare: impl FnOnce(&'static Assembly) -> Result<(), E>,
    ) -> Result<&'static Assembly, E> {
        let assembly = self.arena.alloc(Assembly::new(self, self.arena.alloc(bytes), None, false)?);
        prepare(assembly)?;
        self.assemblies.lock().loaded.push(assembly);
        Ok(assembly)
    }

    /// Every assembly loaded so far, in order.
    pub fn assemblies(&self) -> Vec<&'static Assembly> {
        self.assemblies.lock().loaded.clone()
    }

    /// The assembly with this simple name, or `None` if there is none to be found.
    pub fn find_assembly(&'static self, name: &str) -> Result<Option<&'static Assembly>> {
        let mut folders = {
            let assemblies = self.assemblies.lock();
            if let Some(&found) = assemblies.loaded.iter().find(|a| a.name.name.eq_ignore_ascii_case(name)) {
                return Ok(Some(found));
            }
            assemblies.folders.clone()
        };
        if is_framework(name) {
            folders.retain(|folder| !folder.join(FOREIGN_CORE).exists());
        }
        if let Library::Directory(library) = &self.library {
            folders.extend([library.clone(), library.join("Facades")]);
        }
        let files =
            folders.iter().flat_map(|folder| ["dll", "exe"].map(|end| folder.join(format!("{name}.{end}"))));
        files.into_iter().find(|file| file.is_file()).map(|file| self.open(&file, false)).transpose()
    }

    /// Looks for a framework type by name alone, wherever this class library keeps it. Its parts have private
    /// copies of each other's types, so a private type counts only in the core, and last.
    pub(super) fn find_framework_type(
        &'static self,
        namespace: &str,
        name: &str,
    ) -> Result<Option<&'static TypeDef>> {
        for assembly in IMPLEMENTATIONS {
            if let Some(assembly) = self.find_assembly(assembly)?
                && let Some(found) = assembly.defined_type(namespace, name)?
                && found.flags.contains(TypeFlags::PUBLIC)
            {
                return Ok(Some(found));
            }
        }
        self.core().defined_type(namespace, name)
    }

    /// What to add to the message about a framework type or member that is missing.
    pub(super) fn missing_from_library(&self) -> &'static str {
        match self.library {
            Library::Builtin(_) => {
                " The built-in core library does not have it: install Mono's class library (the Debian \
                 package libmono-system-core4.0-cil)."
            }
            Library::Directory(_) => "",
        }
    }

    fn open(&'static self, path: &Path, is_core: bool) -> Result<&'static Assembly> {
        let unreadable = |error| LoadError::unreadable(path, &error);
        let absolute = std::path::absolute(path).map_err(unreadable)?;
        self.register(Bytes::open(path).map_err(unreadable)?, Some(absolute), is_core)
    }

    fn register(
        &'static self,
        bytes: Bytes,
        path: Option<PathBuf>,
        is_core: bool,
    ) -> Result<&'static Assembly> {
        let assembly = Assembly::new(self, self.arena.alloc(bytes), path, is_core)?;
        let loaded = &mut self.assemblies.lock().loaded;
        let same = |other: &&Assembly| other.path.is_some() && other.path == assembly.path;
        if let Some(known) = loaded.iter().copied().find(same) {
            return Ok(known);
        }
        let assembly = self.arena.alloc(assembly);
        loaded.push(assembly);
        Ok(assembly)
    }
}
