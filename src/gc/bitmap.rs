//! A fixed-size set of bits that can be searched a word at a time. All zeroes is a valid, empty one.

use std::cell::Cell;
use std::ops::Range;

pub const BITS: usize = usize::BITS as usize;

#[repr(transparent)]
pub struct Bitmap<const WORDS: usize>([Cell<usize>; WORDS]);

impl<const WORDS: usize> Bitmap<WORDS> {
    #[inline]
    pub fn get(&self, bit: usize) -> bool {
        self.0[bit / BITS].get() & (1 << (bit % BITS)) != 0
    }

    /// Sets `bit`, and tells whether it was clear.
    #[inline]
    pub fn insert(&self, bit: usize) -> bool {
        let was_clear = !self.get(bit);
        if was_clear {
            self.0[bit / BITS].update(|word| word | 1 << (bit % BITS));
        }
        was_clear
    }

    /// Clears every bit below `end`, and the rest of the last word.
    pub fn clear_below(&self, end: usize) {
        self.0[..end.div_ceil(BITS)].iter().for_each(|word| word.set(0));
    }

    /// The first bit in `range` that equals `value`.
    #[inline]
    pub fn find(&self, range: Range<usize>, value: bool) -> Option<usize> {
        let flip = if value { 0 } else { usize::MAX };
        let mut wanted = usize::MAX << (range.start % BITS);
        for index in range.start / BITS..range.end.div_ceil(BITS) {
            let word = (self.0[index].get() ^ flip) & wanted;
            if word != 0 {
                return Some(index * BITS + word.trailing_zeros() as usize).filter(|&bit| bit < range.end);
            }
            wanted = usize::MAX;
        }
        None
    }

    /// The last set bit that is not above `bit`.
    pub fn last_set_up_to(&self, bit: usize) -> Option<usize> {
        let mut wanted = usize::MAX >> (BITS - 1 - bit % BITS);
        (0..=bit / BITS).rev().find_map(|index| {
            let word = self.0[index].get() & std::mem::replace(&mut wanted, usize::MAX);
            word.checked_ilog2().map(|top| index * BITS + top as usize)
        })
    }

    /// The longest stretches of bits within `range` that equal `value`, ascending.
    pub fn stretches(&self, mut range: Range<usize>, value: bool) -> impl Iterator<Item = Range<usize>> {
        std::iter::from_fn(move || {
            let start = self.find(range.clone(), value)?;
            range.start = self.find(start..range.end, !value).unwrap_or(range.end);
            Some(start..range.start)
        })
    }
}
