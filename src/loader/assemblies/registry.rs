//! The loaded assemblies, and how a file or an array of bytes becomes one.
//!
//! A file is known by its path without links, and is loaded once. Only an assembly that is kept takes room in the
//! arena.

use std::fs;
use std::path::{Path, PathBuf};

use super::image;
use super::origin::{Origin, Source};
use super::probe::{Wanted, without_dots};
use crate::loader::{Assembly, LoadContext, LoadError, Loader, Refusal, Result};
use crate::metadata::{AssemblyName, Bytes};

impl Loader {
    /// Loads the assembly at `path` for the host, and looks beside it for references from now on.
    pub fn load_file(&'static self, path: &Path) -> Result<&'static Assembly> {
        let assembly = self.load_file_as(path, Origin::Host)?;
        self.add_application(assembly);
        Ok(assembly)
    }

    pub fn load_file_as(&'static self, given: &Path, origin: Origin) -> Result<&'static Assembly> {
        let unreadable = |error| LoadError::unreadable(given, &error);
        let absolute = std::path::absolute(given).map_err(unreadable)?;
        // A file that has been deleted since it was loaded is still that assembly.
        let path = fs::canonicalize(&absolute).unwrap_or_else(|_| absolute.clone());
        if let Some(known) = self.loaded.lock().iter().find(|known| is_from(known, &path, origin)) {
            return Ok(known);
        }
        let (bytes, source) = self.read_file(given, &absolute, path, origin)?;
        self.register(bytes, Some(source), origin)
    }

    /// Reads the file at `path`, which is `absolute` without its links.
    pub(super) fn read_file(
        &self,
        given: &Path,
        absolute: &Path,
        path: PathBuf,
        origin: Origin,
    ) -> Result<(Bytes, Source)> {
        let is_in_library = origin == Origin::Core || self.installation.has(&path);
        let bytes = if is_in_library && self.installation.is_read_only(&path) {
            // SAFETY: as with the system's shared libraries, nothing writes to such a file.
            unsafe { Bytes::map(&path) }
        } else {
            Bytes::read(&path)
        };
        let bytes = bytes.map_err(|error| LoadError::unreadable(given, &error))?;
        let link = Some(without_dots(absolute)).filter(|link| *link != path);
        Ok((bytes, Source { path, link, is_in_library }))
    }

    /// Loads an assembly from memory for the host.
    pub fn load_bytes(&'static self, bytes: Bytes) -> Result<&'static Assembly> {
        self.load_bytes_as(bytes, Origin::Host)
    }

    pub fn load_bytes_as(&'static self, bytes: Bytes, origin: Origin) -> Result<&'static Assembly> {
        self.register(bytes, None, origin)
    }

    /// Loads an assembly from memory, unless `prepare` fails. Nothing finds it by name before that has returned.
    pub fn load_prepared<E: From<LoadError>>(
        &'static self,
        bytes: Bytes,
        prepare: impl FnOnce(&'static Assembly) -> Result<(), E>,
    ) -> Result<&'static Assembly, E> {
        let assembly =
            self.arena.alloc(Assembly::new(self, self.arena.alloc(bytes), None, Origin::Host, None)?);
        prepare(assembly)?;
        self.loaded.lock().push(assembly);
        Ok(assembly)
    }

    /// Every assembly loaded so far to be run, in order.
    pub fn assemblies(&self) -> Vec<&'static Assembly> {
        self.loaded.lock().iter().copied().filter(|assembly| assembly.origin != Origin::Inspection).collect()
    }

    /// How many have been loaded, in any way.
    pub fn assembly_count(&self) -> usize {
        self.loaded.lock().len()
    }

    /// The others.
    pub fn inspected_assemblies(&self) -> Vec<&'static Assembly> {
        self.loaded.lock().iter().copied().filter(|assembly| assembly.origin == Origin::Inspection).collect()
    }

    fn register(
        &'static self,
        bytes: Bytes,
        source: Option<Source>,
        origin: Origin,
    ) -> Result<&'static Assembly> {
        if origin == Origin::Core {
            return self.keep(&mut self.loaded.lock(), bytes, source, origin, None);
        }
        let path = source.as_ref().map(|source| source.path.as_path());
        let (image, name) = image::parse(self.library, &bytes, path, origin)?;
        if origin != Origin::Inspection
            && let Some(reason) = self.installation.objection_to(&image)
        {
            return Err(Refusal { path: path.map(Path::to_owned), reason }.into());
        }
        let is_foreign_file = source.as_ref().is_some_and(|source| !source.is_in_library);
        if is_foreign_file
            && !matches!(origin, Origin::Host | Origin::Inspection)
            && let Some(original) = self.original_of(&name)?
        {
            return Ok(original);
        }
        let wanted = Wanted::from(&name);
        let is_equivalent = |known: &Assembly| match origin {
            _ if path.is_some_and(|path| is_from(known, path, origin)) => true,
            Origin::Name | Origin::Path => known.is_named_in(None) && wanted.is(&known.name),
            // No other assembly can define `System.Object`.
            Origin::Inspection => (known.origin == origin || known.is_core) && wanted.is(&known.name),
            _ => false,
        };
        let mut loaded = self.loaded.lock();
        if let Some(known) = loaded.iter().find(|known| is_equivalent(known)) {
            return Ok(known);
        }
        self.keep(&mut loaded, bytes, source, origin, None)
    }

    pub(super) fn keep(
        &'static self,
        loaded: &mut Vec<&'static Assembly>,
        bytes: Bytes,
        source: Option<Source>,
        origin: Origin,
        context: Option<&'static LoadContext>,
    ) -> Result<&'static Assembly> {
        let assembly =
            self.arena.alloc(Assembly::new(self, self.arena.alloc(bytes), source, origin, context)?);
        if self.editing().reloads && !assembly.is_library {
            // The next build will overwrite it.
            assembly.pdb();
        }
        loaded.push(assembly);
        self.notices.note_loaded(assembly);
        Ok(assembly)
    }

    /// The part of the class library that a file with this identity is a copy of. A copy would lack its
    /// internal calls.
    fn original_of(&'static self, name: &AssemblyName<'_>) -> Result<Option<&'static Assembly>> {
        let Some(folder) = &self.installation.folder else { return Ok(None) };
        let path = folder.join(format!("{}.dll", name.name));
        if !(self.library.is_framework)(name.name)
            || name.key.is_empty()
            || !path.is_file()
            || path.parent() != Some(folder)
        {
            return Ok(None);
        }
        let bytes = Bytes::read(&path).map_err(|error| LoadError::unreadable(&path, &error))?;
        let (_, own) = image::parse(self.library, &bytes, Some(&path), Origin::Name)?;
        let is_copy = Wanted::from(name).is(&own)
            && self.installation.has(&fs::canonicalize(&path).unwrap_or_default());
        is_copy.then(|| self.load_file_as(&path, Origin::Name)).transpose()
    }
}

/// Whether `known` is what loading this file in this way gives.
fn is_from(known: &Assembly, path: &Path, origin: Origin) -> bool {
    known.path.as_deref() == Some(path)
        && known.context.is_none()
        && (known.origin == Origin::Inspection) == (origin == Origin::Inspection)
}
