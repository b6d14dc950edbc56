//! Executable memory.
//!
//! Each chunk is mapped twice: once to be written and once to be run. No mapping is ever both, and
//! installing code never disturbs a thread that is running its neighbours.

use std::ffi::c_void;
use std::fs::File;
use std::ops::Range;
use std::{io, ptr};

use hashbrown::HashMap;
use parking_lot::Mutex;
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::mm::{self, MapFlags, MprotectFlags, MremapFlags, ProtFlags};
use rustix::process::{Resource, getrlimit};

/// Every piece of code starts at a multiple of this.
const ALIGNMENT: usize = 16;
/// The size of the first chunk. Each of the next few is twice the one before.
const FIRST_CHUNK: usize = 256 << 10;
const DOUBLINGS: usize = 6;
const EXECUTABLE: ProtFlags = ProtFlags::READ.union(ProtFlags::EXEC);
const WRITABLE: ProtFlags = ProtFlags::READ.union(ProtFlags::WRITE);

/// The machine code of one runtime.
pub struct CodeHeap(Mutex<Chunks>);

struct Chunks {
    /// The newest is the last.
    all: Vec<Chunk>,
    /// The bytes of the newest chunk that are taken.
    used: usize,
    /// The blocks that have been given back, by their size.
    free: HashMap<usize, Vec<usize>>,
}

struct Chunk {
    executable: View,
    /// Dropped once nothing more can be written, because a page counts against the process in each view.
    writable: Option<View>,
    has_blocks: bool,
}

/// Room for code that does not last as long as the runtime.
pub struct Block(Range<usize>);

impl Block {
    pub fn range(&self) -> Range<usize> {
        self.0.clone()
    }
}

impl CodeHeap {
    pub fn new() -> io::Result<Self> {
        Ok(Self(Mutex::new(Chunks { all: vec![Chunk::new(FIRST_CHUNK)?], used: 0, free: HashMap::new() })))
    }

    /// Copies position-independent code into the heap for good, and returns the address at which it runs.
    pub fn install(&self, code: &[u8]) -> io::Result<usize> {
        self.install_with(code, ALIGNMENT, |_, _| {})
    }

    /// The same, at a multiple of `alignment`. `link` may change the copy once that address is known.
    pub fn install_with(
        &self,
        code: &[u8],
        alignment: usize,
        link: impl FnOnce(&mut [u8], usize),
    ) -> io::Result<usize> {
        let chunks = &mut *self.0.lock();
        chunks.used = chunks.used.next_multiple_of(alignment);
        let start = chunks.take(code.len(), false)?;
        chunks.write(start, code, link).map(|()| start)
    }

    /// As [`CodeHeap::install_with`], for code that will be [freed](CodeHeap::free).
    pub fn install_block(&self, code: &[u8], link: impl FnOnce(&mut [u8], usize)) -> io::Result<Block> {
        // Four sizes for each doubling, so that a freed block soon suits other code.
        // A return address just after the code is in the block too.
        let step = (code.len().next_power_of_two() / 8).max(ALIGNMENT);
        let size = (code.len() + 1).next_multiple_of(step);
        let chunks = &mut *self.0.lock();
        let start = match chunks.free.get_mut(&size).and_then(Vec::pop) {
            Some(start) => start,
            None => chunks.take(size, true)?,
        };
        chunks.write(start, code, link).map(|()| Block(start..start + size))
    }

    /// Lets other code take the place of a block.
    ///
    /// # Safety
    /// The block is of this heap. No thread is in its code, and none will get there.
    pub unsafe fn free(&self, block: Block) {
        self.0.lock().free.entry(block.0.len()).or_default().push(block.0.start);
    }
}

impl Chunks {
    /// The address of `size` bytes that have never been used.
    fn take(&mut self, size: usize, is_block: bool) -> io::Result<usize> {
        let mut newest = self.all.len() - 1;
        if size > self.all[newest].executable.size - self.used {
            let usual = FIRST_CHUNK << DOUBLINGS.min(self.all.len());
            self.all.push(Chunk::new(usual.max(size.next_multiple_of(FIRST_CHUNK)))?);
            if !self.all[newest].has_blocks {
                self.all[newest].writable = None;
            }
            (newest, self.used) = (newest + 1, 0);
        }
        self.all[newest].has_blocks |= is_block;
        let start = self.all[newest].executable.start + self.used;
        self.used += size.next_multiple_of(ALIGNMENT);
        Ok(start)
    }

    /// Fills room that has just been taken.
    fn write(&mut self, start: usize, code: &[u8], link: impl FnOnce(&mut [u8], usize)) -> io::Result<()> {
        let place = self.all.iter().rev().find_map(|chunk| {
            let (view, offset) = (chunk.writable.as_ref()?, start.checked_sub(chunk.executable.start)?);
            (offset < view.size && code.len() <= view.size - offset).then_some((view, offset))
        });
        let (view, offset) = place.ok_or(io::ErrorKind::OutOfMemory)?;
        // SAFETY: the view has room there, and nothing uses those bytes.
        let copy =
            unsafe { std::slice::from_raw_parts_mut(view.pointer().cast::<u8>().add(offset), code.len()) };
        copy.copy_from_slice(code);
        link(copy, start);
        Ok(())
    }
}

impl Chunk {
    /// Anonymous memory needs no descriptor, is no file that a limit could apply to, and is where `perf` takes
    /// names from a map file. But Valgrind and some sandboxes can map only a file twice.
    fn new(size: usize) -> io::Result<Self> {
        Self::anonymous(size).or_else(|_| Self::in_file(size))
    }

    fn anonymous(size: usize) -> io::Result<Self> {
        let executable = View::new(size, EXECUTABLE, None)?;
        let writable = Some(executable.writable_twin()?);
        Ok(Self { executable, writable, has_blocks: false })
    }

    fn in_file(size: usize) -> io::Result<Self> {
        // To grow a file beyond this limit would raise `SIGXFSZ`.
        if getrlimit(Resource::Fsize).current.is_some_and(|limit| limit < size as u64) {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let file = File::from(memfd_create(c"rgctx-code", MemfdFlags::CLOEXEC)?);
        file.set_len(size as u64)?;
        let writable = Some(View::new(size, WRITABLE, Some(&file))?);
        Ok(Self { executable: View::new(size, EXECUTABLE, Some(&file))?, writable, has_blocks: false })
    }
}

/// A shared mapping.
struct View {
    start: usize,
    size: usize,
}

impl View {
    fn new(size: usize, access: ProtFlags, file: Option<&File>) -> io::Result<Self> {
        // SAFETY: a new mapping overlaps nothing.
        let start = unsafe {
            match file {
                Some(file) => mm::mmap(ptr::null_mut(), size, access, MapFlags::SHARED, file, 0),
                None => mm::mmap_anonymous(ptr::null_mut(), size, access, MapFlags::SHARED),
            }
        }?;
        Ok(Self { start: start.expose_provenance(), size })
    }

    /// A second view of the same pages.
    fn writable_twin(&self) -> io::Result<Self> {
        // SAFETY: with an old size of zero, this maps the same pages again and leaves these as they are.
        let start = unsafe { mm::mremap(self.pointer(), 0, self.size, MremapFlags::MAYMOVE) }?;
        let twin = Self { start: start.expose_provenance(), size: self.size };
        // SAFETY: nothing uses the new view yet.
        unsafe { mm::mprotect(start, self.size, MprotectFlags::READ | MprotectFlags::WRITE) }?;
        Ok(twin)
    }

    fn pointer(&self) -> *mut c_void {
        ptr::with_exposed_provenance_mut(self.start)
    }
}

impl Drop for View {
    fn drop(&mut self) {
        // SAFETY: this value is the only owner of the mapping.
        _ = unsafe { mm::munmap(self.pointer(), self.size) };
    }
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
    fn a_freed_block_is_used_again_after_its_chunk_has_filled() {
        let heap = CodeHeap::new().unwrap();
        let first = heap.install_block(&[1; 1000], |_, _| {}).unwrap();
        let range = first.range();
        heap.install(&vec![2; FIRST_CHUNK]).unwrap();
        // SAFETY: nothing runs these bytes.
        unsafe { heap.free(first) };
        assert_eq!(heap.install_block(&[3; 990], |_, _| {}).unwrap().range(), range);
        // SAFETY: that many bytes were installed there, and the heap is alive.
        assert_eq!(unsafe { std::slice::from_raw_parts(range.start as *const u8, 990) }, [3; 990]);
    }

    #[test]
    fn code_runs_from_a_mapping_that_is_not_writable() {
        let chunks = [
            (Chunk::in_file(FIRST_CHUNK), "/memfd:rgctx-code"),
            (Chunk::anonymous(FIRST_CHUNK), "/dev/zero"),
        ];
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        for (chunk, name) in chunks {
            let address = chunk.unwrap().executable.start;
            let line = maps.lines().find(|line| line.starts_with(&format!("{address:08x}-"))).unwrap();
            assert!(line.contains(" r-xs ") && line.contains(name), "{line}");
        }
    }
}
