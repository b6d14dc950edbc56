//! The card table: which 256-byte stretches of memory have had a reference stored in them.
//!
//! Addresses that are far apart may share a card. A collection therefore reads all the cards that concern it before it
//! cleans any, and takes a dirty card only as a reason to look.

use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicUsize};

use memmap2::{MmapOptions, MmapRaw};

use super::Span;
use crate::abi::WORD;
use crate::abi::thread::{CARD_DIRTY, CARD_MASK, CARD_SHIFT};

const CARD: usize = 1 << CARD_SHIFT;
/// The memory that one word of the table covers.
pub const GROUP: usize = CARD * WORD;
/// The memory whose cards are passed over at one look, if all are clean.
const STRIDE: usize = 256 * CARD;
const _: () = assert!(CARD_DIRTY.is_power_of_two());

pub struct Cards(MmapRaw);

impl Cards {
    pub fn new() -> io::Result<Cards> {
        Ok(Cards(MmapOptions::new().len(CARD_MASK + 1).no_reserve_swap().map_anon()?.into()))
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

    /// Whether all the cards of an aligned stretch of [`STRIDE`] bytes are clean. Only while the world is stopped.
    #[inline]
    fn is_stride_clean(&self, start: usize) -> bool {
        // SAFETY: the words are aligned and within the table, and no barrier is writing to them.
        let words = unsafe { &*self.group(start).as_ptr().cast::<[usize; STRIDE / GROUP]>() };
        words.iter().fold(0, |all, word| all | word) == 0
    }

    /// Appends the dirty stretches of the groups that overlap `span`, ascending.
    pub fn find_dirty(&self, span: Span, found: &mut Vec<Span>) {
        let mut add = |dirty: Span| match found.last_mut() {
            Some(last) if last.end == dirty.start => last.end = dirty.end,
            _ => found.push(dirty),
        };
        let strides = (span.start / STRIDE..span.end.div_ceil(STRIDE)).map(|index| index * STRIDE);
        for start in strides.filter(|&start| !self.is_stride_clean(start)) {
            for group in groups(start.max(span.start)..span.end.min(start + STRIDE)) {
                let mut cards = self.group(group).load(Relaxed).to_le();
                if cards == usize::from_ne_bytes([CARD_DIRTY; WORD]) {
                    add(group..group + GROUP);
                    continue;
                }
                while cards != 0 {
                    let start = group + cards.trailing_zeros() as usize / 8 * CARD;
                    add(start..start + CARD);
                    cards &= cards - 1;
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
