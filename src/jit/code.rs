//! What is known about compiled code: enough to walk a stack, name its frames and find their handlers.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::AtomicU32;

use parking_lot::RwLock;

use super::probes::DebugInfo;
use super::tally::Tally;
use crate::arch::{FrameMap, Safepoint};
use crate::loader::{Method, Type};
use crate::sharing::ContextSource;

/// An instruction of the compiled method, or of one that was inlined into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// Zero for the compiled method, else one more than an index into [`NativeCode::inlined`].
    pub body: u32,
    /// The offset in that method's CIL.
    pub offset: u32,
}

impl Position {
    /// Before the first instruction, outside every protected region.
    pub const PROLOGUE: Position = Position { body: 0, offset: u32::MAX };
    /// In quick code whose call goes on in a continuation. The frame is in no stack trace.
    pub const CONTINUED: Position = Position { body: 0, offset: u32::MAX - 1 };
}

/// A call that was replaced by the callee's body.
#[derive(Clone, Copy)]
pub struct Inlined {
    /// In terms of the holes of the compiled method.
    pub method: Method,
    pub caller: Position,
}

/// Which exceptions a handler runs for.
#[derive(Clone, Copy)]
pub enum Selector {
    /// Those of this type, which may have holes.
    Catch(Type),
    /// Those that the funclet at this address accepts.
    Filter(usize),
    /// All that pass through: it is a `finally` or a `fault`.
    Unwind,
}

/// A protected region.
#[derive(Clone)]
pub struct Protection {
    /// The offsets that it covers in the compiled method's CIL.
    pub range: Range<u32>,
    pub selector: Selector,
    /// The address of its handler.
    pub landing: usize,
}

/// One native body.
#[derive(Default)]
pub struct NativeCode {
    /// The method or shape that it was compiled from; `None` for a stub.
    pub method: Option<Method>,
    pub start: usize,
    /// Its size without the instructions that count, which take `counting_size` more.
    pub size: usize,
    pub(super) counting_size: u32,
    /// What generic code counts in, if the runtime records.
    pub tally: Option<&'static Tally>,
    pub frame_size: u32,
    pub frame_map: Option<FrameMap>,
    /// Where a frame of this code has its context, if the code is shared.
    pub context: Option<ContextSource>,
    /// Whether it is to be replaced by optimised code once it is hot, and how often it has been called.
    pub is_quick: bool,
    pub calls: AtomicU32,
    /// Whether a copy that knew its exact types would do less work.
    pub would_gain_from_types: bool,
    pub has_loop: bool,
    /// Each return address, by ascending offset from `start`.
    pub(super) sites: Box<[(u32, Position, Safepoint)]>,
    pub inlined: Box<[Inlined]>,
    /// Inner regions come first.
    pub protections: Box<[Protection]>,
    pub debug_info: Option<Box<DebugInfo>>,
}

impl NativeCode {
    /// The address after its last byte.
    pub fn end(&self) -> usize {
        self.start + self.size + self.counting_size as usize
    }

    /// The methods that are active at a return address, innermost first, each with its offset.
    pub fn frames_at(&self, pc: usize) -> impl Iterator<Item = (Method, u32)> {
        self.positions_at(pc).filter(|&position| position != Position::CONTINUED).filter_map(|position| {
            let method = self.inlinee(position).map(|inlined| inlined.method).or(self.method)?;
            Some((method, position.offset))
        })
    }

    /// The regions that cover a return address, innermost first, each with its index.
    pub fn protections_at(&self, pc: usize) -> impl Iterator<Item = (usize, &Protection)> {
        let outermost = if self.protections.is_empty() { None } else { self.positions_at(pc).last() };
        let offset = outermost.unwrap_or(Position::PROLOGUE).offset;
        self.protections.iter().enumerate().filter(move |(_, protection)| protection.range.contains(&offset))
    }

    fn site_at(&self, pc: usize) -> Option<&(u32, Position, Safepoint)> {
        let index = self.sites.binary_search_by_key(&((pc - self.start) as u32), |&(offset, ..)| offset);
        Some(&self.sites[index.ok()?])
    }

    /// The state of its frame at a return address.
    pub fn safepoint_at(&self, pc: usize) -> Safepoint {
        self.site_at(pc).map(|&(.., safepoint)| safepoint).unwrap_or_default()
    }

    fn positions_at(&self, pc: usize) -> impl Iterator<Item = Position> {
        let innermost = self.site_at(pc).map_or(Position::PROLOGUE, |site| site.1);
        std::iter::successors(Some(innermost), |&position| Some(self.inlinee(position)?.caller))
    }

    fn inlinee(&self, position: Position) -> Option<&Inlined> {
        self.inlined.get((position.body as usize).wrapping_sub(1))
    }
}

/// One runtime's code, by address.
#[derive(Default)]
pub struct CodeMap(RwLock<BTreeMap<usize, &'static NativeCode>>);

impl CodeMap {
    pub(super) fn insert(&self, code: &'static NativeCode) {
        self.0.write().insert(code.start, code);
    }

    pub(super) fn remove(&self, start: usize) {
        self.0.write().remove(&start);
    }

    /// The code that a return address is in. A call that never returns may be its last instruction.
    pub fn find(&self, pc: usize) -> Option<&'static NativeCode> {
        let map = self.0.read();
        let code = *map.range(..pc).next_back()?.1;
        (pc <= code.end()).then_some(code)
    }

    /// The code whose first instruction is at `start`.
    pub fn starting_at(&self, start: usize) -> Option<&'static NativeCode> {
        self.0.read().get(&start).copied()
    }
}
