//! A fixed-size set of bits that can be searched a word at a time. All zeroes is a valid, empty one.
//!
//! Any thread may read one. Only one at a time may change it, except through the methods that say otherwise.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

pub const BITS: usize = usize::BITS as usize;

#[repr(transparent)]
pub struct Bitmap<const WORDS: usize>([AtomicUsize; WORDS]);

impl<const WORDS: usize> Bitmap<WORDS> {
    #[inline]
    fn word(&self, index: usize) -> usize {
        self.0[index].load(Relaxed)
    }

    #[inline]
    pub fn get(&self, bit: usize) -> bool {
        self.word(bit / BITS) & (1 << (bit % BITS)) != 0
    }

    /// Sets `bit`, and tells whether it was clear.
    #[inline]
    pub fn insert(&self, bit: usize) -> bool {
        let (word, mask) = (self.word(bit / BITS), 1 << (bit % BITS));
        self.0[bit / BITS].store(word | mask, Relaxed);
        word & mask == 0
    }

    /// Sets or clears `bit`, while other threads may do the same to its neighbours.
    #[inline]
    pub fn put_shared(&self, bit: usize, value: bool) {
        if self.get(bit) != value {
            let (word, mask) = (&self.0[bit / BITS], 1 << (bit % BITS));
            if value {
                word.fetch_or(mask, Relaxed)
            } else {
                word.fetch_and(!mask, Relaxed)
            };
        }
    }

    /// Sets or clears every bit in `range`.
    pub fn fill(&self, range: Range<usize>, value: bool) {
        if range.is_empty() {
            return;
        }
        let (first, last) = (range.start / BITS, (range.end - 1) / BITS);
        for index in first..=last {
            let from_start = if index == first { usize::MAX << (range.start % BITS) } else { usize::MAX };
            let to_end =
                if index == last { usize::MAX >> (BITS - 1 - (range.end - 1) % BITS) } else { usize::MAX };
            let (word, mask) = (self.word(index), from_start & to_end);
            self.0[index].store(if value { word | mask } else { word & !mask }, Relaxed);
        }
    }

    /// Clears every bit below `end`, and the rest of the last word. A page that is clear already is not written.
    pub fn clear_below(&self, end: usize) {
        for word in &self.0[..end.div_ceil(BITS)] {
            if word.load(Relaxed) != 0 {
                word.store(0, Relaxed);
            }
        }
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.load(Relaxed).count_ones() as usize).sum()
    }

    /// The first bit in `range` that equals `value`.
    #[inline]
    pub fn find(&self, range: Range<usize>, value: bool) -> Option<usize> {
        let flip = if value { 0 } else { usize::MAX };
        let mut wanted = usize::MAX << (range.start % BITS);
        for index in range.start / BITS..range.end.div_ceil(BITS) {
            let word = (self.word(index) ^ flip) & wanted;
            if word != 0 {
                return Some(index * BITS + word.trailing_zeros() as usize).filter(|&bit| bit < range.end);
            }
            wanted = usize::MAX;
        }
        None
    }

    /// The last set bit in `range`.
    pub fn last_set(&self, range: Range<usize>) -> Option<usize> {
        let last = range.end.checked_sub(1)?;
        let mut wanted = usize::MAX >> (BITS - 1 - last % BITS);
        let found = (range.start / BITS..=last / BITS).rev().find_map(|index| {
            let word = self.word(index) & std::mem::replace(&mut wanted, usize::MAX);
            word.checked_ilog2().map(|top| index * BITS + top as usize)
        });
        found.filter(|&bit| bit >= range.start)
    }

    /// The set bits within `range`, ascending.
    #[inline]
    pub fn ones(&self, mut range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let bit = self.find(range.clone(), true)?;
            range.start = bit + 1;
            Some(bit)
        })
    }

    /// The longest stretches of bits within `range` that equal `value`, ascending.
    #[inline]
    pub fn stretches(&self, mut range: Range<usize>, value: bool) -> impl Iterator<Item = Range<usize>> {
        std::iter::from_fn(move || {
            let start = self.find(range.clone(), value)?;
            range.start = self.find(start..range.end, !value).unwrap_or(range.end);
            Some(start..range.start)
        })
    }
}
