//! What is true of a few objects only, and has no room in a header of one word.
//!
//! Each line of a chunk has a note, with some flags for each object that may start there. The notes are in a mapping
//! of their own, whose pages cost nothing until they are written. They are wiped when their line is handed out again.
//!
//! A hash code is made from the object's address, and from how often that line has had notes before. An object that
//! moves after its hash code was taken carries it, in the word before its header.

use std::ptr::NonNull;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::Span;
use super::marks::{CHUNK, LINE, LineBits, lines_of};
use super::object::Allocated;
use crate::abi::object::ALIGNMENT;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flag {
    /// Its hash code has been taken from its address.
    Hashed,
    /// It carries its hash code.
    Carries,
    /// It never moves.
    Fixed,
    /// Its finaliser has yet to start.
    Finalizable,
}

#[repr(C)]
pub struct Note {
    /// For each [`Flag`], a bit for each place in the line.
    flags: [AtomicU32; 4],
    wipes: AtomicU32,
}

const _: () = assert!(LINE / ALIGNMENT == u32::BITS as usize);

pub type Table = [Note; CHUNK / LINE];

/// The part of a chunk's header that leads to its notes.
#[repr(C)]
pub struct Notes {
    pub table: NonNull<Table>,
    /// The lines that may have any flag, and those that may have a finalisable object.
    any: LineBits,
    finalizable: LineBits,
}

impl Notes {
    #[inline]
    fn of_line(&self, line: usize) -> &Note {
        // SAFETY: the table is mapped for as long as the chunk, and any bits are a note.
        unsafe { &self.table.as_ref()[line] }
    }

    /// Forgets all about the lines of `span`, which are free.
    pub fn wipe(&self, span: Span) {
        for line in self.any.ones(lines_of(span)) {
            let note = self.of_line(line);
            note.flags.iter().for_each(|flags| flags.store(0, Relaxed));
            note.wipes.store(note.wipes.load(Relaxed).wrapping_add(1), Relaxed);
            self.any.put_shared(line, false);
            self.finalizable.put_shared(line, false);
        }
    }

    /// The objects that start in `span` and are [`Flag::Finalizable`], ascending. Only while the world is stopped.
    pub fn finalizable(&self, span: Span) -> impl Iterator<Item = Allocated> {
        let base = span.start & !(CHUNK - 1);
        let span = span.start..span.end.min(base + CHUNK);
        let lines = self.finalizable.ones(lines_of(span.clone()));
        let addresses = lines.flat_map(move |line| {
            let mut bits = self.of_line(line).flags[Flag::Finalizable as usize].load(Relaxed);
            self.finalizable.put_shared(line, bits != 0);
            std::iter::from_fn(move || {
                let place = bits.trailing_zeros() as usize;
                bits &= bits.checked_sub(1)?;
                Some(base + line * LINE + place * ALIGNMENT)
            })
        });
        // SAFETY: an object with that flag is never freed, and takes the flag with it when it moves.
        addresses.filter(move |at| span.contains(at)).filter_map(|at| unsafe { Allocated::at(at) })
    }
}

impl Allocated {
    #[inline]
    fn line(self) -> usize {
        self.address() % CHUNK / LINE
    }

    #[inline]
    fn flags(&self, flag: Flag) -> (&AtomicU32, u32) {
        let note = self.chunk().notes.of_line(self.line());
        (&note.flags[flag as usize], 1 << (self.address() % LINE / ALIGNMENT))
    }

    /// False if the object has no flag. This does not touch its note.
    #[inline]
    pub fn may_have_flags(self) -> bool {
        self.chunk().notes.any.get(self.line())
    }

    #[inline]
    pub fn is(self, flag: Flag) -> bool {
        let (flags, bit) = self.flags(flag);
        flags.load(Relaxed) & bit != 0
    }

    pub fn set(self, flag: Flag) {
        let (notes, (flags, bit)) = (&self.chunk().notes, self.flags(flag));
        notes.any.put_shared(self.line(), true);
        if flag == Flag::Finalizable {
            notes.finalizable.put_shared(self.line(), true);
        }
        flags.fetch_or(bit, Relaxed);
    }

    /// Clears a flag, and tells whether it was set.
    pub fn take(self, flag: Flag) -> bool {
        let (flags, bit) = self.flags(flag);
        flags.fetch_and(!bit, Relaxed) & bit != 0
    }

    /// A number that stays the same for all of the object's life.
    #[inline]
    pub fn hash(self) -> u32 {
        if self.is(Flag::Carries) {
            // SAFETY: the flag says that the word is the object's.
            return unsafe { ((self.address() - ALIGNMENT) as *const u32).read() };
        }
        if !self.is(Flag::Hashed) {
            self.set(Flag::Hashed);
        }
        // The nursery gives out the same addresses again and again.
        let wipes = self.chunk().notes.of_line(self.line()).wipes.load(Relaxed);
        let seed = ((self.address() / ALIGNMENT) as u32)
            .wrapping_add(wipes.wrapping_mul((CHUNK / ALIGNMENT) as u32));
        seed.wrapping_mul(0x9e37_79b9).rotate_right(8)
    }
}
