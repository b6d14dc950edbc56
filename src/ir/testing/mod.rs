//! The reference semantics of the IR, and random functions to hold the optimiser and the back ends to it.
//!
//! A [generated](generate) function takes the address of [`Input::memory`], then [`Input::numbers`]. It
//! always ends, and neither an address nor the bits of a NaN reach its [`Behaviour`]. So machine code for it,
//! run on the same input, must give [`Behaviour::new`] of what it returned, left in memory and
//! [logged](take_log).

mod arithmetic;
mod evaluate;
mod expression;
mod helpers;
mod input;
mod source;
mod statement;

pub use evaluate::evaluate;
pub use helpers::take_log;
pub use input::{Behaviour, Input};
pub use source::{Source, Test, Variable};
pub use statement::{Features, generate};

/// A seeded generator of numbers (SplitMix64). A seed gives the same ones on every target.
pub struct Random(pub u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.next() % limit as u64) as usize
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Mostly small, or next to a power of two.
    fn integer(&mut self) -> i64 {
        match self.below(8) {
            0 => self.next() as i64,
            1 => (1i64 << self.below(64)).wrapping_sub(self.below(2) as i64),
            2 => self.pick(&[i32::MIN.into(), i32::MAX.into(), i64::MIN, i64::MAX, -1, -128, 255]),
            _ => self.below(12) as i64 - 2,
        }
    }

    fn float(&mut self) -> f64 {
        match self.below(4) {
            0 => self.pick(&[f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 0.1, 1e300, 1e-40]),
            _ => self.integer() as f64 / self.pick(&[1.0, 1.0, 4.0]),
        }
    }
}
