//! Finds the licences of an installed class library, where its makers or a package manager have put them.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

/// How deeply a package's folder of licences may nest.
const MAX_DEPTH: u32 = 4;

/// What conda records of an installed package. Its licences stay in the cache.
#[derive(Deserialize)]
struct CondaRecord {
    extracted_package_dir: PathBuf,
}

/// The entries of a folder whose names start in one of these ways, whatever their case.
fn starting_with(folder: &Path, starts: &[&str]) -> Vec<PathBuf> {
    let mut entries: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    entries.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        starts.iter().any(|start| name.starts_with(start))
    });
    entries.sort();
    entries
}

fn notices_in(folder: &Path) -> Vec<PathBuf> {
    let mut files =
        starting_with(folder, &["license", "copyright", "thirdpartynotices", "third-party-notices"]);
    files.retain(|file| file.is_file());
    files
}

fn all_below(folder: &Path, depth: u32) -> Vec<PathBuf> {
    let inside = |path: PathBuf| match depth.checked_sub(1) {
        _ if path.is_file() => vec![path],
        Some(depth) => all_below(&path, depth),
        None => Vec::new(),
    };
    starting_with(folder, &[""]).into_iter().flat_map(inside).collect()
}

/// `folder` is that of the core assembly, three below the top of its installation.
pub fn find(folder: &Path, packages: &[&str]) -> Vec<PathBuf> {
    let mut found = notices_in(folder);
    if let Some(top) = folder.ancestors().nth(3) {
        found.extend(notices_in(top).into_iter().chain(all_below(&top.join("licences"), 0)));
    }
    for prefix in folder.ancestors() {
        found.extend(starting_with(&prefix.join("share/doc"), packages).iter().flat_map(|it| notices_in(it)));
        found.extend(
            starting_with(&prefix.join("share/licenses"), packages)
                .iter()
                .flat_map(|it| all_below(it, MAX_DEPTH)),
        );
        for record in starting_with(&prefix.join("conda-meta"), packages) {
            let Some(record) =
                fs::read(record).ok().and_then(|text| serde_json::from_slice::<CondaRecord>(&text).ok())
            else {
                continue;
            };
            let info = record.extracted_package_dir.join("info");
            found.extend(
                all_below(&info.join("licenses"), MAX_DEPTH)
                    .into_iter()
                    .chain(notices_in(&info.join("recipe/parent"))),
            );
        }
    }
    found
}
