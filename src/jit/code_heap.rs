//! Executable memory.
//!
//! Each chunk is an anonymous file that is mapped twice: once to be written and once to be run. No mapping is
//! ever both, and installing code never disturbs a thread that is running its neighbours.

use std::fs::File;
use std::io;
use std::os::fd::FromRawFd;

use memmap2::{Mmap, MmapMut, MmapOptions};
use parking_lot::Mutex;

/// Every piece of code starts at a multiple of this.
const ALIGNMENT: usize = 16;
/// The size of the first chunk. Each of the next few is twice the one before.
const FIRST_CHUNK: usize = 256 << 10;
const DOUBLINGS: usize = 6;

/// The machine code of one runtime. It stays in place until the heap is dropped.
pub struct CodeHeap(Mutex<Chunks>);

struct Chunks {
    /// The view through which the newest chunk is written.
    writable: MmapMut,
    /// The bytes of the newest chunk that are taken.
    used: usize,
    newest: Mmap,
    full: Vec<Mmap>,
}

impl CodeHeap {
    pub fn new() -> io::Result<Self> {
        let (writable, newest) = map_twice(FIRST_CHUNK)?;
        Ok(Self(Mutex::new(Chunks { writable, used: 0, newest, full: Vec::new() })))
    }

    /// Copies position-independent code into the heap, and returns the address at which it runs.
    pub fn install(&self, code: &[u8]) -> io::Result<usize> {
        let chunks = &mut *self.0.lock();
        if code.len() > chunks.writable.len() - chunks.used {
            let usual = FIRST_CHUNK << DOUBLINGS.min(chunks.full.len() + 1);
            let (writable, executable) = map_twice(usual.max(code.len().next_multiple_of(FIRST_CHUNK)))?;
            chunks.full.push(std::mem::replace(&mut chunks.newest, executable));
            (chunks.writable, chunks.used) = (writable, 0);
        }
        let start = chunks.used;
        chunks.writable[start..start + code.len()].copy_from_slice(code);
        chunks.used += code.len().next_multiple_of(ALIGNMENT);
        Ok(chunks.newest.as_ptr() as usize + start)
    }
}

fn map_twice(size: usize) -> io::Result<(MmapMut, Mmap)> {
    // SAFETY: the name is a C string.
    let descriptor = unsafe { libc::memfd_create(c"rgctx-code".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is new, and nothing else owns it.
    let file = unsafe { File::from_raw_fd(descriptor) };
    file.set_len(size as u64)?;
    // SAFETY: the file has no name, so only these two views reach it, and only the first is accessed as data.
    unsafe { Ok((MmapOptions::new().map_mut(&file)?, MmapOptions::new().map_exec(&file)?)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_stays_in_place_while_the_heap_grows() {
        let heap = CodeHeap::new().unwrap();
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
        let heap = CodeHeap::new().unwrap();
        let address = heap.install(&[0]).unwrap();
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        let line = maps.lines().find(|line| line.starts_with(&format!("{address:08x}-"))).unwrap();
        assert_eq!(line.split(' ').nth(1), Some("r-xs"));
    }
}
