//! Listing a directory. A handle is a key in this runtime's table of listings.

use std::ffi::CString;
use std::fs::{self, FileType, ReadDir};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::sync::Arc;

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::arguments::path_of;
use super::errors::or_errno;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::errors::errno_of;
use crate::icalls::common::io::system::system_call;
use crate::vm::{ByRef, Storable, Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "Interop+Sys" {
        "OpenDir(string)" => open,
        "OpenDir_native(string)" => open,
        "ReadDirR(nint, uint8*, int32, DirectoryEntry&)" => read,
        "ReadDirR_native(nint, uint8*, int32, DirectoryEntry&)" => read,
        "CloseDir(nint)" => close,
        "CloseDir_native(nint)" => close,
        // A listing keeps the current name itself.
        "GetReadDirRBufferSize()" => |_: &Thread| 0,
    }
};

/// `Interop.Sys.DirectoryEntry`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Entry {
    name: usize,
    name_length: u32,
    kind: u32,
}

// SAFETY: it holds only numbers.
unsafe impl Storable<'_> for Entry {}

struct Listing {
    entries: ReadDir,
    /// The name that the last [`Entry`] points to.
    name: CString,
}

#[derive(Default)]
struct Listings(Mutex<HashMap<usize, Arc<Mutex<Listing>>>>);

impl Listing {
    fn next(&mut self) -> io::Result<Option<Entry>> {
        let Some(entry) = self.entries.next().transpose()? else { return Ok(None) };
        self.name = CString::new(entry.file_name().into_vec())?;
        Ok(Some(Entry {
            name: self.name.as_ptr().expose_provenance(),
            name_length: self.name.count_bytes() as u32,
            kind: entry.file_type().map_or(libc::DT_UNKNOWN, node_type).into(),
        }))
    }
}

/// The library asks again about an entry of unknown type.
fn node_type(kind: FileType) -> u8 {
    let kinds =
        [(kind.is_file(), libc::DT_REG), (kind.is_dir(), libc::DT_DIR), (kind.is_symlink(), libc::DT_LNK)];
    kinds.iter().find(|kind| kind.0).map_or(libc::DT_UNKNOWN, |kind| kind.1)
}

fn open(thread: &Thread, path: Str) -> usize {
    let path = path_of(thread, path);
    or_errno(system_call(thread, || fs::read_dir(&path))).map_or(0, |entries| {
        let listing = Arc::new(Mutex::new(Listing { entries, name: CString::default() }));
        let handle = Arc::as_ptr(&listing).addr();
        thread.vm.state::<Listings>().0.lock().insert(handle, listing);
        handle
    })
}

/// Returns 0 for an entry, -1 at the end, or an error number.
fn read(thread: &Thread, handle: usize, _buffer: usize, _size: i32, out: ByRef<Entry>) -> i32 {
    let listing = thread.vm.state::<Listings>().0.lock().get(&handle).cloned();
    let Some(listing) = listing else { return libc::EBADF };
    match system_call(thread, || listing.lock().next()) {
        Ok(entry) => {
            out.set(thread, entry.unwrap_or_default());
            entry.map_or(-1, |_| 0)
        }
        Err(error) => errno_of(&error),
    }
}

fn close(thread: &Thread, handle: usize) -> i32 {
    let listing = thread.vm.state::<Listings>().0.lock().remove(&handle);
    or_errno(listing.ok_or(io::Error::from_raw_os_error(libc::EBADF))).map_or(-1, |_| 0)
}
