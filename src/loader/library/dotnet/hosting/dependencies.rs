//! The assets of a program or a plug-in: those that its `.deps.json` lists for this platform, or else its folder's.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::json;
use crate::loader::Result;
use crate::loader::library::deployment::{Assets, Listed, add_once};
use crate::metadata::AssemblyName;

/// The runtime identifiers whose assets run here, the best first.
pub const PLATFORMS: [&str; 5] = [
    if cfg!(target_env = "musl") { "linux-musl-x64" } else { "linux-x64" },
    "linux",
    "unix-x64",
    "unix",
    "any",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct File {
    runtime_target: Option<Target>,
    targets: BTreeMap<String, BTreeMap<String, Library>>,
    libraries: BTreeMap<String, Package>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Target {
    Name(String),
    Described { name: String },
}

/// Each asset is under its path in the package.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Library {
    runtime: BTreeMap<String, Asset>,
    native: BTreeMap<String, Asset>,
    resources: BTreeMap<String, Asset>,
    /// Those for one platform. They take the place of the others of their type.
    runtime_targets: BTreeMap<String, Asset>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Asset {
    assembly_version: Option<String>,
    local_path: Option<String>,
    locale: Option<String>,
    rid: Option<String>,
    asset_type: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Package {
    /// Its folder, in a folder of packages.
    path: Option<String>,
}

impl Library {
    /// The assets of a type for the best platform that has any, or else the portable ones.
    fn chosen<'a>(&'a self, ty: &str, portable: &'a BTreeMap<String, Asset>) -> Vec<(&'a String, &'a Asset)> {
        for platform in PLATFORMS {
            let fits =
                |it: &Asset| it.rid.as_deref() == Some(platform) && it.asset_type.as_deref() == Some(ty);
            let own: Vec<_> = self.runtime_targets.iter().filter(|(_, asset)| fits(asset)).collect();
            if !own.is_empty() {
                return own;
            }
        }
        portable.iter().collect()
    }
}

impl Asset {
    /// Where the build has put it, from the program's folder.
    fn place(&self, in_package: &str) -> PathBuf {
        match (&self.local_path, &self.rid) {
            (Some(path), _) => path.into(),
            (None, Some(_)) => in_package.into(),
            (None, None) => Path::new(self.locale.as_deref().unwrap_or_default())
                .join(Path::new(in_package).file_name().unwrap_or_default()),
        }
    }
}

pub fn file_of(assembly: &Path) -> PathBuf {
    assembly.with_extension("deps.json")
}

/// The assets of the assembly at an absolute path, with itself. What is not beside it is looked for in `stores`.
pub fn assets_of(assembly: &Path, stores: &[PathBuf]) -> Result<Assets> {
    let (folder, mut assets) = (assembly.parent().unwrap_or(assembly), Assets::default());
    assets.add(Listed { path: assembly.to_owned(), version: None, is_of_framework: false });
    let Some(file) = json::read::<File>(&file_of(assembly))? else {
        assets.extend(in_folder(folder, false));
        assets.resource_folders.push(folder.to_owned());
        return Ok(assets);
    };
    let target = match &file.runtime_target {
        Some(Target::Name(name) | Target::Described { name }) => file.targets.get(name),
        None => file.targets.values().next(),
    };
    for (name, library) in target.into_iter().flatten() {
        let package = file.libraries.get(name).and_then(|package| package.path.clone());
        let package = package.unwrap_or_else(|| name.to_lowercase());
        let locate = |(in_package, asset): (&String, &Asset)| {
            let beside = folder.join(asset.place(in_package));
            if stores.is_empty() || beside.exists() {
                return beside;
            }
            let mut stored = stores.iter().map(|store| folder.join(store).join(&package).join(in_package));
            stored.find(|path| path.exists()).unwrap_or(beside)
        };
        // An empty file of this name says that the package has nothing for the platform.
        let is_real = |(path, _): &(&String, &Asset)| !path.ends_with("_._");
        for (path, asset) in library.chosen("runtime", &library.runtime).into_iter().filter(is_real) {
            assets.add(Listed {
                path: locate((path, asset)),
                version: asset.assembly_version.as_deref().and_then(AssemblyName::parse_version),
                is_of_framework: name.starts_with("runtimepack."),
            });
        }
        for file in library.chosen("native", &library.native).into_iter().filter(is_real).map(locate) {
            add_once(&mut assets.native_folders, file.parent().unwrap_or(folder).to_owned());
        }
        for file in library.resources.iter().map(locate) {
            add_once(&mut assets.resource_folders, file.ancestors().nth(2).unwrap_or(folder).to_owned());
        }
    }
    Ok(assets)
}

/// Every assembly in a folder. Of two with one name, the `.dll` counts.
pub fn in_folder(folder: &Path, is_of_framework: bool) -> Assets {
    let files: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    let mut assets = Assets { native_folders: vec![folder.to_owned()], ..Assets::default() };
    for extension in ["dll", "exe"] {
        for path in files.iter().filter(|path| path.extension().is_some_and(|own| own == extension)) {
            assets.add(Listed { path: path.clone(), version: None, is_of_framework });
        }
    }
    assets
}
