//! Which accesses may overlap.
//!
//! Memory is divided into 32 regions, and each access gets the set that it may touch. Fields and frame slots
//! are spread over several by their offset. Accesses that may overlap always share a region.

use super::support::Graph;
use crate::ir::{Address, Alias, Base, Function, Op, Purity};

/// A set of regions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Regions(u32);

/// A run of regions over which accesses are spread, four bytes to each.
struct Spread {
    first: u32,
    count: u32,
}

const FIELDS: Spread = Spread { first: 0, count: 16 };
const SLOTS: Spread = Spread { first: 16, count: 12 };
const REFERENCE_ELEMENTS: Regions = Regions(1 << 28);
const ELEMENTS: Regions = Regions(1 << 29);
const STATICS: Regions = Regions(1 << 30);
/// Where immutable memory is initialised.
const OTHER: Regions = Regions(1 << 31);

impl Spread {
    fn covering(&self, address: &Address, size: u32, skew: u32) -> Regions {
        let start = address.offset as u32;
        let units = (start % 4).saturating_add(size).div_ceil(4);
        if address.index.is_some() || address.offset < 0 || units >= self.count {
            return Regions(((1 << self.count) - 1) << self.first);
        }
        let bit = |unit: u32| 1u32 << (self.first + (skew + start / 4 + unit) % self.count);
        Regions((0..units).fold(0, |bits, unit| bits | bit(unit)))
    }
}

impl Regions {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u32::MAX);

    /// What an access depends on or changes.
    pub fn of(address: &Address, size: u32, alias: Alias) -> Self {
        match (address.base, alias) {
            (_, Alias::Volatile) => Self::ALL,
            (Base::Slot(slot), _) => SLOTS.covering(address, size, slot.0 % SLOTS.count * 5),
            (_, Alias::Any) => Self::ALL,
            (_, Alias::Field) => FIELDS.covering(address, size, 0),
            (_, Alias::Element) => ELEMENTS,
            (_, Alias::ReferenceElement) => REFERENCE_ELEMENTS,
            (_, Alias::Static) => STATICS,
            (_, Alias::Immutable) => Self::NONE,
        }
    }

    /// What an operation may change, or may let another thread's changes show in.
    pub fn written_by(op: &Op) -> Self {
        match op {
            Op::Store(_, Address { base: Base::Value(_), .. }, _, Alias::Immutable) => OTHER,
            Op::Store(mem, to, _, alias) => Self::of(to, mem.size(), *alias),
            Op::Copy { to, size, .. } | Op::Zero { to, size } => Self::of(to, *size, Alias::Any),
            Op::Lookup(lookup) if lookup.purity == Purity::Impure => Self::ALL,
            Op::Load(.., Alias::Volatile)
            | Op::Atomic { .. }
            | Op::Fence
            | Op::Call(_)
            | Op::InitClass(_) => Self::ALL,
            _ => Self::NONE,
        }
    }

    /// What each loop may change, its inner loops included.
    pub fn written_by_loops(function: &Function, graph: &Graph) -> Vec<Self> {
        let mut written = vec![Self::NONE; graph.loops.all().len()];
        for &block in graph.cfg.order() {
            let Some(index) = graph.loops.innermost(block) else { continue };
            for &value in &function[block].insts {
                written[index].0 |= Self::written_by(&function[value].op).0;
            }
        }
        for (index, inner) in graph.loops.all().iter().enumerate() {
            if let Some(parent) = inner.parent {
                written[parent].0 |= written[index].0;
            }
        }
        written
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    fn indices(self) -> impl Iterator<Item = usize> {
        let rest = std::iter::successors(Some(self.0), |bits| Some(bits & bits.wrapping_sub(1)));
        rest.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize)
    }
}

/// When each region was last written on any path to some point, by a clock that ticks as a pass goes on.
#[derive(Clone, Copy, Default)]
pub struct Writes([u32; 32]);

impl Writes {
    pub fn record(&mut self, regions: Regions, time: u32) {
        if regions == Regions::ALL {
            self.0.fill(time);
        } else {
            for index in regions.indices() {
                self.0[index] = time;
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for (mine, theirs) in self.0.iter_mut().zip(other.0) {
            *mine = theirs.max(*mine);
        }
    }

    pub fn any_after(&self, regions: Regions, time: u32) -> bool {
        regions.indices().any(|index| self.0[index] > time)
    }
}
