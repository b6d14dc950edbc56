//! How far a method has got on its way to its final code. `vm::code::tiers` alone changes that.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::atomic::{AtomicI32, AtomicPtr, AtomicU8, AtomicU32};

use super::{Entry, displacement};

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

/// A method's tier, and what goes with it. It comes right after the method's entry.
#[derive(Default)]
#[repr(C)]
pub struct TierCell {
    /// A second entry, with the code that it runs while its own is held back. It is set before any call is left.
    detour: AtomicPtr<Entry>,
    /// Racing threads may lose a count, or take this below zero, which only moves the next change of tier.
    calls_left: AtomicI32,
    /// How many turns the loops of its quick code have made. That code counts them.
    pub turns: AtomicU32,
    number: AtomicU8,
}

/// From the method's entry.
pub const DETOUR: i32 = size_of::<Entry>() as i32 + displacement!(TierCell, detour);
pub const CALLS_LEFT: i32 = size_of::<Entry>() as i32 + displacement!(TierCell, calls_left);

impl TierCell {
    pub fn get(&self) -> Tier {
        let calls_left = self.calls_left.load(Acquire).max(0) as u16;
        match self.number.load(Acquire) {
            0 => Tier::Waiting,
            1 => Tier::Quick { calls_left },
            2 => Tier::Shared { calls_left },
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
        self.number.store(number, Release);
        self.calls_left.store(calls_left.into(), Release);
    }

    /// The detour, which `make` supplies if there is none.
    pub fn detour(&self, make: impl FnOnce() -> &'static Entry) -> &'static Entry {
        let mut detour = self.detour.load(Acquire);
        if detour.is_null() {
            let new = std::ptr::from_ref(make()).cast_mut();
            detour = self.detour.compare_exchange(detour, new, AcqRel, Acquire).err().unwrap_or(new);
        }
        // SAFETY: it came from such a reference.
        unsafe { &*detour }
    }
}
