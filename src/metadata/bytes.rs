//! The contents of an assembly file, and who owns them.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Deref;
use std::path::Path;

use memmap2::Mmap;

pub enum Bytes {
    Mapped(Mmap),
    Embedded(&'static [u8]),
    Owned(Box<[u8]>),
}

impl Bytes {
    /// Copies a file, so that nothing depends on it afterwards.
    pub fn read(path: &Path) -> io::Result<Self> {
        // Opening a pipe would wait for a writer, and a device may never end.
        let metadata = std::fs::metadata(path)?;
        if metadata.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        } else if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        // Every offset in an assembly has 32 bits.
        let length = u32::try_from(metadata.len()).map_err(|_| io::ErrorKind::FileTooLarge)?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length as usize)?;
        File::open(path)?.take(length.into()).read_to_end(&mut bytes)?;
        Ok(Bytes::Owned(bytes.into()))
    }

    /// Maps a file, which reads only the pages that are used.
    ///
    /// # Safety
    ///
    /// Nothing writes to the file or shortens it while the mapping lasts. It may be replaced or deleted.
    pub unsafe fn map(path: &Path) -> io::Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Mmap::map(&File::open(path)?) }.map(Bytes::Mapped)
    }
}

impl Deref for Bytes {
    type Target = [u8];
    fn deref(&self) -> &[u8] {
        match self {
            Bytes::Mapped(map) => map,
            Bytes::Embedded(bytes) => bytes,
            Bytes::Owned(bytes) => bytes,
        }
    }
}
