//! The heap's memory: hands out runs for young objects and holes for old ones, and takes back what has died.
//!
//! Every young object lies in a run. A run is zeroed before use and then filled upwards, so it can be
//! walked: each non-zero word after an object is the vtable of the next.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::chunk::{CLASSES, Chunk, Pages, class_of};
use super::hints::{Hint, Hints};
use super::marks::{AREA, CHUNK, LARGEST_SHARED, LINE, Side};
use super::nursery::{self, Nursery};
use super::supply::Supply;
use super::{KIB, MIB, Span};

/// A larger object is born among the old ones, and never moves.
pub const LARGEST_MOVED: usize = 64 * KIB;
/// The most memory that dead large objects leave for the next ones.
const MOST_SPARE: usize = 16 * MIB;
/// What the heap leaves for the rest of the process, so that it is the first to run out of memory.
const HEADROOM: usize = 16 * MIB;
/// Fills freed memory under stress, so that a stale reference fails at once.
pub const POISON: u8 = 0xFB;

/// Memory that one thread has been given, and has yet to zero.
pub struct Grant {
    pub run: Span,
    stale: Span,
}

impl Grant {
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
    /// The marks of the old objects.
    pub old: Side,
    pub hints: Arc<Hints>,
    nursery: Nursery,
    pub supply: Supply,
    /// Solitary chunks whose objects have died in the last cycle or since. To clear one is quicker than to map another.
    spares: Vec<Chunk>,
    /// The runs handed out since the last collection: in the nursery, and elsewhere.
    runs: Vec<Span>,
    outlying: Vec<Span>,
    /// The size of those runs, and that of the lines and solitary chunks that old objects take.
    young_bytes: usize,
    old_bytes: usize,
    /// The size of all the chunks' areas.
    capacity: usize,
    /// For each class of hole, the index of the chunk in which the search goes on.
    searches: [usize; CLASSES],
    /// The chunks whose spare marks are still those of the objects before the last cycle. The last goes first.
    unswept: Vec<usize>,
    /// How much more free memory the sweep is to return.
    surplus: usize,
    /// What was free when the heap last had to grow, in holes that were too small.
    passed_over: usize,
    /// Whether pinned objects have made the nursery take a new chunk since the last cycle.
    pub is_clogged: bool,
    poisons: bool,
}

impl Space {
    pub fn new(poisons: bool) -> Space {
        Space { poisons, ..Space::default() }
    }

    pub fn chunks(&self) -> &[Chunk] {
        &self.chunks
    }

    pub fn runs(&self) -> impl Iterator<Item = Span> {
        self.runs.iter().chain(&self.outlying).cloned()
    }

    pub fn young_bytes(&self) -> usize {
        self.young_bytes
    }

    pub fn old_bytes(&self) -> usize {
        self.old_bytes
    }

    pub fn occupied(&self) -> usize {
        self.young_bytes + self.old_bytes
    }

    pub fn committed(&self) -> usize {
        self.chunks.iter().chain(&self.spares).map(Chunk::committed).sum::<usize>() + self.supply.committed()
    }

    /// From the first chunk to the end of the last.
    pub fn bounds(&self) -> Span {
        let ends = self.chunks.first().zip(self.chunks.last());
        ends.map_or(0..0, |(first, last)| first.area().start..last.area().end)
    }

    fn index_of(&self, address: usize) -> Option<usize> {
        let index = self.chunks.partition_point(|chunk| chunk.area().end <= address);
        (self.chunks.get(index)?.area().start <= address).then_some(index)
    }

    pub fn chunk_containing(&self, address: usize) -> Option<&Chunk> {
        Some(&self.chunks[self.index_of(address)?])
    }

    /// A run of at least `least` bytes, and of up to `wanted` if the hole has them.
    pub fn grant(&mut self, least: usize, wanted: usize) -> Option<Grant> {
        let least = least.checked_next_multiple_of(LINE)?;
        let most = least.max(wanted / LINE * LINE);
        let grant = if least <= LARGEST_MOVED
            && let Some(grant) = self.take_from_nursery(least, most)
        {
            self.runs.push(grant.run.clone());
            grant
        } else {
            let grant = if least > LARGEST_SHARED {
                self.take_solitary(least)?
            } else {
                self.take_hole(least, most, Pages::Large)?
            };
            self.hints.give(Hint::Young, grant.run.start);
            self.outlying.push(grant.run.clone());
            grant
        };
        self.young_bytes += grant.run.len();
        Some(grant)
    }

    fn take_solitary(&mut self, size: usize) -> Option<Grant> {
        let Some(spare) =
            self.spares.iter().position(|chunk| (size..=size + size / 8).contains(&chunk.area().len()))
        else {
            self.spares.clear();
            // A large array may stay mostly untouched.
            let index = self.grow(size, self.headroom(), Pages::Small)?;
            return Some(Grant { run: self.chunks[index].area(), stale: 0..0 });
        };
        let chunk = self.spares.swap_remove(spare);
        let run = chunk.area();
        chunk.header().notes.wipe(run.start..run.start + LINE);
        self.insert(chunk);
        Some(Grant { stale: run.clone(), run })
    }

    /// Adds `unused` to the newest run, if it is the end of the run before that and the two are adjacent.
    pub fn join_newest_run(&mut self, unused: Span) -> bool {
        let [.., before, newest] = &mut self.runs[..] else { return false };
        let is_adjacent = before.end == unused.end && newest.start == unused.end;
        if is_adjacent {
            (before.end, newest.start) = (unused.start, unused.start);
        }
        is_adjacent
    }

    fn take_from_nursery(&mut self, least: usize, most: usize) -> Option<Grant> {
        loop {
            let Some(rest) = self.nursery.rest() else {
                self.extend_nursery()?;
                continue;
            };
            let index = self.index_of(rest.start)?;
            if let Some(run) = self.nursery.take(&self.chunks[index], self.old, least, most) {
                return Some(Grant { stale: self.chunks[index].hand_out(run.clone()), run });
            }
        }
    }

    fn extend_nursery(&mut self) -> Option<()> {
        let open = self.chunks.iter().enumerate().filter(|(_, chunk)| chunk.is_open());
        let emptiest = open.min_by_key(|(_, chunk)| chunk.used);
        let index = match emptiest {
            Some((index, chunk)) if nursery::would_suit(chunk, self.old) => index,
            _ => {
                self.is_clogged = self
                    .nursery
                    .areas
                    .iter()
                    .filter_map(|area| self.chunk_containing(area.start))
                    .any(|chunk| chunk.used > CHUNK / 8);
                self.grow(LINE, self.headroom(), Pages::Large)?
            }
        };
        self.chunks[index].is_nursery = true;
        self.hints.give(Hint::Young, self.chunks[index].base());
        self.nursery.areas.push(self.chunks[index].area());
        Some(())
    }

    /// Takes between `least` and `most` bytes outside the nursery. Both are whole lines.
    pub fn take_hole(&mut self, least: usize, most: usize, pages: Pages) -> Option<Grant> {
        let (class, old) = (class_of(least), self.old);
        loop {
            if self.searches[class] >= self.chunks.len() {
                self.passed_over = self.free();
                self.grow(least, self.headroom(), pages)?;
            }
            let chunk = &mut self.chunks[self.searches[class]];
            if chunk.is_open()
                && let Some(run) = chunk.take(old, least, most)
            {
                return Some(Grant { stale: chunk.hand_out(run.clone()), run });
            }
            self.searches[class] += 1;
        }
    }

    /// Frees what no old object takes of a [hole](Space::take_hole).
    pub fn give_back(&mut self, span: Span) {
        let Some(index) = self.index_of(span.start).filter(|_| !span.is_empty()) else { return };
        self.chunks[index].give_back(self.old, span);
        self.search_from(index);
    }

    fn search_from(&mut self, index: usize) {
        self.searches.iter_mut().for_each(|search| *search = index.min(*search));
    }

    pub fn headroom(&self) -> usize {
        HEADROOM + self.capacity / 16
    }

    /// Whether the process has room for that much more, in chunks.
    pub fn could_grow_by(&self, size: usize) -> bool {
        Chunk::new(LINE, self.headroom().saturating_add(size), Pages::Small).is_some()
    }

    /// Adds a chunk that the process can hardly spare, and says whether that worked.
    pub fn grow_into_headroom(&mut self) -> bool {
        self.grow(LINE, self.headroom() * 3 / 4, Pages::Small).is_some()
    }

    /// Adds a chunk for an object of `size` bytes, and returns its index.
    fn grow(&mut self, size: usize, headroom: usize, pages: Pages) -> Option<usize> {
        // A small program stays in its first chunk.
        let pages = if self.chunks.is_empty() || self.poisons { Pages::Small } else { pages };
        let ready = if size <= LARGEST_SHARED { self.supply.take() } else { None };
        let chunk = ready.or_else(|| Chunk::new(size, headroom, pages))?;
        Some(self.insert(chunk))
    }

    fn insert(&mut self, chunk: Chunk) -> usize {
        self.capacity += chunk.area().len();
        let index = self.chunks.partition_point(|other| other.base() < chunk.base());
        self.chunks.insert(index, chunk);
        self.search_from(index);
        index
    }

    fn remove(&mut self, index: usize) -> Chunk {
        self.capacity -= self.chunks[index].area().len();
        self.search_from(index);
        self.chunks.remove(index)
    }

    /// Gives the chunk back, unless it is solitary and is kept for another object.
    fn keep_spare(&mut self, chunk: Chunk) -> Option<Chunk> {
        let total: usize = self.spares.iter().chain([&chunk]).map(Chunk::committed).sum();
        if !chunk.is_solitary() || total > MOST_SPARE || self.poisons {
            return Some(chunk);
        }
        chunk.clear_marks(self.old.other());
        self.spares.push(chunk);
        None
    }

    /// Ends a minor collection: frees the young objects, and leaves a nursery of about `size` bytes.
    pub fn free_young(&mut self, size: usize) {
        if self.poisons {
            self.runs().for_each(|run| self.poison_unmarked(run));
        }
        self.runs.clear();
        for run in std::mem::take(&mut self.outlying) {
            let Some(index) = self.index_of(run.start) else { continue };
            if !self.chunks[index].is_solitary() {
                self.give_back(run);
                continue;
            }
            self.chunks[index].recount(self.old);
            if self.chunks[index].used == 0 {
                let chunk = self.remove(index);
                self.keep_spare(chunk);
            }
        }
        self.shrink_nursery(size.div_ceil(CHUNK - AREA));
        self.young_bytes = 0;
        self.count_old();
    }

    fn shrink_nursery(&mut self, count: usize) {
        // Under stress no address is used again soon, so that a stale one finds poison.
        if !(self.poisons && self.nursery.is_in_first_chunk()) {
            self.nursery.rewind();
        }
        let mut indices: Vec<usize> =
            self.nursery.areas.iter().filter_map(|area| self.index_of(area.start)).collect();
        indices.iter().for_each(|&index| self.chunks[index].recount(self.old));
        indices.sort_by_key(|&index| self.chunks[index].used);
        for index in indices.split_off(count.min(indices.len())) {
            self.chunks[index].is_nursery = false;
            self.search_from(index);
        }
        self.nursery.areas = indices.iter().map(|&index| self.chunks[index].area()).collect();
        self.hints.withdraw_all(Hint::Young);
        self.nursery.areas.iter().for_each(|area| self.hints.give(Hint::Young, area.start));
    }

    fn count_old(&mut self) {
        self.old_bytes = self.chunks.iter().map(|chunk| chunk.used).sum();
    }

    /// Poisons what no old object takes of `span`, which starts between objects.
    fn poison_unmarked(&self, span: Span) {
        let Some(chunk) = self.chunk_containing(span.start).filter(|chunk| !chunk.is_solitary()) else {
            return;
        };
        let mut start = span.start;
        let kept = chunk.header().objects(self.old, span.clone()).map(|object| object.span_with_hash());
        for kept in kept.chain(std::iter::once(span.end..span.end)) {
            if start < kept.start {
                // SAFETY: the memory is mapped, and no live object lies there.
                unsafe { (start as *mut u8).write_bytes(POISON, kept.start - start) };
            }
            start = kept.end;
        }
    }

    /// Keeps allocation out of a chunk, until the end of the cycle.
    pub fn close(&mut self, index: usize) {
        self.chunks[index].header().is_closed.store(true, Relaxed);
        self.hints.give(Hint::Closed, self.chunks[index].base());
    }

    /// Keeps the closed chunks from being closed again soon, unless they end the cycle empty.
    pub fn take_closed_as_stuck(&mut self) {
        const CYCLES: u8 = 8;
        self.chunks.iter_mut().filter(|chunk| chunk.is_closed()).for_each(|chunk| chunk.stuck_for = CYCLES);
    }

    pub fn forget_stuck(&mut self) {
        self.chunks.iter_mut().for_each(|chunk| chunk.stuck_for = 0);
    }

    /// Starts a cycle. The sweep of the last one has ended.
    pub fn begin_cycle(&mut self) {
        for chunk in &mut self.chunks {
            chunk.traced += std::mem::take(&mut chunk.placed);
        }
    }

    /// Ends a cycle, whose marks become those of the old objects. `traced` gives the bytes that it found in a chunk.
    pub fn end_cycle(&mut self, traced: impl Fn(usize) -> usize) {
        self.old = self.old.other();
        self.spares.clear();
        self.is_clogged = false;
        for chunk in &mut self.chunks {
            chunk.recount(self.old);
            chunk.traced = (traced(chunk.base()) + std::mem::take(&mut chunk.placed)).min(chunk.used);
            let has_changed = chunk.used == 0 || chunk.used >= CHUNK / 8 && !chunk.is_closed();
            chunk.stuck_for = if has_changed { 0 } else { chunk.stuck_for.saturating_sub(1) };
        }
        if self.poisons {
            self.poison_dead();
        }
        self.count_old();
        self.abandon_cycle();
    }

    /// After the sides have changed roles, poisons the lines that were in use.
    fn poison_dead(&self) {
        for chunk in self.chunks.iter().filter(|chunk| !chunk.is_solitary()) {
            let before = chunk.header().marks(self.old.other());
            before.lines(chunk.touched(), true).for_each(|lines| self.poison_unmarked(lines));
        }
    }

    /// Opens every chunk, and leaves the spare marks to a sweep.
    pub fn abandon_cycle(&mut self) {
        self.chunks.iter().for_each(|chunk| chunk.header().is_closed.store(false, Relaxed));
        self.hints.withdraw_all(Hint::Closed);
        self.search_from(0);
        let (empty, others) = self.chunks.iter().partition::<Vec<_>, _>(|chunk| chunk.used == 0);
        self.unswept = others.into_iter().chain(empty).map(|chunk| chunk.area().start).collect();
        (self.surplus, self.passed_over) = (0, 0);
    }

    /// The memory outside the nursery that is committed and free.
    fn free(&self) -> usize {
        let open = self.chunks.iter().filter(|chunk| chunk.is_open());
        open.map(|chunk| chunk.committed().saturating_sub(chunk.used)).sum()
    }

    /// Has the supply prepare for collections that move this much.
    pub fn expect(&mut self, moved: usize) {
        let open = self.chunks.iter().filter(|chunk| chunk.is_open());
        let fresh: usize =
            open.map(|chunk| chunk.prepared.saturating_sub(chunk.touched().end - chunk.base())).sum();
        self.supply.plan(moved, self.free().saturating_sub(self.passed_over) + fresh, self.committed());
    }

    /// Has the sweep return the [free](Space::free) memory, but for about `reserve` bytes.
    pub fn keep_free(&mut self, reserve: usize) {
        self.surplus = self.free().saturating_sub(reserve);
        if self.surplus > 0 {
            self.drop_reserves();
        }
    }

    /// Returns the chunks that are kept for later.
    pub fn drop_reserves(&mut self) {
        (self.supply, self.spares) = Default::default();
    }

    pub fn is_swept(&self) -> bool {
        self.unswept.is_empty()
    }

    /// Sweeps one chunk. If that is not needed any more, it is returned, to be dropped outside the heap's lock.
    pub fn sweep_next(&mut self) -> Option<Chunk> {
        let index = self.unswept.pop().and_then(|start| self.index_of(start))?;
        let chunk = &mut self.chunks[index];
        let is_spare = chunk.is_open() && self.surplus > 0;
        if chunk.used == 0 && (chunk.is_solitary() || is_spare) {
            self.surplus = self.surplus.saturating_sub(if is_spare { chunk.committed() } else { 0 });
            let chunk = self.remove(index);
            return self.keep_spare(chunk);
        }
        chunk.clear_marks(self.old.other());
        if is_spare && !self.poisons {
            self.surplus = self.surplus.saturating_sub(chunk.discard_holes(self.old));
        }
        None
    }

    pub fn sweep_all(&mut self) {
        while !self.is_swept() {
            self.sweep_next();
        }
    }
}
