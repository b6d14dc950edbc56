//! What is installed with a class library: its facades, the global assembly cache and the machine's settings.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use once_cell::sync::OnceCell;

use super::deployment::{Deployment, Listed};
use super::{Library, dotnet};
use crate::loader::{Configuration, Result, Unfit};
use crate::metadata::{AssemblyName, Image, KeyToken};

/// Its paths are absolute, so a later change of the current directory does not move them.
pub struct Installation {
    /// The library's folder, with no link in its path. The built-in core has none.
    pub folder: Option<PathBuf>,
    pub places: Places,
    /// Whether the host has asked for this library.
    pub is_chosen: bool,
    /// With one, names are bound in [load contexts](crate::loader::LoadContext).
    pub deployment: Option<Arc<Deployment>>,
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
    pub(in crate::loader) fn new(library: &Library) -> Result<Self> {
        let folder =
            library.folder().map(|folder| fs::canonicalize(folder).unwrap_or_else(|_| folder.into()));
        Ok(Self {
            places: (library.description().places)(folder.as_deref()),
            folder,
            is_chosen: !matches!(library, Library::Unchosen(_)),
            deployment: library.deployment()?,
            configuration: OnceCell::new(),
        })
    }

    /// Why an assembly must not run on this library, if it was built for another.
    pub(in crate::loader) fn objection_to(&self, image: &Image<'_>) -> Option<Unfit> {
        match dotnet::hosting::built_for(image)? {
            _ if !self.is_chosen => Some(Unfit::NeedsDotnet),
            major if major > dotnet::MAJOR_VERSION && self.deployment.is_some() => {
                Some(Unfit::TooNew(major, dotnet::newer_advice()))
            }
            _ => None,
        }
    }

    /// Whether a file of the library is only ever replaced by another, and never written to. That is how package
    /// managers treat the system's files, and each version of a framework has a folder of its own.
    pub(in crate::loader) fn is_read_only(&self, file: &Path) -> bool {
        file.starts_with("/usr") || self.deployment.as_ref().is_some_and(|it| !it.is_self_contained)
    }

    /// The library's folder, and that of its facades.
    pub(in crate::loader) fn folders(&self) -> impl Iterator<Item = PathBuf> {
        self.folder.iter().chain(&self.places.facades).cloned()
    }

    /// Whether a file, whose path has no link in it, is in the library's folder or is linked to from there.
    pub(in crate::loader) fn has(&self, file: &Path) -> bool {
        if let Some(deployment) = &self.deployment {
            let is_same =
                |it: &Listed| it.path == file || fs::canonicalize(&it.path).is_ok_and(|real| real == file);
            let listed = deployment.assets.assemblies.get(&Listed::key(file));
            return listed.is_some_and(|listed| listed.is_of_framework && is_same(listed));
        }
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
