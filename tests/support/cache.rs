//! What compilers have built, kept between runs and shared by both targets.
//!
//! Each build lives in a folder named for the hash of its inputs. The folder appears by a rename, so processes
//! that race to build one program never see half of it.

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::{Path, PathBuf};

use libtest_mimic::Failed;

use super::repository;

/// The folder that `build` fills, unless it has done so for the same inputs before.
pub fn folder(
    name: &str,
    inputs: impl Hash,
    build: impl FnOnce(&Path) -> Result<(), Failed>,
) -> Result<PathBuf, Failed> {
    let cache = repository("target/test-programs");
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(inputs);
    let folder = cache.join(format!("{name}-{hash:016x}"));
    if folder.exists() {
        return Ok(folder);
    }
    fs::create_dir_all(&cache)?;
    let scratch = tempfile::tempdir_in(&cache)?;
    build(scratch.path())?;
    match fs::rename(&scratch, &folder) {
        // Losing the race to another process is no failure.
        Err(error) if !folder.exists() => Err(error.into()),
        _ => Ok(folder),
    }
}
