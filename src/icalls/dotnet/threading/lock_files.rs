//! The files by which runtimes share a named mutex, in one process or in several of the same user.
//!
//! Each runtime that has the mutex open holds a shared lock on one file, and its owner an exclusive lock on another.
//! The system releases both when a process dies. The files come and go under a lock on their folder.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use rustix::process::geteuid;

pub struct LockFiles {
    users: (PathBuf, File),
    /// It is empty unless the mutex is owned, or has been abandoned.
    owner: (PathBuf, File),
}

/// What an opener wants if nobody has the mutex open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfNew {
    Fail,
    Create,
    Own,
}

/// It does not follow `TMPDIR`, on which processes may disagree.
fn folder() -> PathBuf {
    format!("/tmp/rgctx-mutexes-{}", geteuid().as_raw()).into()
}

/// The folder, which is locked until the result is dropped.
fn lock_folder(folder: &Path) -> io::Result<Unlocks> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let metadata = fs::symlink_metadata(folder)?;
    if !metadata.is_dir() || metadata.uid() != geteuid().as_raw() {
        return Err(io::Error::new(
            ErrorKind::PermissionDenied,
            format!("'{}' is not this user's", folder.display()),
        ));
    }
    let file = File::open(folder)?;
    file.lock()?;
    Ok(Unlocks(file))
}

/// To close the file would not do while a child that has yet to start its program has it too.
struct Unlocks(File);

impl Drop for Unlocks {
    fn drop(&mut self) {
        // It is closed next.
        let _ = self.0.unlock();
    }
}

fn try_lock(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

impl LockFiles {
    /// The files for a name, and whether they are new. `None` if they would be, and that is not wanted.
    pub fn open(name: &str, if_new: IfNew) -> io::Result<Option<(Self, bool)>> {
        let (folder, stem) = (folder(), sha1_smol::Sha1::from(name).digest());
        let open = |ending: &str| {
            let path = folder.join(format!("{stem}.{ending}"));
            OpenOptions::new().write(true).create(true).truncate(false).open(&path).map(|file| (path, file))
        };
        let lock = lock_folder(&folder)?;
        let files = Self { users: open("users")?, owner: open("owner")? };
        let is_new = files.join(if_new == IfNew::Own);
        // Dropping the files takes the lock again.
        drop(lock);
        let is_new = is_new?;
        Ok(if is_new && if_new == IfNew::Fail { None } else { Some((files, is_new)) })
    }

    /// Becomes a user, and says whether there is no other.
    fn join(&self, owns_if_alone: bool) -> io::Result<bool> {
        let is_alone = try_lock(&self.users.1)?;
        self.users.1.lock_shared()?;
        if is_alone {
            self.owner.1.set_len(0)?;
            if owns_if_alone {
                self.try_own()?;
            }
        }
        Ok(is_alone)
    }

    /// `None` if another runtime owns the mutex, and otherwise whether the last one has abandoned it.
    pub fn try_own(&self) -> io::Result<Option<bool>> {
        let file = &self.owner.1;
        if !try_lock(file)? {
            return Ok(None);
        }
        let is_abandoned = file.metadata()?.len() > 0;
        file.set_len(1)?;
        Ok(Some(is_abandoned))
    }

    pub fn release(&self) -> io::Result<()> {
        self.owner.1.set_len(0).and(self.owner.1.unlock())
    }

    /// The last user removes the files.
    fn leave(&self) -> io::Result<()> {
        let _lock = lock_folder(&folder())?;
        self.owner.1.unlock()?;
        if try_lock(&self.users.1)? {
            fs::remove_file(&self.users.0)?;
            fs::remove_file(&self.owner.0)?;
        }
        self.users.1.unlock()
    }
}

impl Drop for LockFiles {
    fn drop(&mut self) {
        // Files that stay are taken for new by the next opener.
        let _ = self.leave();
    }
}
