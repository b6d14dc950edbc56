//! How far a method has got on its way to its final code. `vm::code::tiers` alone changes that.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use once_cell::race::OnceRef;

use super::Entry;

/// Where the calls of a method go. Until it is final they pass the lazy-compile trampoline, which sends them on
/// through the method's detour and counts down the calls that are left in this tier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// It has not been called, or its class is not initialised yet. Each call asks the virtual machine.
    Waiting,
    /// To quick code. When no call is left, they are added to the heat of that code.
    Quick { calls_left: u16 },
    /// To optimised code that it shares. When no call is left, it gets a copy.
    Shared { calls_left: u16 },
    /// Straight to its code, through its own entry.
    Final,
}

/// A method's tier, and what goes with it.
#[derive(Default)]
pub struct TierCell {
    /// The number of the tier in the upper half, and the calls that are left in the lower.
    state: AtomicU32,
    /// How many turns the loops of its quick code have made. That code counts them.
    pub turns: AtomicU32,
    /// A second entry, with the code that it runs while its own is held back.
    pub detour: OnceRef<'static, Entry>,
}

impl TierCell {
    pub fn get(&self) -> Tier {
        let state = self.state.load(Acquire);
        match state >> u16::BITS {
            0 => Tier::Waiting,
            1 => Tier::Quick { calls_left: state as u16 },
            2 => Tier::Shared { calls_left: state as u16 },
            _ => Tier::Final,
        }
    }

    pub fn set(&self, tier: Tier) {
        let (number, calls_left) = match tier {
            Tier::Waiting => (0, 0),
            Tier::Quick { calls_left } => (1, calls_left),
            Tier::Shared { calls_left } => (2, calls_left),
            Tier::Final => (3, 0),
        };
        self.state.store(number << u16::BITS | u32::from(calls_left), Release);
    }

    /// Counts a call and returns the detour, unless no call is left in this tier.
    #[inline]
    pub fn count_call(&self) -> Option<&'static Entry> {
        // Racing threads may lose a count or a change of tier, which only delays the next.
        let state = self.state.load(Relaxed);
        if state as u16 == 0 {
            return None;
        }
        self.state.store(state - 1, Relaxed);
        self.detour.get()
    }
}
