//! The code of the [trampolines](crate::arch::trampolines).

use std::io;
use std::ops::Range;

use super::asm::{Addr, Asm, Cc, Label, forms};
use super::registers::{AX, BX, CX, DX, FIRST_ARGUMENT, FLOATS, FP, SP, STACK_ALIGNMENT, VOLATILE};
use super::{CONVENTION, LONG_MODE};
use crate::abi::{Cell, Entry, HelperFn, Helpers, WORD, entry, object, table, thread, tier};
use crate::arch::frame::LINK_SIZE;
use crate::arch::trampolines::{ROUTINES, Routine, Trampolines};
use crate::arch::x86::mode::{self, HIDDEN, THREAD};
use crate::ir::Ty;
use crate::ir::regalloc::{Reg, RegSet};

const CELL: i32 = size_of::<Cell>() as i32;

impl Trampolines {
    /// `install` copies code to executable memory, and returns its address.
    pub fn new(helpers: &Helpers, mut install: impl FnMut(&[u8]) -> io::Result<usize>) -> io::Result<Self> {
        let mut asm = Asm::with_capacity(4096);
        let resume = asm.new_label();
        let mut writer = Writer { asm, resume };
        let fill_slot = writer.slow_path(helpers.fill_slot, true);
        let routines: [Label; ROUTINES] = [
            writer.look_up(fill_slot),
            fill_slot,
            writer.slow_path(helpers.init_class, false),
            writer.slow_path(helpers.resolve_dispatch, true),
            writer.slow_path(helpers.is_subtype, true),
            writer.slow_path(helpers.allocate, true),
            writer.slow_path(helpers.poll, false),
            writer.slow_path(helpers.trap, false),
            writer.slow_path(helpers.fail_cast, true),
            writer.call_helper(),
            writer.call_c(helpers.return_from_c),
        ];
        writer.resume();
        let (lazy_compile, unbox) = (writer.lazy_compile(helpers.prepare), writer.unbox());
        let (enter, escape) = writer.enter();

        let (code, links) = writer.asm.finish();
        let start = install(&code)?;
        let address = |label| start + links.offset(label) as usize;
        let routines = routines.map(address);
        Ok(Self {
            lazy_compile: address(lazy_compile),
            unbox: address(unbox),
            escape: address(escape),
            enter: address(enter),
            routines,
            table: if LONG_MODE { 0 } else { install(routines.map(usize::to_ne_bytes).as_flattened())? },
        })
    }

    pub(super) fn call(&self, asm: &mut Asm, routine: Routine) {
        let cell = if LONG_MODE {
            asm.literal(self.routines[routine as usize] as i64)
        } else {
            Addr::absolute((self.table + routine as usize * WORD) as i32)
        };
        asm.call(cell);
    }
}

/// Code that calls `entry` for a caller that passes no hidden argument.
pub fn context_binding_stub(entry: &Entry) -> Vec<u8> {
    let mut asm = Asm::with_capacity(16);
    asm.constant(Ty::WORD, HIDDEN, std::ptr::from_ref(entry) as i64);
    asm.jump_through(Addr::at(HIDDEN, entry::CODE));
    asm.finish().0
}

/// How a trampoline saves a register. Only long mode has vectors.
fn saved_as(reg: Reg) -> Ty {
    match FLOATS.has(reg) {
        true if LONG_MODE => Ty::V128,
        true => Ty::F64,
        false => Ty::WORD,
    }
}

/// Each register that a helper may overwrite, and the offsets of its copy. Two cells come before them.
fn volatile_places() -> impl Iterator<Item = (Reg, Range<usize>)> {
    VOLATILE.scan(2 * CELL as usize, |next, reg| {
        let start = std::mem::replace(next, *next + saved_as(reg).size() as usize);
        Some((reg, start..*next))
    })
}

fn volatile_area() -> usize {
    volatile_places().last().map_or(0, |(_, place)| place.end)
}

/// Where a helper's trampoline, or a slow path's, has a copy of each integer register that is not overwritten.
pub fn saved_registers(exit_frame: usize, is_slow_path: bool) -> impl Iterator<Item = (Reg, usize)> {
    let pushed = mode::CALLEE_SAVED.zip(1..).map(move |(reg, index)| (reg, exit_frame - index * WORD));
    let sp =
        (exit_frame - mode::CALLEE_SAVED.size() * WORD - volatile_area()) & !(STACK_ALIGNMENT as usize - 1);
    let volatile = volatile_places().map(move |(reg, place)| (reg, sp + place.start));
    pushed.chain(volatile.filter(move |(reg, _)| is_slow_path && !reg.is_float()))
}

/// Whether C takes arguments of these types just where managed code does, and all in registers.
pub fn passes_to_c(arguments: impl Iterator<Item = Ty>) -> bool {
    LONG_MODE && CONVENTION.stack_size(arguments) == 0
}

/// From the frame pointer of a call of C to the word that a callback sets if it fails.
fn failure_offset() -> i32 {
    -(((mode::CALLEE_SAVED.size() + 1) * WORD) as i32)
}

pub fn failure_slot(exit_frame: usize) -> usize {
    exit_frame.wrapping_add_signed(failure_offset() as isize)
}

fn in_thread(offset: i32) -> Addr {
    Addr::at(THREAD, offset)
}

struct Writer {
    asm: Asm,
    resume: Label,
}

impl Writer {
    fn start(&mut self) -> Label {
        self.asm.pad(16, 15);
        self.asm.here()
    }

    fn leave_managed_code(&mut self) -> Label {
        let start = self.start();
        self.asm.link();
        self.asm.mov(Ty::WORD, in_thread(thread::EXIT_FRAME), FP);
        start
    }

    /// The same, with a copy of the callee-saved registers for the collector.
    fn leave_and_show_registers(&mut self) -> Label {
        let start = self.leave_managed_code();
        for reg in mode::CALLEE_SAVED {
            self.asm.push_word(reg);
        }
        start
    }

    /// Calls the helper in `AX`, and goes on only if it says so.
    fn call_and_obey(&mut self, cells: Addr) {
        mode::call_helper(&mut self.asm, cells);
        self.asm.compare(Ty::I32, AX, 0);
        self.asm.jump_if(Cc::NotEqual, self.resume);
    }

    fn resume(&mut self) {
        self.asm.bind(self.resume);
        self.asm.mov(Ty::WORD, FP, in_thread(thread::RESUME_FP));
        self.asm.mov(Ty::WORD, SP, in_thread(thread::RESUME_SP));
        self.asm.jump_through(in_thread(thread::RESUME_PC));
    }

    /// Calls a helper, with the registers that it may overwrite saved above two cells at the stack pointer.
    /// The helper's own frames keep the callee-saved ones where the collector finds them.
    fn call_preserving(&mut self, helper: HelperFn, fill_cells: impl FnOnce(&mut Asm), result: Option<Addr>) {
        let places = || volatile_places().map(|(reg, place)| (reg, Addr::at(SP, place.start as i32)));
        self.asm.reserve(volatile_area() as u32);
        self.asm.alu(forms::AND, Ty::WORD, SP, -(STACK_ALIGNMENT as i32));
        for (reg, place) in places() {
            self.asm.mov(saved_as(reg), place, reg);
        }
        fill_cells(&mut self.asm);
        self.asm.constant(Ty::WORD, AX, helper as usize as i64);
        self.call_and_obey(Addr::at(SP, 0));
        if let Some(result) = result {
            self.asm.mov(Ty::WORD, result, Addr::at(SP, 0));
        }
        for (reg, place) in places() {
            self.asm.mov(saved_as(reg), reg, place);
        }
    }

    /// A routine has two arguments and a result, or one argument and none. Either way it pops one word.
    fn slow_path(&mut self, helper: HelperFn, has_result: bool) -> Label {
        let start = self.leave_and_show_registers();
        let argument = |index: i32| Addr::at(FP, LINK_SIZE + index * WORD as i32);
        let fill_cells = |asm: &mut Asm| {
            for index in 0..=i32::from(has_result) {
                asm.mov(Ty::WORD, Addr::at(SP, index * CELL), argument(index));
            }
        };
        self.call_preserving(helper, fill_cells, has_result.then(|| argument(1)));
        self.asm.unlink();
        self.asm.ret(WORD as u16);
        start
    }

    fn look_up(&mut self, fill_slot: Label) -> Label {
        const SAVED: [Reg; 2] = [AX, BX];
        let (start, miss, asm) = (self.start(), self.asm.new_label(), &mut self.asm);
        let argument = |index: usize| Addr::at(SP, ((SAVED.len() + 1 + index) * WORD) as i32);
        let restore = |asm: &mut Asm| {
            for reg in SAVED.into_iter().rev() {
                asm.pop_word(reg);
            }
        };
        for reg in SAVED {
            asm.push_word(reg);
        }
        asm.mov(Ty::WORD, AX, argument(0));
        asm.mov(Ty::WORD, BX, argument(1));
        asm.mov(Ty::WORD, AX, Addr::at(AX, 0));
        asm.compare(Ty::WORD, BX, Addr::at(AX, table::LENGTH));
        asm.jump_if(Cc::AboveOrEqual, miss);
        asm.mov(Ty::WORD, AX, Addr::at(AX, table::slot_offset(0)).indexed(BX, WORD as u8));
        asm.compare(Ty::WORD, AX, 0);
        asm.jump_if(Cc::Equal, miss);
        asm.mov(Ty::WORD, argument(1), AX);
        restore(asm);
        asm.ret(WORD as u16);
        asm.bind(miss);
        restore(asm);
        asm.jump(fill_slot);
        start
    }

    fn call_helper(&mut self) -> Label {
        let start = self.leave_and_show_registers();
        let depth = LINK_SIZE as u32 + (mode::CALLEE_SAVED.size() * WORD) as u32;
        self.asm.reserve(depth.next_multiple_of(STACK_ALIGNMENT) - depth);
        self.call_and_obey(Addr::at(FP, LINK_SIZE));
        self.asm.unlink();
        self.asm.ret(0);
        start
    }

    /// The registers that hold no argument are `AX` and `r11`, and those that hold no result include `CX` and `DX`.
    fn call_c(&mut self, return_from_c: HelperFn) -> Label {
        const FREE: Reg = Reg::integer(11);
        const RESULTS: [(Ty, Reg); 2] = [(Ty::WORD, AX), (Ty::F64, Reg::float(0))];
        let start = self.leave_and_show_registers();
        let asm = &mut self.asm;
        if !LONG_MODE {
            asm.unreachable();
            return start;
        }
        let [new_error, check, attend, leave] = [(); 4].map(|()| asm.new_label());
        // The failure, and a word that aligns the stack.
        asm.push_word(0);
        asm.push_word(0);
        asm.mov(Ty::WORD, AX, in_thread(thread::MANAGED_ERROR));
        asm.mov(Ty::WORD, FREE, in_thread(thread::REAL_ERROR));
        asm.mov(Ty::I32, AX, Addr::at(AX, 0));
        asm.mov(Ty::I32, Addr::at(FREE, 0), AX);
        asm.mov(Ty::WORD, in_thread(thread::STACK_POINTER), SP);
        asm.mov(Ty::I32, in_thread(thread::STATUS), thread::AWAY as i32);
        // A variadic function needs an upper bound on the number of float registers.
        asm.constant(Ty::I32, AX, mode::FLOAT_ARGUMENTS.into());
        asm.call(HIDDEN);
        asm.mov(Ty::I32, in_thread(thread::STATUS), thread::RUNNING as i32);
        asm.mov(Ty::WORD, CX, in_thread(thread::REAL_ERROR));
        asm.mov(Ty::WORD, DX, in_thread(thread::MANAGED_ERROR));
        asm.mov(Ty::I32, CX, Addr::at(CX, 0));
        // A store at every call would make each wait for the last.
        asm.compare(Ty::I32, CX, Addr::at(DX, 0));
        asm.jump_if(Cc::NotEqual, new_error);
        asm.bind(check);
        asm.compare(Ty::WORD, in_thread(thread::STACK_LIMIT), thread::POLL_REQUESTED as i32);
        asm.jump_if(Cc::Equal, attend);
        asm.compare(Ty::WORD, Addr::at(FP, failure_offset()), 0);
        asm.jump_if(Cc::NotEqual, attend);
        asm.bind(leave);
        asm.unlink();
        asm.ret(0);

        asm.bind(new_error);
        asm.mov(Ty::I32, Addr::at(DX, 0), CX);
        asm.jump(check);

        let kept = || RESULTS.into_iter().zip((2..).map(|cell| Addr::at(SP, cell * CELL)));
        asm.bind(attend);
        asm.reserve(4 * CELL as u32);
        for ((ty, reg), place) in kept() {
            asm.mov(ty, place, reg);
        }
        asm.lea(Ty::WORD, AX, Addr::at(FP, failure_offset()));
        asm.mov(Ty::WORD, Addr::at(SP, 0), AX);
        asm.constant(Ty::WORD, AX, return_from_c as usize as i64);
        self.call_and_obey(Addr::at(SP, 0));
        for ((ty, reg), place) in kept() {
            self.asm.mov(ty, reg, place);
        }
        self.asm.jump(leave);
        start
    }

    /// A method's own entry has no target. While it has calls left in its tier, this only counts them.
    fn lazy_compile(&mut self, prepare: HelperFn) -> Label {
        let (start, ask, asm) = (self.start(), self.asm.new_label(), &mut self.asm);
        let calls_left = Addr::at(HIDDEN, tier::CALLS_LEFT);
        asm.compare(Ty::WORD, Addr::at(HIDDEN, entry::TARGET), 0);
        asm.jump_if(Cc::NotEqual, ask);
        asm.compare(Ty::I32, calls_left, 0);
        asm.jump_if(Cc::LessOrEqual, ask);
        asm.alu(forms::SUB, Ty::I32, calls_left, 1);
        asm.mov(Ty::WORD, HIDDEN, Addr::at(HIDDEN, tier::DETOUR));
        asm.jump_through(Addr::at(HIDDEN, entry::CODE));

        asm.bind(ask);
        self.leave_managed_code();
        let fill_cells = |asm: &mut Asm| {
            asm.mov(Ty::WORD, Addr::at(SP, 0), HIDDEN);
            asm.mov(Ty::WORD, Addr::at(SP, CELL), FIRST_ARGUMENT);
        };
        self.call_preserving(prepare, fill_cells, None);
        self.asm.mov(Ty::WORD, HIDDEN, Addr::at(SP, 0));
        self.asm.unlink();
        self.asm.jump_through(Addr::at(HIDDEN, entry::CODE));
        start
    }

    fn unbox(&mut self) -> Label {
        let start = self.start();
        self.asm.alu(forms::ADD, Ty::WORD, FIRST_ARGUMENT, object::FIELDS);
        self.asm.mov(Ty::WORD, HIDDEN, Addr::at(HIDDEN, entry::TARGET));
        self.asm.jump_through(Addr::at(HIDDEN, entry::CODE));
        start
    }

    /// The way in, and the way back for an exception.
    fn enter(&mut self) -> (Label, Label) {
        const PRESERVED: RegSet = mode::CALLEE_SAVED.union(RegSet::of(&[THREAD]));
        const NESTED: [i32; 2] = [thread::BOUNDARY, thread::EXIT_FRAME];
        let (start, asm) = (self.start(), &mut self.asm);
        asm.link();
        for reg in PRESERVED {
            asm.push_word(reg);
        }
        mode::receive_c_arguments(asm);
        for offset in NESTED {
            asm.push_word(in_thread(offset));
        }
        let depth = LINK_SIZE as u32 + ((PRESERVED.size() + NESTED.len()) * WORD) as u32;
        let room = (depth + WORD as u32).next_multiple_of(STACK_ALIGNMENT) - depth;
        asm.reserve(room);
        // The collector reads the padding, where an earlier call may have left a reference.
        asm.mov(Ty::WORD, Addr::at(SP, 0), BX);
        asm.mov(Ty::WORD, in_thread(thread::BOUNDARY), SP);
        asm.call(BX);
        asm.constant(Ty::I32, DX, 1);

        let leave = asm.here();
        asm.alu(forms::ADD, Ty::WORD, SP, room as i32);
        for offset in NESTED.into_iter().rev() {
            asm.pop_word(BX);
            asm.mov(Ty::WORD, in_thread(offset), BX);
        }
        for reg in PRESERVED.rev() {
            asm.pop_word(reg);
        }
        asm.pop_word(FP);
        asm.ret(0);

        let escape = asm.here();
        asm.constant(Ty::I32, DX, 0);
        asm.jump(leave);
        (start, escape)
    }
}
