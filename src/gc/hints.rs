//! A small table that says, without a look at its chunk, that an object needs no special care.
//!
//! Chunks 4 GiB apart share an entry, so a hint is only a reason to look.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use super::marks::CHUNK;

const ENTRIES: usize = 1024;

#[derive(Clone, Copy)]
pub enum Hint {
    /// The chunk may have young objects.
    Young = 1,
    /// It may be [closed](super::marks::Header::is_closed).
    Closed = 2,
}

/// Any thread may read them. They change only under the lock of the heap's memory.
pub struct Hints([AtomicU8; ENTRIES]);

impl Default for Hints {
    fn default() -> Self {
        Self([const { AtomicU8::new(0) }; ENTRIES])
    }
}

impl Hints {
    #[inline]
    fn entry(&self, address: usize) -> &AtomicU8 {
        &self.0[address / CHUNK % ENTRIES]
    }

    #[inline]
    pub fn has_any(&self, address: usize) -> bool {
        self.entry(address).load(Relaxed) != 0
    }

    #[inline]
    pub fn has(&self, hint: Hint, address: usize) -> bool {
        self.entry(address).load(Relaxed) & hint as u8 != 0
    }

    pub fn give(&self, hint: Hint, address: usize) {
        self.entry(address).store(self.entry(address).load(Relaxed) | hint as u8, Relaxed);
    }

    pub fn withdraw_all(&self, hint: Hint) {
        self.0.iter().for_each(|entry| entry.store(entry.load(Relaxed) & !(hint as u8), Relaxed));
    }
}
