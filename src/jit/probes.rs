//! Probes: the places at which code asks whether a debugger wants it to stop.
//!
//! A method that has probes is neither optimised nor tiered, and keeps each variable in its frame for the whole call.
//! A probe is a test of two flags, so no code is patched. All the shapes of a method test the same ones.

use std::sync::atomic::AtomicBool;

use crate::arch::Compiled;
use crate::ir::FrameSlotId;
use crate::loader::MethodDef;
use crate::metadata::cil::{Instructions, OpCode};
use crate::metadata::pdb::MethodSymbols;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProbeKind {
    /// A statement starts.
    Statement,
    /// The method starts, or a call has returned, and no statement starts.
    Arrival,
    /// The frame is about to be given up.
    Departure,
}

pub struct Probe {
    /// That of the instruction which it comes before.
    pub offset: u32,
    pub kind: ProbeKind,
    /// Whether it has a breakpoint.
    pub is_armed: AtomicBool,
}

/// Those of one body.
pub struct Probes {
    pub def: &'static MethodDef,
    /// By ascending offset.
    pub all: Box<[Probe]>,
    /// The runtime's flag, which makes every probe call it.
    pub(super) attention: &'static AtomicBool,
    /// The offsets of its tail calls, whose frames may go at any time.
    pub tail_calls: Box<[u32]>,
}

/// What the importer keeps of a body that has probes.
pub struct Debugged {
    pub probes: &'static Probes,
    /// For each argument, and then each local.
    pub homes: Vec<Option<FrameSlotId>>,
}

/// What a debugger needs to know about one piece of code.
pub struct DebugInfo {
    pub probes: &'static Probes,
    /// For each argument and then each local, its offset from the frame pointer. A local that is never used has none.
    pub homes: Box<[Option<i32>]>,
}

impl Debugged {
    pub(super) fn locate(self, compiled: &Compiled) -> Box<DebugInfo> {
        let homes = self.homes.into_iter().map(|slot| compiled.slot_offset(slot?)).collect();
        Box::new(DebugInfo { probes: self.probes, homes })
    }
}

impl Probes {
    pub fn new(
        def: &'static MethodDef,
        code: &[u8],
        symbols: &MethodSymbols,
        attention: &'static AtomicBool,
    ) -> Self {
        use OpCode::*;
        let (mut all, mut tail_calls, mut has_arrived) = (Vec::new(), Vec::new(), true);
        for instruction in Instructions::new(code).map_while(Result::ok) {
            let offset = instruction.offset;
            let mut add = |kind| all.push(Probe { offset, kind, is_armed: AtomicBool::new(false) });
            if symbols.statement_starting_at(offset).is_some() {
                add(ProbeKind::Statement);
            } else if has_arrived {
                add(ProbeKind::Arrival);
            }
            if instruction.prefixes.tail || instruction.opcode == Jmp {
                add(ProbeKind::Departure);
                tail_calls.push(offset);
            } else if instruction.opcode == Ret {
                add(ProbeKind::Departure);
            }
            has_arrived = matches!(instruction.opcode, Call | Callvirt | Calli | Newobj);
        }
        Self { def, all: all.into(), attention, tail_calls: tail_calls.into() }
    }

    /// The probes that come before the instruction at `offset`, each with its index.
    pub(super) fn at(&self, offset: u32) -> impl Iterator<Item = (usize, &Probe)> {
        let first = self.all.partition_point(|probe| probe.offset < offset);
        self.all.iter().enumerate().skip(first).take_while(move |(_, probe)| probe.offset == offset)
    }
}
