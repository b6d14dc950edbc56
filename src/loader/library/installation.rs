//! What is installed with a class library: its facades, the global assembly cache and the machine's settings.

use std::fs;
use std::path::{Path, PathBuf};

use once_cell::sync::OnceCell;

use super::Library;
use crate::loader::Configuration;
use crate::metadata::{AssemblyName, KeyToken};

/// Its paths are absolute, so a later change of the current directory does not move them.
pub struct Installation {
    /// The library's folder, with no link in its path. The built-in core has none.
    pub folder: Option<PathBuf>,
    pub places: Places,
    configuration: OnceCell<Configuration>,
}

/// Where a library has what lies around it. None of these has to exist.
pub struct Places {
    pub facades: Option<PathBuf>,
    /// The folders that the user has added to the search for assemblies.
    pub search_path: Vec<PathBuf>,
    /// The global assembly caches, in the order they are asked.
    pub caches: Vec<PathBuf>,
    /// That of its native libraries.
    pub native_folder: Option<PathBuf>,
    /// What stands for that folder in a `<dllmap>`.
    pub native_folder_variable: &'static str,
    pub settings: Option<PathBuf>,
}

/// An assembly in a cache.
pub(in crate::loader) struct Cached {
    pub version: [u16; 4],
    pub token: KeyToken,
    pub path: PathBuf,
}

impl Installation {
    pub(in crate::loader) fn new(library: &Library) -> Self {
        let folder = match library {
            Library::Builtin => None,
            Library::Directory(folder) => Some(fs::canonicalize(folder).unwrap_or_else(|_| folder.clone())),
        };
        let places = (library.description().places)(folder.as_deref());
        Self { folder, places, configuration: OnceCell::new() }
    }

    /// The library's folder, and that of its facades.
    pub(in crate::loader) fn folders(&self) -> impl Iterator<Item = PathBuf> {
        self.folder.iter().chain(&self.places.facades).cloned()
    }

    /// Whether a file, whose path has no link in it, is in the library's folder or is linked to from there.
    pub(in crate::loader) fn has(&self, file: &Path) -> bool {
        let Some(name) = file.file_name() else { return false };
        let leads_to_it =
            |link: PathBuf| link.is_symlink() && fs::canonicalize(link).is_ok_and(|real| real == file);
        self.folders().any(|folder| file.parent() == Some(&folder) || leads_to_it(folder.join(name)))
    }

    pub fn is_in_cache(&self, file: &Path) -> bool {
        self.places.caches.iter().any(|cache| file.starts_with(cache))
    }

    /// Every version of an assembly that the caches have. Each is in `NAME/VERSION_CULTURE_TOKEN`.
    pub(in crate::loader) fn cached(&self, name: &str, culture: &str) -> Vec<Cached> {
        let describe = |folder: fs::DirEntry| {
            let label = folder.file_name().into_string().ok()?;
            let (version, rest) = label.split_once('_')?;
            let (_, token) = rest.rsplit_once('_').filter(|(own, _)| own.eq_ignore_ascii_case(culture))?;
            let mut files = ["dll", "exe"].into_iter().map(|end| folder.path().join(format!("{name}.{end}")));
            let path = files.find(|file| file.is_file())?;
            Some(Cached {
                version: AssemblyName::parse_version(version)?,
                token: KeyToken::parse(token)?,
                path,
            })
        };
        let folders = self.places.caches.iter().filter_map(|cache| fs::read_dir(cache.join(name)).ok());
        folders.flatten().flatten().filter_map(describe).collect()
    }

    /// What the publisher of an assembly says about the versions that start with these two numbers.
    pub(in crate::loader) fn publisher_policy(
        &self,
        name: &str,
        version: [u16; 4],
        token: KeyToken,
    ) -> Configuration {
        let policies = self.cached(&format!("policy.{}.{}.{name}", version[0], version[1]), "");
        let newest = policies.into_iter().filter(|policy| policy.token == token).max_by_key(|it| it.version);
        newest.map(|policy| Configuration::read(&policy.path.with_extension("config"))).unwrap_or_default()
    }

    /// A file of the machine's settings, if it exists.
    pub fn settings(&self, file: &str) -> Option<PathBuf> {
        Some(self.places.settings.as_ref()?.join(file)).filter(|path| path.is_file())
    }

    /// The names of native libraries that hold for every assembly.
    pub fn configuration(&self) -> &Configuration {
        let read = || self.settings("config").map(|path| Configuration::read(&path)).unwrap_or_default();
        self.configuration.get_or_init(read)
    }
}
