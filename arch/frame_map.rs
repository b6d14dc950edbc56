//! What a frame still needs at each of its return addresses, so that a dead word keeps no object.
//!
//! A map only ever rules words out. What it does not describe is read as it is, and may hold anything.

use std::ops::Range;

use super::frame::{KEPT_CONTEXT, LINK_SIZE, NativeFrame};
use super::layout::Layout;
use super::target::{CONVENTION, failure_slot, saved_registers};
use crate::abi::WORD;
use crate::ir::lower::References;
use crate::ir::regalloc::{Allocation, Reg, RegSet};
use crate::ir::{FrameSlotId, Function, HandlerKind};

/// A word that may point into the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StackWord {
    pub value: usize,
    /// Whether it is known not to be a managed pointer, which could point just past an object.
    pub is_reference: bool,
}

impl StackWord {
    pub fn unknown(value: usize) -> Self {
        Self { value, is_reference: false }
    }
}

/// How a frame has been left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Exit {
    /// Before it was whole.
    #[default]
    Early,
    Call,
    Helper,
    SlowPath,
    /// For a [function of C](crate::ir::Callee::C).
    C,
}

/// The state of a frame at one return address.
#[derive(Clone, Copy, Debug, Default)]
pub struct Safepoint {
    exit: Exit,
    /// The words of the outgoing area that the call uses, or all if that is the highest number.
    outgoing: u8,
    /// The integer registers that hold a value, and those of them that hold a reference.
    live: u16,
    references: u16,
    /// That of the instruction, in the [order](crate::ir::lower::Order::position) of the function.
    position: u32,
}

impl Safepoint {
    pub(super) fn new(position: u32, live: RegSet, references: RegSet) -> Self {
        Self { position, live: live.integers(), references: references.integers(), ..Self::default() }
    }

    /// Where the arguments are in their registers, and nothing is in the frame.
    pub(super) fn in_prologue(arguments: RegSet) -> Self {
        Self::new(u32::MAX, arguments, RegSet::EMPTY)
    }

    /// If this is at a direct call of C, the word in which a callback leaves its failure. It starts as zero.
    pub fn failure_slot(self, exit_frame: usize) -> Option<usize> {
        (self.exit == Exit::C).then(|| failure_slot(exit_frame))
    }

    pub(super) fn leaving(self, exit: Exit, outgoing: u32) -> Self {
        Self { exit, outgoing: u8::try_from(outgoing as usize / WORD).unwrap_or(u8::MAX), ..self }
    }
}

/// A part of the frame, and the positions at which it holds a value.
struct Home {
    offset: i32,
    words: u32,
    is_reference: bool,
    life: Range<u32>,
}

pub struct FrameMap {
    has_kept_context: bool,
    saved: RegSet,
    /// The distance from the frame pointer down to the lowest home, and to the stack pointer if that is fixed.
    depth: u32,
    size: Option<u32>,
    /// The padding after its stack arguments, as offsets from the frame pointer. After a tail call, only the callee knows it.
    padding: Range<u32>,
    homes: Box<[Home]>,
}

impl FrameMap {
    /// `None` if the function has a filter, which uses the frame while that is stopped at another place.
    pub(super) fn new(
        function: &Function,
        references: &References,
        allocation: &Allocation,
        layout: &Layout,
    ) -> Option<Self> {
        if function.handlers.iter().any(|handler| handler.kind == HandlerKind::Filter) {
            return None;
        }
        let spills = allocation.spilled_words.iter().filter(|(_, life)| !life.is_empty()).cloned();
        let spills = spills.map(|(value, life)| Home {
            offset: layout.spill(allocation.spill_slot(value)),
            words: 1,
            is_reference: references.has(value),
            life,
        });
        let slots = (0..function.slots.len()).map(FrameSlotId::new).filter_map(|slot| {
            let words = function.slots[slot.index()].size / WORD as u32;
            let life = layout.slot_life(slot).filter(|_| words != 0)?;
            Some(Home { offset: layout.slot(slot), words, is_reference: references.has_slot(slot), life })
        });
        let arguments = CONVENTION.stack_used(function.signature.params.iter().copied());
        Some(Self {
            padding: LINK_SIZE as u32 + arguments..LINK_SIZE as u32 + u32::from(layout.incoming),
            has_kept_context: layout.kept_context.is_some(),
            saved: layout.saved,
            depth: layout.depth(),
            size: (layout.has_frame && layout.stack_pointer.is_none()).then_some(layout.size),
            homes: spills.chain(slots).collect(),
        })
    }
}

/// Reads one stack upwards, and leaves out what the maps of its frames say is dead.
pub struct StackScan<'a> {
    /// What has not been read.
    rest: Range<usize>,
    /// The values that the registers have in the next frame. Zero for those that have been read along with the stack.
    registers: [usize; Reg::COUNT],
    show: &'a mut dyn FnMut(StackWord),
}

impl<'a> StackScan<'a> {
    /// # Safety
    /// `stack` is aligned and readable for as long as the result, and each frame that it is given is live in there.
    pub unsafe fn new(stack: Range<usize>, show: &'a mut dyn FnMut(StackWord)) -> Self {
        Self { rest: stack, registers: [0; Reg::COUNT], show }
    }

    fn read(&self, address: usize) -> usize {
        assert!(self.rest.contains(&address));
        // SAFETY: it is in the stack.
        unsafe { (address as *const usize).read_volatile() }
    }

    fn read_up_to(&mut self, end: usize) {
        while self.rest.start < end.min(self.rest.end) {
            let word = StackWord::unknown(self.read(self.rest.start));
            (self.show)(word);
            self.rest.start += WORD;
        }
    }

    /// Starts on the frames of an activation. From `empty_from` up to its exit, Rust's frames hold no reference of their own.
    pub fn enter(&mut self, exit_frame: usize, innermost: Safepoint, empty_from: Option<usize>) {
        self.registers.fill(0);
        let empty_from = match (innermost.exit, empty_from) {
            (Exit::C, _) => exit_frame - CONVENTION.callee_saved.size() * WORD,
            (Exit::Helper | Exit::SlowPath, Some(address)) => address,
            _ => return,
        };
        self.read_up_to(empty_from);
        for (reg, address) in saved_registers(exit_frame, innermost.exit == Exit::SlowPath) {
            self.registers[reg.index()] = self.read(address);
        }
        self.rest.start = exit_frame;
    }

    /// Reads the next frame of the activation, and all that lies below it.
    pub fn frame(&mut self, frame: NativeFrame, map: Option<&FrameMap>, at: Safepoint) {
        let Some(map) = map.filter(|_| at.exit != Exit::Early) else {
            std::mem::replace(&mut self.registers, [0; Reg::COUNT])
                .into_iter()
                .map(StackWord::unknown)
                .for_each(&mut *self.show);
            return;
        };
        let lowest_home = frame.fp - map.depth as usize;
        let outgoing_end = map.size.map(|size| frame.fp - size as usize + usize::from(at.outgoing) * WORD);
        self.read_up_to(
            outgoing_end.filter(|_| at.outgoing != u8::MAX).unwrap_or(lowest_home).min(lowest_home),
        );
        for home in map.homes.iter().filter(|home| home.life.contains(&at.position)) {
            let start = frame.fp.wrapping_add_signed(home.offset as isize);
            for index in 0..home.words as usize {
                let value = self.read(start + index * WORD);
                (self.show)(StackWord { value, is_reference: home.is_reference });
            }
        }
        for reg in RegSet::of_integers(at.live) {
            let is_reference = RegSet::of_integers(at.references).has(reg);
            (self.show)(StackWord { value: self.registers[reg.index()], is_reference });
        }
        let mut pushed = frame.fp;
        if map.has_kept_context {
            pushed = frame.fp.wrapping_add_signed(KEPT_CONTEXT as isize);
            let value = self.read(pushed);
            (self.show)(StackWord { value, is_reference: true });
        }
        for reg in map.saved {
            pushed -= WORD;
            self.registers[reg.index()] = self.read(pushed);
        }
        self.rest.start = frame.fp;
        self.read_up_to(frame.fp + map.padding.start as usize);
        self.rest.start = frame.fp + map.padding.end as usize;
    }

    pub fn finish(mut self) {
        self.read_up_to(usize::MAX);
    }
}
