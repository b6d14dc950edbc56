//! What Mono installs around its class library.
//!
//! The library of a prefix is in `PREFIX/lib/mono/4.5`, its cache in `PREFIX/lib/mono/gac`, and its settings in
//! `PREFIX/etc/mono`, or `/etc/mono` for `/usr`. Only the library has to exist.

use std::env;
use std::path::{Path, PathBuf};

use super::version::CORE_FILE;
use crate::loader::library::installation::{Installation, Places};
use crate::loader::library::shipping::{Placed, Shipping};

/// That of the library, in a prefix.
const FOLDER: &str = "lib/mono/4.5";

/// A bundle is such a prefix.
pub const SHIPPING: Shipping = Shipping {
    place: |file| {
        let is_native = file.extension().is_some_and(|end| end == "so");
        Path::new(if is_native { "lib" } else { FOLDER }).join(file.file_name().unwrap_or_default())
    },
    companions,
    packages: &["libmono-corlib4.5-dll", "mono-core", "mono-6"],
    without_icu: |_| Ok(None),
    listing: |_, _| Ok(None),
};

fn companions(installation: &Installation, _: &Path) -> Vec<Placed> {
    let placed = |name| Some((installation.settings(name)?, Path::new("etc/mono").join(name)));
    ["config", "4.5/machine.config"].into_iter().filter_map(placed).collect()
}

/// The library's folder, if `prefix` is a prefix that has one.
pub fn folder_under(prefix: &Path) -> Option<PathBuf> {
    Some(prefix.join(FOLDER))
        .filter(|folder| folder.join(CORE_FILE).is_file() && !prefix.join(CORE_FILE).exists())
}

/// Where a package has put the library, if one has.
pub fn installed_folder() -> Option<PathBuf> {
    ["/usr", "/usr/local"].into_iter().find_map(|prefix| folder_under(Path::new(prefix)))
}

pub fn places(folder: Option<&Path>) -> Places {
    let other_caches = listed("MONO_GAC_PREFIX").into_iter().map(|prefix| prefix.join("lib/mono/gac"));
    let native_folder = folder.and_then(|folder| folder.ancestors().nth(2));
    let root = |prefix| if prefix == Path::new("/usr") { Path::new("/") } else { prefix };
    Places {
        facades: folder.map(|folder| folder.join("Facades")),
        search_path: listed("MONO_PATH"),
        caches: other_caches.chain(folder.map(|folder| folder.with_file_name("gac"))).collect(),
        native_folder: native_folder.map(Path::to_owned),
        native_folder_variable: "$mono_libdir",
        settings: native_folder.and_then(Path::parent).map(|prefix| root(prefix).join("etc/mono")),
    }
}

/// The folders that an environment variable lists.
fn listed(variable: &str) -> Vec<PathBuf> {
    let list = env::var_os(variable).unwrap_or_default();
    env::split_paths(&list).filter_map(|folder| std::path::absolute(folder).ok()).collect()
}
