//! What a runtime is given in advance, if its class library finds assemblies in a list and not by a search.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The frameworks, and the files and settings of the program, if there is one. Every path is absolute.
#[derive(Debug, Default)]
pub struct Deployment {
    /// That of the core assembly, with no link in its path.
    pub folder: PathBuf,
    pub program: Option<PathBuf>,
    /// Whether the framework is the program's own copy, and not an installed one.
    pub is_self_contained: bool,
    pub assets: Assets,
    /// What managed code gets from `AppContext`.
    pub properties: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default)]
pub struct Assets {
    /// By the simple name of each, in lower case.
    pub assemblies: BTreeMap<String, Listed>,
    pub native_folders: Vec<PathBuf>,
    /// Each has a folder of satellite assemblies for each culture.
    pub resource_folders: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Listed {
    pub path: PathBuf,
    /// As far as the list says.
    pub version: Option<[u16; 4]>,
    pub is_of_framework: bool,
}

impl Listed {
    pub fn key(path: &Path) -> String {
        path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
    }
}

impl Assets {
    pub fn assembly(&self, name: &str) -> Option<&Listed> {
        self.assemblies.get(&name.to_lowercase())
    }

    /// Lists an assembly, unless one of its name is listed.
    pub fn add(&mut self, assembly: Listed) {
        self.assemblies.entry(Listed::key(&assembly.path)).or_insert(assembly);
    }

    pub fn extend(&mut self, later: Assets) {
        later.assemblies.into_values().for_each(|assembly| self.add(assembly));
        later.native_folders.into_iter().for_each(|folder| add_once(&mut self.native_folders, folder));
        later.resource_folders.into_iter().for_each(|folder| add_once(&mut self.resource_folders, folder));
    }
}

pub fn add_once(folders: &mut Vec<PathBuf>, folder: PathBuf) {
    if !folders.contains(&folder) {
        folders.push(folder);
    }
}
