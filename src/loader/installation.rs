//! The class library, and what Mono installs around it: the global assembly cache and the machine's settings.
//!
//! The library of a prefix is in `PREFIX/lib/mono/4.5`, its cache in `PREFIX/lib/mono/gac`, and its settings in
//! `PREFIX/etc/mono`, or `/etc/mono` for `/usr`. Only the library has to exist.

use std::path::{Path, PathBuf};
use std::{env, fs};

use once_cell::sync::OnceCell;

use super::assemblies::configuration::Configuration;
use crate::metadata::{AssemblyName, KeyToken};

/// Where the class library comes from.
#[derive(Clone, Debug)]
pub enum Library {
    /// One assembly that stands in for the whole framework.
    Builtin(&'static [u8]),
    /// A folder with `mscorlib.dll` and its companions.
    Directory(PathBuf),
}

/// Its paths are absolute, so a later change of the current directory does not move them.
pub struct Installation {
    /// The library's folder, with no link in its path. The built-in core has none.
    pub folder: Option<PathBuf>,
    /// The folders of `MONO_PATH`.
    pub(super) search_path: Vec<PathBuf>,
    /// The caches of `MONO_GAC_PREFIX`, and then the library's own.
    caches: Vec<PathBuf>,
    configuration: OnceCell<Configuration>,
}

/// An assembly in a cache.
pub(super) struct Cached {
    pub version: [u16; 4],
    pub token: KeyToken,
    pub path: PathBuf,
}

/// The folders that an environment variable lists.
fn listed(variable: &str) -> Vec<PathBuf> {
    let list = env::var_os(variable).unwrap_or_default();
    env::split_paths(&list).filter_map(|folder| std::path::absolute(folder).ok()).collect()
}

impl Installation {
    pub(super) fn new(library: &Library) -> Self {
        let folder = match library {
            Library::Builtin(_) => None,
            Library::Directory(folder) => Some(fs::canonicalize(folder).unwrap_or_else(|_| folder.clone())),
        };
        let others = listed("MONO_GAC_PREFIX").into_iter().map(|prefix| prefix.join("lib/mono/gac"));
        let caches = others.chain(folder.as_ref().map(|folder| folder.with_file_name("gac"))).collect();
        Self { folder, search_path: listed("MONO_PATH"), caches, configuration: OnceCell::new() }
    }

    /// The library's folder, and that of its facades.
    pub(super) fn folders(&self) -> impl Iterator<Item = PathBuf> {
        self.folder.iter().flat_map(|folder| [folder.clone(), folder.join("Facades")])
    }

    /// Whether a file, whose path has no link in it, is in the library's folder or is linked to from there.
    pub(super) fn has(&self, file: &Path) -> bool {
        let Some(name) = file.file_name() else { return false };
        let leads_to_it =
            |link: PathBuf| link.is_symlink() && fs::canonicalize(link).is_ok_and(|real| real == file);
        self.folders().any(|folder| file.parent() == Some(&folder) || leads_to_it(folder.join(name)))
    }

    pub fn is_in_cache(&self, file: &Path) -> bool {
        self.caches.iter().any(|cache| file.starts_with(cache))
    }

    /// Every version of an assembly that the caches have. Each is in `NAME/VERSION_CULTURE_TOKEN`.
    pub(super) fn cached(&self, name: &str, culture: &str) -> Vec<Cached> {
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
        let folders = self.caches.iter().filter_map(|cache| fs::read_dir(cache.join(name)).ok());
        folders.flatten().flatten().filter_map(describe).collect()
    }

    /// What the publisher of an assembly says about the versions that start with these two numbers.
    pub(super) fn publisher_policy(&self, name: &str, version: [u16; 4], token: KeyToken) -> Configuration {
        let policies = self.cached(&format!("policy.{}.{}.{name}", version[0], version[1]), "");
        let newest = policies.into_iter().filter(|policy| policy.token == token).max_by_key(|it| it.version);
        newest.map(|policy| Configuration::read(&policy.path.with_extension("config"))).unwrap_or_default()
    }

    /// `PREFIX/lib`, which a `<dllmap>` calls `$mono_libdir`.
    pub fn native_folder(&self) -> Option<&Path> {
        self.folder.as_deref()?.ancestors().nth(2)
    }

    /// A file of the machine's settings, if it exists.
    pub fn settings(&self, file: &str) -> Option<PathBuf> {
        let prefix = self.native_folder()?.parent()?;
        let root = if prefix == Path::new("/usr") { Path::new("/") } else { prefix };
        Some(root.join("etc/mono").join(file)).filter(|path| path.is_file())
    }

    /// The names of native libraries that hold for every assembly.
    pub fn configuration(&self) -> &Configuration {
        let read = || self.settings("config").map(|path| Configuration::read(&path)).unwrap_or_default();
        self.configuration.get_or_init(read)
    }
}
