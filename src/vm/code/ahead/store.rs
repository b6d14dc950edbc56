//! The file in which a program's list is kept between runs. One that cannot be read or written counts as none.
//!
//! It has the digest of the rest on its first line. It is replaced whole, so any number of processes may share it.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use rustix::process::{Resource, geteuid, getrlimit};
use sha1_smol::Sha1;

use super::list::List;

const EXTENSION: &str = "methods";
/// The oldest files make room beyond this many.
const MOST_FILES: usize = 200;
const LARGEST_FILE: u64 = 16 << 20;

pub struct Store {
    folder: PathBuf,
    file: PathBuf,
}

fn digest(bytes: &[u8]) -> String {
    Sha1::from(bytes).digest().to_string()
}

impl Store {
    /// Each `key` has its own file, for each release and target.
    pub fn new(folder: &Path, key: &[u8]) -> Option<Self> {
        let folder = std::path::absolute(folder).ok()?;
        let build = format!("{} {}", env!("CARGO_PKG_VERSION"), std::env::consts::ARCH);
        let file = folder.join(digest(&[build.as_bytes(), key].concat())).with_extension(EXTENSION);
        Some(Self { folder, file })
    }

    /// Whether there is a file, and it is this user's alone.
    pub fn has_list(&self) -> bool {
        let is_private = |file: fs::Metadata| {
            file.is_file() && file.uid() == geteuid().as_raw() && file.mode() & 0o022 == 0
        };
        fs::metadata(&self.file).is_ok_and(is_private)
    }

    pub fn read(&self) -> Option<List> {
        let mut text = String::new();
        File::open(&self.file).ok()?.take(LARGEST_FILE).read_to_string(&mut text).ok()?;
        let (_, json) =
            text.split_once('\n').filter(|(expected, json)| *expected == digest(json.as_bytes()))?;
        serde_json::from_str(json).ok()
    }

    pub fn write(&self, list: &List) -> io::Result<()> {
        let json = serde_json::to_string(list)?;
        let text = format!("{}\n{json}", digest(json.as_bytes()));
        // To write beyond this limit would raise `SIGXFSZ`.
        if getrlimit(Resource::Fsize).current.is_some_and(|limit| limit < text.len() as u64) {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        if !self.file.exists() {
            self.make_room()?;
        }
        let draft = self
            .file
            .with_extension(format!("{:x}.{EXTENSION}", getrandom::u64().map_err(io::Error::other)?));
        let mut file = File::options().write(true).create_new(true).mode(0o600).open(&draft)?;
        let outcome = file.write_all(text.as_bytes()).and_then(|()| fs::rename(&draft, &self.file));
        if outcome.is_err() {
            fs::remove_file(&draft)?;
        }
        outcome
    }

    fn make_room(&self) -> io::Result<()> {
        let paths = fs::read_dir(&self.folder)?.flatten().map(|entry| entry.path());
        let is_ours = |path: &PathBuf| {
            let name = path.file_prefix().map_or(&[][..], |name| name.as_encoded_bytes());
            path.extension().is_some_and(|end| end == EXTENSION)
                && name.len() == 40
                && name.iter().all(u8::is_ascii_hexdigit)
        };
        let mut files: Vec<_> = paths.filter(is_ours).collect();
        if files.len() >= MOST_FILES {
            files.sort_by_cached_key(|path| fs::metadata(path).and_then(|file| file.accessed()).ok());
            for old in &files[..files.len() - MOST_FILES * 3 / 4] {
                // Another process may be doing the same.
                let _ = fs::remove_file(old);
            }
        }
        Ok(())
    }
}
