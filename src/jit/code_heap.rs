//! Executable memory.
//!
//! Each chunk is mapped twice: once to be written and once to be run. No mapping is ever both, and
//! installing code never disturbs a thread that is running its neighbours.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::os::fd::{AsRawFd, FromRawFd};
use std::{io, ptr};

use libc::{MAP_ANONYMOUS, MAP_SHARED, PROT_EXEC, PROT_READ, PROT_WRITE};
use parking_lot::Mutex;

/// Every piece of code starts at a multiple of this.
const ALIGNMENT: usize = 16;
/// The size of the first chunk. Each of the next few is twice the one before.
const FIRST_CHUNK: usize = 256 << 10;
const DOUBLINGS: usize = 6;

/// What holds the code.
#[derive(Clone, Copy)]
pub enum Backing {
    /// A file in memory, which tools and sandboxes can all map twice.
    File,
    /// Anonymous memory. Only there does `perf` take names from a map file.
    Anonymous,
}

/// The machine code of one runtime. It stays in place until the heap is dropped.
pub struct CodeHeap(Mutex<Chunks>);

struct Chunks {
    backing: Backing,
    /// The view through which the newest chunk is written.
    writable: View,
    /// The bytes of the newest chunk that are taken.
    used: usize,
    newest: View,
    full: Vec<View>,
}

impl CodeHeap {
    pub fn new(backing: Backing) -> io::Result<Self> {
        let (writable, newest) = backing.map_twice(FIRST_CHUNK)?;
        Ok(Self(Mutex::new(Chunks { backing, writable, used: 0, newest, full: Vec::new() })))
    }

    /// Copies position-independent code into the heap, and returns the address at which it runs.
    pub fn install(&self, code: &[u8]) -> io::Result<usize> {
        self.install_with(code, |_, _| {})
    }

    /// The same, but `link` may change the copy once that address is known.
    pub fn install_with(&self, code: &[u8], link: impl FnOnce(&mut [u8], usize)) -> io::Result<usize> {
        let chunks = &mut *self.0.lock();
        if code.len() > chunks.writable.size - chunks.used {
            let usual = FIRST_CHUNK << DOUBLINGS.min(chunks.full.len() + 1);
            let size = usual.max(code.len().next_multiple_of(FIRST_CHUNK));
            let (writable, executable) = chunks.backing.map_twice(size)?;
            chunks.full.push(std::mem::replace(&mut chunks.newest, executable));
            (chunks.writable, chunks.used) = (writable, 0);
        }
        let start = chunks.used;
        // SAFETY: the view has room there, and nothing uses those bytes yet.
        let copy = unsafe {
            std::slice::from_raw_parts_mut(chunks.writable.pointer().cast::<u8>().add(start), code.len())
        };
        copy.copy_from_slice(code);
        link(copy, chunks.newest.start + start);
        chunks.used += code.len().next_multiple_of(ALIGNMENT);
        Ok(chunks.newest.start + start)
    }
}

impl Backing {
    /// A writable and an executable view of the same new memory.
    fn map_twice(self, size: usize) -> io::Result<(View, View)> {
        let (writable, executable) = (PROT_READ | PROT_WRITE, PROT_READ | PROT_EXEC);
        if let Backing::Anonymous = self {
            let first = View::new(size, executable, None)?;
            return Ok((first.duplicate(writable)?, first));
        }
        // SAFETY: the name is a C string.
        let descriptor = checked(unsafe { libc::memfd_create(c"rgctx-code".as_ptr(), libc::MFD_CLOEXEC) })?;
        // SAFETY: the descriptor is new, and nothing else owns it.
        let file = unsafe { File::from_raw_fd(descriptor) };
        file.set_len(size as u64)?;
        Ok((View::new(size, writable, Some(&file))?, View::new(size, executable, Some(&file))?))
    }
}

/// A shared mapping.
struct View {
    start: usize,
    size: usize,
}

impl View {
    fn new(size: usize, access: c_int, file: Option<&File>) -> io::Result<Self> {
        let (kind, descriptor) = file.map_or((MAP_ANONYMOUS, -1), |file| (0, file.as_raw_fd()));
        // SAFETY: a new mapping overlaps nothing.
        Self::adopt(
            unsafe { libc::mmap(ptr::null_mut(), size, access, MAP_SHARED | kind, descriptor, 0) },
            size,
        )
    }

    fn duplicate(&self, access: c_int) -> io::Result<Self> {
        // SAFETY: with an old size of zero, this maps the same pages again and leaves these as they are.
        let start = unsafe { libc::mremap(self.pointer(), 0, self.size, libc::MREMAP_MAYMOVE) };
        let second = Self::adopt(start, self.size)?;
        // SAFETY: nothing uses the new view yet.
        checked(unsafe { libc::mprotect(start, self.size, access) }).map(|_| second)
    }

    fn adopt(start: *mut c_void, size: usize) -> io::Result<Self> {
        let view = (start != libc::MAP_FAILED).then(|| Self { start: start.expose_provenance(), size });
        view.ok_or_else(io::Error::last_os_error)
    }

    fn pointer(&self) -> *mut c_void {
        ptr::with_exposed_provenance_mut(self.start)
    }
}

impl Drop for View {
    fn drop(&mut self) {
        // SAFETY: this value is the only owner of the mapping.
        unsafe { libc::munmap(self.pointer(), self.size) };
    }
}

fn checked(result: c_int) -> io::Result<c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_stays_in_place_while_the_heap_grows() {
        [Backing::File, Backing::Anonymous].map(CodeHeap::new).map(Result::unwrap).into_iter().for_each(fill);
    }

    fn fill(heap: CodeHeap) {
        let pieces: Vec<_> = (1..).zip([1, 17, FIRST_CHUNK, 5, 9 * FIRST_CHUNK + 1, 3]).collect();
        let addresses: Vec<_> =
            pieces.iter().map(|&(byte, size)| heap.install(&vec![byte; size]).unwrap()).collect();
        for ((byte, size), address) in pieces.into_iter().zip(addresses) {
            assert_eq!(address % ALIGNMENT, 0);
            // SAFETY: `size` bytes were installed there, and the heap is alive.
            assert_eq!(unsafe { std::slice::from_raw_parts(address as *const u8, size) }, vec![byte; size]);
        }
    }

    #[test]
    fn code_runs_from_a_mapping_that_is_not_writable() {
        for (backing, name) in [(Backing::File, "/memfd:rgctx-code"), (Backing::Anonymous, "/dev/zero")] {
            let heap = CodeHeap::new(backing).unwrap();
            let address = heap.install(&[0]).unwrap();
            let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
            let line = maps.lines().find(|line| line.starts_with(&format!("{address:08x}-"))).unwrap();
            assert!(line.contains(" r-xs ") && line.contains(name), "{line}");
        }
    }
}
