//! The heap's memory: hands out runs, and takes back what a collection left unmarked.
//!
//! Every young object lies in a run. A run is zeroed before use and then filled upwards, so it can be
//! walked: each non-zero word after an object is the vtable of the next.

use super::chunk::Chunk;
use super::holes::Holes;
use super::marks::{LARGEST_SHARED, LINE};
use super::{KIB, MIB, Span};

/// What the heap leaves for the rest of the process, so that it is the first to run out of memory.
const HEADROOM: usize = 16 * MIB;
/// A run below this costs more to hand out than to fill.
pub const SHORT_RUN: usize = 4 * KIB;
/// How much may lie unused in holes that would make short runs, besides a sixteenth of the heap.
const PASSED_OVER: usize = 2 * MIB;
/// Smaller holes are not worth a system call.
const SMALLEST_DISCARD: usize = 256 * KIB;
/// Fills freed memory under stress, so that a stale reference fails at once.
pub const POISON: u8 = 0xFB;

/// Memory that one thread has been given, and has yet to zero.
pub struct Grant {
    run: Span,
    stale: Span,
}

impl Grant {
    pub fn run(&self) -> Span {
        self.run.clone()
    }

    /// Zeroes the run. This is separate so that it happens outside the heap's lock.
    pub fn zero(self) {
        // SAFETY: the memory is mapped and free, and was granted to this thread alone.
        unsafe { (self.stale.start as *mut u8).write_bytes(0, self.stale.len()) };
    }
}

#[derive(Default)]
pub struct Space {
    /// Ascending by address.
    chunks: Vec<Chunk>,
    holes: Holes,
    /// The runs handed out since the last collection.
    runs: Vec<Span>,
    /// The size of all the chunks' areas.
    capacity: usize,
    poisons: bool,
}

impl Space {
    pub fn new(poisons: bool) -> Space {
        Space { poisons, ..Space::default() }
    }

    pub fn chunks(&self) -> &[Chunk] {
        &self.chunks
    }

    pub fn runs(&self) -> &[Span] {
        &self.runs
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The bytes in marked lines, runs and solitary chunks.
    pub fn occupied(&self) -> usize {
        self.capacity - self.holes.bytes()
    }

    /// From the first chunk to the end of the last.
    pub fn bounds(&self) -> Span {
        self.chunks
            .first()
            .zip(self.chunks.last())
            .map_or(0..0, |(first, last)| first.area().start..last.area().end)
    }

    pub fn chunk_containing(&self, address: usize) -> Option<&Chunk> {
        chunk_containing(&self.chunks, address)
    }

    /// A run of at least `least` bytes, and of up to `wanted` if the hole has them.
    pub fn grant(&mut self, least: usize, wanted: usize) -> Option<Grant> {
        let least = least.checked_next_multiple_of(LINE)?;
        let most = least.max(wanted / LINE * LINE);
        let run = if least > LARGEST_SHARED {
            self.grow(least, self.headroom())?
        } else {
            self.take_lines(least, most)?
        };
        let stale = self.chunk_containing(run.start)?.hand_out(run.clone());
        self.runs.push(run.clone());
        Some(Grant { run, stale })
    }

    /// A short run soon sends its thread back for another, so the smallest holes are passed over for as long
    /// as they are a small part of the heap and it can grow.
    fn take_lines(&mut self, least: usize, most: usize) -> Option<Span> {
        let worthwhile = self.holes.negligible_below(PASSED_OVER + self.capacity / 16, SHORT_RUN);
        self.holes.take(worthwhile.clamp(least, most), most).or_else(|| {
            let Some(area) = self.grow(least, self.headroom()) else { return self.holes.take(least, most) };
            self.holes.insert_opened(area);
            self.holes.take(most, most)
        })
    }

    fn headroom(&self) -> usize {
        HEADROOM + self.capacity / 16
    }

    /// Whether the process has room for another chunk.
    pub fn could_grow(&self) -> bool {
        Chunk::new(LINE, self.headroom()).is_some()
    }

    /// Adds a chunk that the process can hardly spare, and says whether that worked.
    pub fn grow_into_headroom(&mut self) -> bool {
        let Some(area) = self.grow(LINE, self.headroom() * 3 / 4) else { return false };
        self.holes.insert_opened(area);
        true
    }

    /// Adds a chunk for an object of `size` bytes, and returns its area.
    fn grow(&mut self, size: usize, headroom: usize) -> Option<Span> {
        let chunk = Chunk::new(size, headroom)?;
        // A small program stays in its first chunk, and a large array may stay mostly untouched.
        if !self.chunks.is_empty() && !chunk.is_solitary() {
            chunk.mapping().prefer_large_pages();
        }
        let area = chunk.area();
        self.capacity += area.len();
        self.chunks.insert(self.chunks.partition_point(|other| other.area().start < area.start), chunk);
        Some(area)
    }

    /// Frees what a minor collection did not mark.
    pub fn sweep_young(&mut self) {
        self.runs.clear();
        self.unmap_empty(|chunk| chunk.is_solitary());
        for span in self.holes.withdraw_opened() {
            self.sweep(span);
        }
    }

    /// Frees what a full collection did not mark.
    pub fn sweep_all(&mut self) {
        self.runs.clear();
        self.unmap_empty(|chunk| chunk.is_solitary());
        self.refile_holes();
    }

    /// Returns free memory to the system, but for about `reserve` bytes. Only after [`Space::sweep_all`].
    pub fn trim(&mut self, reserve: usize) {
        let (mut surplus, before) = (self.holes.bytes().saturating_sub(reserve), self.capacity);
        let mut spare = |bytes| surplus.checked_sub(bytes).map(|rest| surplus = rest).is_some();
        self.unmap_empty(|chunk| spare(chunk.area().len()));
        if self.capacity < before {
            self.refile_holes();
        }
        for hole in self.holes.coldest_first().take_while(|hole| hole.len() >= SMALLEST_DISCARD) {
            if let Some(chunk) =
                self.chunk_containing(hole.start).filter(|_| !self.poisons && spare(hole.len()))
            {
                // SAFETY: a hole has no object in it.
                unsafe { chunk.mapping().discard(hole) };
            }
        }
    }

    fn unmap_empty(&mut self, mut wanted: impl FnMut(&Chunk) -> bool) {
        for chunk in self.chunks.extract_if(.., |chunk| chunk.is_empty() && wanted(chunk)) {
            self.capacity -= chunk.area().len();
        }
    }

    fn refile_holes(&mut self) {
        self.holes = Holes::default();
        let shared = self.chunks.iter().filter(|chunk| !chunk.is_solitary());
        for area in shared.map(Chunk::area).collect::<Vec<_>>() {
            self.sweep(area);
        }
    }

    /// Files the free lines in `span`, which is part of one shared chunk.
    fn sweep(&mut self, span: Span) {
        let Some(chunk) = chunk_containing(&self.chunks, span.start) else { return };
        for hole in chunk.lines(span, false) {
            if self.poisons {
                let freed = chunk.touched(hole.clone());
                // SAFETY: the lines are mapped, and no live object lies on them.
                unsafe { (freed.start as *mut u8).write_bytes(POISON, freed.len()) };
            }
            self.holes.insert(hole);
        }
    }
}

fn chunk_containing(chunks: &[Chunk], address: usize) -> Option<&Chunk> {
    let index = chunks.partition_point(|chunk| chunk.area().end <= address);
    chunks.get(index).filter(|chunk| chunk.area().start <= address)
}
