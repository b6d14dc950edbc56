//! All that moves the stack pointer: prologues, epilogues, calls, handlers and stack allocation.

use super::Emitter;
use crate::abi::{Cell, Trap, WORD, entry};
use crate::arch::frame::{KEPT_CONTEXT, LINK_SIZE};
use crate::arch::frame_map::{Exit, Safepoint};
use crate::arch::layout::SMALL_FRAME;
use crate::arch::trampolines::Routine;
use crate::arch::x86::LONG_MODE;
use crate::arch::x86::asm::{Addr, Arg, CALL_NEAR, Cc, forms};
use crate::arch::x86::mode::{HIDDEN, INTEGER_ARGUMENTS};
use crate::arch::x86::registers::{AX, FIRST_ARGUMENT, FP, SCRATCH, SP, SPARE, STACK_ALIGNMENT};
use crate::arch::x86::select::popped_by;
use crate::ir::regalloc::{RegSet, Role};
use crate::ir::{Call, Callee, HandlerKind, KeptContext, Ty, Value};

/// Where a managed call goes, once its callee is in the hidden register.
fn destination(callee: Callee) -> Arg {
    if let Callee::Entry(_) = callee { Addr::at(HIDDEN, entry::CODE).into() } else { HIDDEN.into() }
}

impl Emitter<'_> {
    pub(super) fn prologue(&mut self) {
        let layout = self.layout;
        let kept = layout.kept_context.map(|kept| match kept {
            KeptContext::Hidden => HIDDEN,
            KeptContext::FirstParam => FIRST_ARGUMENT,
        });
        if !layout.has_frame {
            if let Some(kept) = kept {
                // This is in the red zone, just where a slow path's frame will want it.
                self.asm.mov(Ty::WORD, Addr::at(SP, KEPT_CONTEXT - WORD as i32), kept);
            }
            return;
        }
        self.asm.link();
        for reg in kept.into_iter().chain(layout.saved) {
            self.asm.push_word(reg);
        }
        let rest = layout.size - layout.pushed;
        if layout.size > SMALL_FRAME {
            self.check_large_frame(rest);
        }
        self.asm.reserve(rest);
        self.safepoint = Some(Safepoint::in_prologue(RegSet::of(INTEGER_ARGUMENTS) | HIDDEN));
        if layout.checks_stack && layout.size <= SMALL_FRAME {
            self.poll(SP);
        }
        self.record_stack_pointer();
    }

    /// Checks before the stack pointer moves, since it could move off the stack.
    fn check_large_frame(&mut self, size: u32) {
        self.asm.push_word(AX);
        self.asm.mov(Ty::WORD, AX, SP);
        self.asm.alu(forms::SUB, Ty::WORD, AX, size as i32);
        self.trap_if(Cc::Below, Trap::StackOverflow);
        self.poll(AX);
        self.asm.pop_word(AX);
    }

    fn record_stack_pointer(&mut self) {
        if let Some(offset) = self.layout.stack_pointer {
            self.asm.mov(Ty::WORD, Addr::at(FP, offset), SP);
        }
    }

    /// Leaves the stack pointer at the return address.
    fn pop_frame(&mut self) {
        let layout = self.layout;
        if !layout.has_frame {
            return;
        }
        let is_at_saved = layout.size == layout.pushed && layout.stack_pointer.is_none();
        if !layout.saved.is_empty() && !is_at_saved {
            self.asm.lea(Ty::WORD, SP, Addr::at(FP, -(layout.pushed as i32)));
        }
        for reg in layout.saved.rev() {
            self.asm.pop_word(reg);
        }
        if layout.kept_context.is_none() && (is_at_saved || !layout.saved.is_empty()) {
            self.asm.pop_word(FP);
        } else {
            self.asm.unlink();
        }
    }

    pub(super) fn epilogue(&mut self) {
        self.pop_frame();
        self.asm.ret(self.layout.incoming);
    }

    pub(super) fn call(&mut self, call: &Call) {
        if let Callee::C(_) = call.callee {
            self.trampolines.call(&mut self.asm, Routine::CallC);
            return self.record_site(Exit::C, 0);
        }
        let Callee::Helper(helper) = call.callee else {
            match call.callee {
                Callee::Itself => self.asm.call_label(self.start),
                Callee::Fixed(code) => self.call_fixed(code.address()),
                callee => self.asm.call(destination(callee)),
            }
            let popped = popped_by(self.function, call);
            self.record_site(Exit::Call, popped);
            return self.asm.reserve(popped);
        };
        // The collector reads whole cells, and the half that an argument leaves could hold a stale reference.
        for (&arg, cell) in call.args.iter().zip((0..).step_by(size_of::<Cell>())) {
            if !LONG_MODE && self.ty(arg).size() == 4 {
                self.asm.mov(Ty::I32, Addr::at(SP, cell + 4), 0);
            }
        }
        self.asm.constant(Ty::WORD, AX, helper.address() as i64);
        self.trampolines.call(&mut self.asm, Routine::CallHelper);
        self.record_site(Exit::Helper, (call.args.len().max(1) * size_of::<Cell>()) as u32);
        if let Some(result) = self.operands.iter().find(|operand| operand.role == Role::Def) {
            self.asm.mov(self.ty(result.value), self.result(), Addr::at(SP, 0));
        }
    }

    /// A call through memory, which [`Compiled::link`](crate::arch::Compiled::link) makes direct if it can reach.
    fn call_fixed(&mut self, address: usize) {
        let cell = if LONG_MODE { self.asm.literal(address as i64) } else { Addr::absolute(0) };
        self.asm.call(cell);
        self.fixed_calls.push((self.asm.here(), address));
    }

    /// The stack arguments move up until they end where this function's do, with the return address below.
    pub(super) fn tail_call(&mut self, call: &Call) {
        let (layout, size) = (self.layout, popped_by(self.function, call) as i32);
        if size == 0 && layout.incoming == 0 {
            self.pop_frame();
            return self.asm.jump_through(destination(call.callee));
        }
        if layout.stack_pointer.is_some() {
            let before_allocations = Addr::at(FP, -(layout.size as i32));
            self.raise_arguments(before_allocations, size);
            self.asm.lea(Ty::WORD, SP, before_allocations);
        }
        for (reg, index) in layout.saved.rev().zip(0..) {
            self.asm.mov(Ty::WORD, reg, Addr::at(FP, index * WORD as i32 - layout.pushed as i32));
        }
        self.asm.mov(Ty::WORD, SPARE, Addr::at(FP, WORD as i32));
        self.asm.mov(Ty::WORD, FP, Addr::at(FP, 0));
        let start = Addr::at(SP, layout.size as i32 + LINK_SIZE + i32::from(layout.incoming) - size);
        self.raise_arguments(start, size);
        self.asm.lea(Ty::WORD, SP, start.plus(-(WORD as i32)));
        self.asm.mov(Ty::WORD, Addr::at(SP, 0), SPARE);
        self.asm.jump_through(destination(call.callee));
    }

    /// Copies the outgoing arguments to a higher address.
    fn raise_arguments(&mut self, to: Addr, size: i32) {
        for offset in (0..size).step_by(STACK_ALIGNMENT as usize).rev() {
            self.asm.op(forms::LOAD_VECTOR, Ty::F64, SCRATCH, Addr::at(SP, offset));
            self.asm.op(forms::STORE_VECTOR, Ty::F64, SCRATCH, to.plus(offset));
        }
    }

    /// What a filter takes from the stack that it runs on, below its return address.
    fn filter_frame(&self) -> u32 {
        self.layout.outgoing + STACK_ALIGNMENT - WORD as u32
    }

    pub(super) fn enter_handler(&mut self, kind: HandlerKind) {
        match (kind, self.layout.stack_pointer) {
            (HandlerKind::Filter, _) => self.asm.reserve(self.filter_frame()),
            (HandlerKind::Landing, Some(offset)) => self.asm.mov(Ty::WORD, SP, Addr::at(FP, offset)),
            (HandlerKind::Landing, None) => {
                self.asm.lea(Ty::WORD, SP, Addr::at(FP, -(self.layout.size as i32)))
            }
        }
    }

    pub(super) fn leave_filter(&mut self) {
        self.asm.alu(forms::ADD, Ty::WORD, SP, self.filter_frame() as i32);
        self.asm.ret(0);
    }

    /// The new memory goes between the outgoing area and what was allocated before.
    pub(super) fn stack_alloc(&mut self, size: Value) {
        let (lowest, size) = (self.result(), self.arg(size));
        let memory = Addr::at(SP, self.layout.outgoing as i32);
        self.asm.mov(Ty::WORD, lowest, SP);
        self.asm.alu(forms::SUB, Ty::WORD, lowest, size);
        self.trap_if(Cc::Below, Trap::StackOverflow);
        self.asm.alu(forms::AND, Ty::WORD, lowest, -(STACK_ALIGNMENT as i32));
        self.poll(lowest);
        self.asm.constant(Ty::F64, SCRATCH, 0);
        let test = self.asm.new_label();
        self.asm.jump(test);
        let again = self.asm.here();
        self.asm.reserve(STACK_ALIGNMENT);
        self.asm.op(forms::STORE_VECTOR, Ty::F64, SCRATCH, memory);
        self.asm.bind(test);
        self.asm.compare(Ty::WORD, SP, lowest);
        self.asm.jump_if(Cc::Above, again);
        self.record_stack_pointer();
        self.asm.lea(Ty::WORD, lowest, memory);
    }
}

/// Makes the call that `code` ends in a direct one, if it can reach `distance` bytes beyond its return address.
pub fn link_call(code: &mut [u8], distance: isize) {
    /// A prefix that does nothing to a direct call, and makes it as long as the indirect one.
    const FILLER: u8 = 0x67;
    if let (Ok(distance), Some(call)) = (i32::try_from(distance), code.last_chunk_mut()) {
        let [a, b, c, d] = distance.to_le_bytes();
        *call = [FILLER, CALL_NEAR, a, b, c, d];
    }
}
