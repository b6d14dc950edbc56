//! The operations that have a fast path inline and a slow path into the runtime.
//!
//! A slow path is out of line and preserves every register, so the fast path pays nothing for it.

use super::Emitter;
use crate::abi::{Trap, dispatch, object, table, thread, vtable};
use crate::arch::frame_map::Exit;
use crate::arch::trampolines::Routine;
use crate::arch::x86::asm::{Addr, Arg, Cc, Label, forms};
use crate::arch::x86::mode::THREAD;
use crate::arch::x86::select::immediate;
use crate::ir::regalloc::Reg;
use crate::ir::{Lookup, LookupForm, Ty, Value};

/// An argument of a slow path.
#[derive(Clone, Copy)]
enum Word {
    Operand(Value),
    Plain(Arg),
}

impl Emitter<'_> {
    /// Calls a routine from a frame that can be walked, which a leaf has to build first.
    fn call_routine(&mut self, routine: Routine, args: &[Word]) {
        let layout = self.layout;
        if !layout.has_frame {
            self.asm.link();
            self.asm.reserve(layout.pushed);
            self.is_linked = true;
        }
        for &arg in args.iter().rev() {
            let arg = match arg {
                Word::Operand(value) => self.arg(value),
                Word::Plain(arg) => arg,
            };
            self.asm.push_word(arg);
        }
        self.trampolines.call(&mut self.asm, routine);
        self.record_site(Exit::SlowPath, 0);
        self.is_linked = layout.has_frame;
    }

    /// Calls a routine, and takes its result if it has two arguments.
    fn call_and_go_on(&mut self, routine: Routine, args: &[Word]) {
        self.call_routine(routine, args);
        if args.len() == 2 {
            self.asm.pop_word(self.result());
        }
        if !self.layout.has_frame {
            self.asm.unlink();
        }
    }

    fn call_and_rejoin(&mut self, routine: Routine, args: &[Word], back: Label) {
        self.call_and_go_on(routine, args);
        self.asm.jump(back);
    }

    /// The labels of a slow path, and of the place to which it returns. The caller binds the second.
    fn slow_path<const N: usize>(&mut self, routine: Routine, args: [Word; N]) -> (Label, Label) {
        let back = self.asm.new_label();
        (self.defer(move |this| this.call_and_rejoin(routine, &args, back)), back)
    }

    /// The code that raises a trap at the current site.
    pub(super) fn trap(&mut self, trap: Trap) -> Label {
        if let Some(&label) = self.traps.get(&(self.site, trap)) {
            return label;
        }
        let label =
            self.defer(move |this| this.call_routine(Routine::Trap, &[Word::Plain((trap as i32).into())]));
        self.traps.insert((self.site, trap), label);
        label
    }

    pub(super) fn failed_cast(&mut self, class: Value, target: Value) -> Label {
        self.defer(move |this| this.call_routine(Routine::FailCast, &[class, target].map(Word::Operand)))
    }

    pub fn trap_if(&mut self, cc: Cc, trap: Trap) {
        let label = self.trap(trap);
        self.asm.jump_if(cc, label);
    }

    /// A safepoint, and a check that the stack reaches down to `lowest`.
    pub(super) fn poll(&mut self, lowest: Reg) {
        let (slow, back) = self.slow_path(Routine::Poll, [Word::Plain(lowest.into())]);
        self.asm.compare(Ty::WORD, lowest, Addr::at(THREAD, thread::STACK_LIMIT));
        self.asm.jump_if(Cc::BelowOrEqual, slow);
        self.asm.bind(back);
    }

    pub(super) fn lookup(&mut self, Lookup { context, slot, form, .. }: Lookup) {
        let (to, context) = (self.result(), self.reg(context));
        let args = [Word::Plain(context.into()), Word::Plain((slot as i32).into())];
        if form == LookupForm::Compact {
            return self.call_and_go_on(Routine::LookUp, &args);
        }
        let (slow, back) = self.slow_path(Routine::FillSlot, args);
        self.lookups.push((slot, self.asm.here(), slow));
        self.asm.mov(Ty::WORD, to, Addr::at(context, 0));
        if form == LookupForm::Checked {
            self.asm.compare(Ty::WORD, Addr::at(to, table::LENGTH), slot as i32);
            self.asm.jump_if(Cc::BelowOrEqual, slow);
        }
        self.asm.mov(Ty::WORD, to, Addr::at(to, table::slot_offset(slot)));
        self.asm.compare(Ty::WORD, to, 0);
        self.asm.jump_if(Cc::Equal, slow);
        self.asm.bind(back);
    }

    pub(super) fn init_class(&mut self, class: Value) {
        let (slow, back) = self.slow_path(Routine::InitClass, [Word::Operand(class)]);
        self.asm.unary_with(forms::COMPARE_BYTE, Ty::I32, Addr::at(self.reg(class), vtable::INITIALIZED), 0);
        self.asm.jump_if(Cc::Equal, slow);
        self.asm.bind(back);
    }

    pub(super) fn new_object(&mut self, class: Value, size: u32) {
        let (slow, back) = self.slow_path(Routine::Allocate, [Word::Operand(class), Word::Plain(0.into())]);
        if size as usize > object::INLINE_ALLOCATION_LIMIT {
            self.asm.jump(slow);
        } else {
            self.asm.mov(Ty::WORD, self.result(), Addr::at(THREAD, thread::CURSOR));
            self.asm.lea(Ty::WORD, self.temp(), Addr::at(self.result(), size as i32));
            self.claim(class, slow);
        }
        self.asm.bind(back);
    }

    pub(super) fn new_array(&mut self, class: Value, length: Value, base_size: i32, element_size: u32) {
        const ROUNDING: i32 = object::ALIGNMENT as i32 - 1;
        let (to, end, back) = (self.result(), self.temp(), self.asm.new_label());
        let slow = self.defer(move |this| {
            // The copy is a whole word.
            this.copy_to(end, length);
            this.call_and_rejoin(Routine::Allocate, &[Word::Operand(class), Word::Plain(end.into())], back);
        });
        let longest = (object::INLINE_ALLOCATION_LIMIT as u32 - base_size as u32) / element_size.max(1);
        let known = immediate(self.function, length);
        if known.is_some_and(|length| length as u32 > longest) {
            self.asm.jump(slow);
            return self.asm.bind(back);
        }
        self.asm.mov(Ty::WORD, to, Addr::at(THREAD, thread::CURSOR));
        if let Some(length) = known {
            let size = (base_size + length * element_size as i32 + ROUNDING) & !ROUNDING;
            self.asm.lea(Ty::WORD, end, Addr::at(to, size));
        } else {
            self.copy_to(end, length);
            self.asm.compare(Ty::I32, end, longest as i32);
            self.asm.jump_if(Cc::Above, slow);
            self.asm.multiply(Ty::I32, end, end, element_size as i32);
            self.asm.lea(Ty::WORD, end, Addr::at(to, base_size + ROUNDING).indexed(end, 1));
            self.asm.alu(forms::AND, Ty::WORD, end, !ROUNDING);
        }
        self.claim(class, slow);
        self.initialize(Addr::at(to, object::LENGTH), length);
        self.asm.bind(back);
    }

    /// Makes an object of the memory from the result up to the temporary, if that is within the run.
    fn claim(&mut self, class: Value, slow: Label) {
        self.asm.compare(Ty::WORD, self.temp(), Addr::at(THREAD, thread::RUN_END));
        self.asm.jump_if(Cc::Above, slow);
        self.asm.mov(Ty::WORD, Addr::at(THREAD, thread::CURSOR), self.temp());
        self.initialize(Addr::at(self.result(), object::VTABLE), class);
    }

    fn initialize(&mut self, field: Addr, value: Value) {
        let mut from = self.arg(value);
        if let Arg::Mem(_) = from {
            self.asm.mov(self.ty(value), self.temp(), from);
            from = self.temp().into();
        }
        self.asm.mov(self.ty(value), field, from);
    }

    /// The word less the target is 0 for a yes and 1 for a cached no.
    pub(super) fn is_subtype(&mut self, class: Value, target: Value, offset: Value) {
        let (to, back) = (self.result(), self.asm.new_label());
        let known_offset = immediate(self.function, offset);
        let slow = self.defer(move |this| {
            if known_offset.is_none() {
                this.asm.constant(Ty::I32, to, 0);
                this.asm.compare(Ty::WORD, this.reg(offset), vtable::CAST_CACHE);
                this.asm.jump_if(Cc::Below, back);
            }
            this.call_and_rejoin(Routine::IsSubtype, &[Word::Operand(class), Word::Operand(target)], back);
        });
        let word = match known_offset {
            Some(offset) => Addr::at(self.reg(class), offset),
            None => Addr::at(self.reg(class), 0).indexed(self.reg(offset), 1),
        };
        let target = self.arg(target);
        self.asm.mov(Ty::WORD, to, word);
        self.asm.alu(forms::SUB, Ty::WORD, to, target);
        self.asm.compare(Ty::WORD, to, 1);
        self.asm.jump_if(Cc::Above, slow);
        self.asm.alu(forms::XOR, Ty::I32, to, 1);
        self.asm.bind(back);
    }

    /// The first probe is inline, and the further ones are on the way to the slow path.
    pub(super) fn dispatch(&mut self, class: Value, selector: Value) {
        let (to, table, key) = (self.result(), self.temp(), self.arg(selector));
        let bucket = Addr::at(table, dispatch::BUCKETS).indexed(to, 1);
        let (probe, miss, back) = (self.asm.new_label(), self.asm.new_label(), self.asm.new_label());
        let next = self.defer(move |this| {
            this.asm.compare(Ty::WORD, bucket.plus(dispatch::SELECTOR), 0);
            this.asm.jump_if(Cc::Equal, miss);
            this.asm.alu(forms::ADD, Ty::WORD, to, dispatch::BUCKET_SIZE);
            this.asm.jump(probe);
            this.asm.bind(miss);
            this.call_and_rejoin(Routine::ResolveDispatch, &[Word::Operand(class), Word::Plain(key)], back);
        });
        self.asm.mov(Ty::WORD, table, Addr::at(self.reg(class), vtable::DISPATCH));
        self.asm.mov(Ty::WORD, to, key);
        self.asm.bind(probe);
        self.asm.alu(forms::AND, Ty::WORD, to, Addr::at(table, dispatch::MASK));
        self.asm.compare(Ty::WORD, bucket.plus(dispatch::SELECTOR), key);
        self.asm.jump_if(Cc::NotEqual, next);
        self.asm.mov(Ty::WORD, to, bucket.plus(dispatch::ENTRY));
        self.asm.bind(back);
    }
}
