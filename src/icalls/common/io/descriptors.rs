//! The descriptors that a runtime uses. The library's handle for one is its number.
//!
//! The numbers 0 to 2 always mean the standard streams, so no file is kept under them. Any other must be in the
//! table before it is read or written, so a stale handle never reaches a file of the host's.

use std::fs::{self, File, Metadata};
use std::io;
use std::mem::ManuallyDrop;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::console::STDERR;
use super::errors::WindowsError;

/// The bits of `FileAccess`, which `FileShare` has too.
pub const READ: u32 = 1;
pub const WRITE: u32 = 2;

/// What a descriptor leads to. A library seeks only in a file on a disk, and only there does no read wait.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Disk,
    Characters,
    Pipe,
}

/// An entry of the table. A system call holds it, so its descriptor stays open until the call returns.
pub struct OpenFile {
    pub file: ManuallyDrop<File>,
    pub kind: Kind,
    /// Its device and inode.
    identity: (u64, u64),
    /// Whether it is a regular file that the runtime has opened.
    is_regular: bool,
    /// The one `FileAccess` that later openers may ask for, if they are restricted. Zero keeps all out.
    admits: Option<u32>,
    /// Whether the descriptor is closed with this.
    is_owned: AtomicBool,
    pub delete_on_close: Mutex<Option<PathBuf>>,
    /// The id of the thread that opened it, until that has looked whether it is [abandoned](super::unclosed).
    pub opener: AtomicU32,
    /// How many bytes have been [written for its stream](super::unclosed), which will yet offer them itself.
    pub written_ahead: AtomicUsize,
    /// How many bytes its stream has handed over, and the hash code of the array that the last came from.
    pub sent: Mutex<(u64, u32)>,
}

impl OpenFile {
    fn new(file: ManuallyDrop<File>, metadata: &Metadata, is_owned: bool) -> Self {
        let kind = match metadata.file_type() {
            kind if kind.is_file() || kind.is_block_device() => Kind::Disk,
            kind if kind.is_char_device() => Kind::Characters,
            _ => Kind::Pipe,
        };
        Self {
            file,
            kind,
            identity: (metadata.dev(), metadata.ino()),
            is_regular: is_owned && metadata.is_file(),
            admits: None,
            is_owned: is_owned.into(),
            delete_on_close: Mutex::new(None),
            opener: AtomicU32::new(0),
            written_ahead: AtomicUsize::new(0),
            sent: Mutex::default(),
        }
    }

    fn owning(mut file: File) -> io::Result<Self> {
        if file.as_raw_fd() as usize <= STDERR {
            // The process has closed a standard stream. A copy gets a higher number.
            file = file.try_clone()?;
        }
        let metadata = file.metadata()?;
        Ok(Self::new(ManuallyDrop::new(file), &metadata, true))
    }

    pub fn handle(&self) -> usize {
        self.file.as_raw_fd() as usize
    }

    pub fn is_regular(&self) -> bool {
        self.is_regular
    }

    /// What is new among the bytes that its stream offers.
    pub fn unwritten<'a>(&self, bytes: &'a [u8]) -> &'a [u8] {
        let count = self.written_ahead.load(Relaxed).min(bytes.len());
        self.written_ahead.fetch_sub(count, Relaxed);
        self.sent.lock().0 += count as u64;
        &bytes[count..]
    }

    pub fn delete_if_temporary(&self) {
        if let Some(path) = self.delete_on_close.lock().take() {
            // The program may have deleted the file itself.
            let _ = fs::remove_file(path);
        }
    }

    /// Closes the descriptor, if it is owned. Some file systems report only here that a write has failed.
    fn release(&self) -> io::Result<()> {
        self.delete_if_temporary();
        if !self.is_owned.swap(false, Relaxed) {
            return Ok(());
        }
        // SAFETY: only the last holder of the entry gets here, and only once.
        match unsafe { rustix::io::try_close(self.file.as_raw_fd()) } {
            // Linux has closed it all the same.
            Ok(()) | Err(rustix::io::Errno::INTR) => Ok(()),
            Err(errno) => Err(errno.into()),
        }
    }
}

impl Drop for OpenFile {
    fn drop(&mut self) {
        // Whoever could be told has gone.
        let _ = self.release();
    }
}

/// A runtime's table.
#[derive(Default)]
pub struct Descriptors(Mutex<HashMap<usize, Arc<OpenFile>>>);

impl Drop for Descriptors {
    fn drop(&mut self) {
        for open in self.0.get_mut().values() {
            if !open.file.metadata().is_ok_and(|now| (now.dev(), now.ino()) == open.identity) {
                // C code has closed it, and the number may be the host's by now.
                open.is_owned.store(false, Relaxed);
            }
        }
    }
}

/// Drops any entry for a number that the system has just given out, and that C code must therefore have closed.
fn forget(table: &mut HashMap<usize, Arc<OpenFile>>, handle: usize) {
    if let Some(stale) = table.remove(&handle) {
        stale.is_owned.store(false, Relaxed);
    }
}

fn bad_descriptor() -> io::Error {
    io::Error::from_raw_os_error(libc::EBADF)
}

impl Descriptors {
    pub fn get(&self, handle: usize) -> io::Result<Arc<OpenFile>> {
        self.0.lock().get(&handle).cloned().ok_or_else(bad_descriptor)
    }

    pub fn all(&self) -> Vec<Arc<OpenFile>> {
        self.0.lock().values().cloned().collect()
    }

    /// Takes a file that was opened with this `FileAccess` and `FileShare`, unless another opener keeps it out.
    ///
    /// The rule is Mono's. Sharing nothing needs the file to be unused, and keeps it so. Otherwise only the first
    /// opener sets terms, and only by sharing exactly reading or exactly writing. They end when it closes the file.
    pub fn add(&self, file: File, access: u32, share: u32) -> Result<Arc<OpenFile>, WindowsError> {
        let mut open = OpenFile::owning(file)?;
        let (mut table, handle) = (self.0.lock(), open.handle());
        forget(&mut table, handle);
        let mut others = table
            .values()
            .filter(|other| open.is_regular && other.is_regular && other.identity == open.identity)
            .peekable();
        if others.peek().is_none() {
            open.admits = [0, READ, WRITE].into_iter().find(|&only| share == only);
        } else if share == 0 || others.any(|other| other.admits.is_some_and(|only| only != access)) {
            return Err(WindowsError::SharingViolation);
        }
        let open = Arc::new(open);
        table.insert(handle, open.clone());
        Ok(open)
    }

    /// Takes a descriptor on which the runtime sets no terms.
    pub fn adopt(&self, descriptor: OwnedFd) -> io::Result<Arc<OpenFile>> {
        let open = Arc::new(OpenFile::owning(descriptor.into())?);
        let mut table = self.0.lock();
        forget(&mut table, open.handle());
        table.insert(open.handle(), open.clone());
        Ok(open)
    }

    /// The entry for a handle, which the program may have from C or from the host. It is then only borrowed.
    ///
    /// # Safety
    /// The program may use that descriptor, and keeps it open while it does.
    pub unsafe fn get_or_borrow(&self, handle: usize) -> io::Result<Arc<OpenFile>> {
        let mut table = self.0.lock();
        if let Some(open) = table.get(&handle).filter(|open| open.is_owned.load(Relaxed)) {
            return Ok(open.clone());
        }
        let number = RawFd::try_from(handle).map_err(|_| bad_descriptor())?;
        // SAFETY: the caller's promise. The number is not negative.
        let file = ManuallyDrop::new(unsafe { File::from_raw_fd(number) });
        let metadata = file.metadata()?;
        let open = Arc::new(OpenFile::new(file, &metadata, false));
        table.insert(handle, open.clone());
        Ok(open)
    }

    /// Closes a descriptor in the table, even a borrowed one, as soon as no call is using it.
    pub fn close(&self, handle: usize) -> io::Result<()> {
        let open = self.0.lock().remove(&handle).ok_or_else(bad_descriptor)?;
        open.is_owned.store(true, Relaxed);
        Arc::into_inner(open).map_or(Ok(()), |open| open.release())
    }
}
