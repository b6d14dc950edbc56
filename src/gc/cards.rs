//! The card table: which 512-byte stretches of memory have had a reference stored in them.
//!
//! Addresses 1 GiB apart share a card. A collection therefore reads all the cards that concern it before it
//! cleans any, and takes a dirty card only as a reason to look.

use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicUsize};

use memmap2::{MmapMut, MmapRaw};

use super::Span;
use crate::abi::WORD;
use crate::abi::thread::{CARD_DIRTY, CARD_MASK, CARD_SHIFT};

const CARD: usize = 1 << CARD_SHIFT;
/// The memory that one word of the table covers.
pub const GROUP: usize = CARD * WORD;

pub struct Cards(MmapRaw);

impl Cards {
    pub fn new() -> io::Result<Cards> {
        Ok(Cards(MmapMut::map_anon(CARD_MASK + 1)?.into()))
    }

    /// The address of the table.
    pub fn address(&self) -> usize {
        self.0.as_mut_ptr() as usize
    }

    #[inline]
    pub fn dirty(&self, address: usize) {
        // SAFETY: the mask keeps the index within the table.
        let card =
            unsafe { AtomicU8::from_ptr(self.0.as_mut_ptr().add((address >> CARD_SHIFT) & CARD_MASK)) };
        card.store(CARD_DIRTY, Relaxed);
    }

    #[inline]
    pub fn dirty_span(&self, span: Span) {
        if !span.is_empty() {
            (span.start / CARD..=(span.end - 1) / CARD).for_each(|card| self.dirty(card * CARD));
        }
    }

    /// The cards of the group that `address` is in. Only while the world is stopped.
    #[inline]
    fn group(&self, address: usize) -> &AtomicUsize {
        // SAFETY: the word is aligned and within the table, and no barrier is writing to its bytes.
        unsafe {
            AtomicUsize::from_ptr(
                self.0.as_mut_ptr().cast::<usize>().add((address / GROUP) & (CARD_MASK / WORD)),
            )
        }
    }

    pub fn is_group_dirty(&self, address: usize) -> bool {
        self.group(address).load(Relaxed) != 0
    }

    /// Appends the dirty stretches of the groups that overlap `span`, ascending.
    pub fn find_dirty(&self, span: Span, found: &mut Vec<Span>) {
        let mut add = |dirty: Span| match found.last_mut() {
            Some(last) if last.end == dirty.start => last.end = dirty.end,
            _ => found.push(dirty),
        };
        for group in groups(span) {
            match self.group(group).load(Relaxed).to_ne_bytes() {
                cards if cards == [0; WORD] => {}
                cards if cards == [CARD_DIRTY; WORD] => add(group..group + GROUP),
                cards => {
                    let dirty = (0..WORD).filter(|&card| cards[card] != 0).map(|card| group + card * CARD);
                    dirty.for_each(|start| add(start..start + CARD));
                }
            }
        }
    }

    /// Cleans the groups that overlap `span`.
    pub fn clean(&self, span: Span) {
        groups(span).for_each(|group| self.group(group).store(0, Relaxed));
    }
}

fn groups(span: Span) -> impl Iterator<Item = usize> {
    (span.start / GROUP..span.end.div_ceil(GROUP)).map(|index| index * GROUP)
}
