//! Frames: their sizes, their limits, and what a handler finds in them.

use std::sync::atomic::Ordering::Relaxed;

use super::machine::{MODES, Machine};
use super::{address, function, load_all, samples, store_all};
use crate::abi::Trap;
use crate::arch::compiled::Error;
use crate::arch::{Options, compile};
use crate::ir::testing::{Source, take_log};
use crate::ir::{Address, Alias, BinaryOp, Builder, Callee, Cond, Function, KeptContext, Mem, Op, Site, Ty};

const SLOT: u32 = 256;

fn frame_size(function: Function) -> u32 {
    Machine::new(Options::default()).install(function).compiled.frame_size
}

/// A new slot, filled from where the first parameter points.
fn filled(b: &mut Builder, size: u32) -> Address {
    let to = Address::slot(b.new_slot(size));
    b.effect(Op::Copy { to, from: Address::at(b.param(0), 0), size });
    to
}

fn drain(b: &mut Builder, from: Address) {
    b.effect(Op::Copy { to: Address::at(b.param(0), 0), from, size: SLOT });
}

#[test]
fn a_leaf_with_checks_and_unused_slots_has_no_frame() {
    let getter = function(&[Ty::WORD], |b, params| {
        b.new_slot(SLOT);
        b.check_not_null(params[0]);
        vec![b.load(Mem::I32, Address::at(params[0], 8), Alias::Field)]
    });
    assert_eq!(frame_size(getter), 0);
}

#[test]
fn slots_share_space_unless_their_lives_may_overlap() {
    type Use = fn(&mut Source);
    let copied: Use = |s| {
        let slot = filled(s, SLOT);
        drain(s, slot);
    };
    let passed: Use = |s| {
        let slot = filled(s, SLOT);
        let pointer = s.address_of(slot);
        s.touch(pointer);
    };
    let lent: Use = |s| {
        let slot = s.new_slot(SLOT);
        s.function.slots[slot.index()].transient = true;
        let pointer = s.address_of(Address::slot(slot));
        s.touch(pointer);
        drain(s, Address::slot(slot));
    };
    let carried: Use = |s| {
        let slot = Address::slot(s.new_slot(SLOT));
        drain(s, slot);
        s.effect(Op::Zero { to: slot, size: SLOT });
    };
    for (each, in_loop, places) in [
        (copied, false, 1),
        (copied, true, 1),
        (lent, true, 1),
        (carried, false, 1),
        (carried, true, 3),
        (passed, false, 3),
    ] {
        let mut source = Source::new(&[Ty::WORD]);
        let thrice = |s: &mut Source| (0..3).for_each(|_| each(s));
        if in_loop {
            source.repeat(|s| (Cond::Ne, s.param(0), s.word(0)), |s, _| thrice(s));
        } else {
            thrice(&mut source);
        }
        assert_eq!(frame_size(source.finish(&[])) / SLOT, places);
    }
}

#[test]
fn spills_share_space_when_their_lives_do_not_overlap() {
    let with_bursts = |count| {
        frame_size(function(&[Ty::WORD], |b, params| {
            for _ in 0..count {
                let live = load_all(b, params[0], &[Ty::F64; 30]);
                store_all(b, params[0], &live);
            }
            vec![]
        }))
    };
    assert!(with_bursts(1) > 0);
    assert_eq!(with_bursts(10), with_bursts(1));
}

#[test]
fn a_function_beyond_the_limits_is_an_error() {
    let machine = Machine::new(Options::default());
    let huge = function(&[Ty::WORD], |b, _| {
        let slots = [(); 3].map(|()| filled(b, i32::MAX as u32));
        slots.into_iter().for_each(|slot| drain(b, slot));
        vec![]
    });
    for (function, error) in
        [(huge, Error::FrameTooLarge), (function(&[Ty::I64; 9000], |_, _| vec![]), Error::TooManyParameters)]
    {
        assert_eq!(compile(function, &machine.trampolines, Options::default()).err(), Some(error));
    }
}

#[test]
fn endless_recursion_overflows_in_a_prologue_that_has_kept_its_context() {
    let machine = Machine::new(Options::default());
    let method = machine.install(function(&[], |b, _| {
        (b.function.kept_context, b.site) = (Some(KeptContext::Hidden), Site(9));
        b.call(Callee::Entry(b.hidden()), &[], &[]).to_vec()
    }));
    machine.limit_stack(16 << 10);
    assert_eq!(machine.call(method, &[]), Err(Trap::StackOverflow));
    let context = Some(method.address());
    assert_eq!(machine.events.take()[0].frames[..2], [(Site::PROLOGUE, context), (Site(9), context)]);
}

#[test]
fn a_large_frame_is_checked_before_it_is_taken() {
    let machine = Machine::new(Options::default());
    machine.limit_stack(64 << 10);
    for (size, expected) in [(8 << 10, Ok(vec![5])), (200 << 20, Err(Trap::StackOverflow))] {
        let subject = function(&[Ty::I32], |b, params| {
            let to = Address::slot(b.new_slot(size));
            b.effect(Op::Zero { to, size });
            params.to_vec()
        });
        assert_eq!(machine.run(subject, &[5]), expected);
    }
}

#[test]
fn stack_allocation_is_zeroed_survives_calls_and_exceptions_and_is_checked() {
    for machine in MODES.map(Machine::new) {
        let thrower = machine.install(function(&[Ty::I32; 20], |b, params| {
            b.check(Cond::Eq, params[0], params[19], Trap::Overflow);
            vec![]
        }));
        let mut source = Source::new(&[Ty::WORD]);
        let (block, size) = (source.variable(Mem::WORD), source.param(0));
        let call = |s: &mut Source, last| {
            let (callee, mut args) = (Callee::Entry(s.word(thrower.address())), [s.i32(-1); 20]);
            args[19] = s.i32(last);
            s.call(callee, &args, &[]);
        };
        let body = |s: &mut Source| {
            call(s, 0);
            let memory = s.value(Op::StackAlloc(size), Ty::WORD);
            s.set(block, memory);
            s.touch(memory);
            call(s, -1);
        };
        source.attempt(body, |s| call(s, 0));
        let memory = source.get(block);
        let words = [0, 36].map(|offset| source.load(Mem::I32, Address::at(memory, offset), Alias::Any));
        assert_eq!((machine.run(source.finish(&words), &[40]), take_log()), (Ok(vec![5, 0]), vec![0]));

        machine.limit_stack(64 << 10);
        let allocator = machine
            .install(function(&[Ty::WORD], |b, params| vec![b.value(Op::StackAlloc(params[0]), Ty::WORD)]));
        for (size, fits) in
            [(0, true), (1, true), (1 << 20, false), (usize::MAX / 2, false), (usize::MAX, false)]
        {
            assert_eq!(machine.call(allocator, &[size as u64]).err(), (!fits).then_some(Trap::StackOverflow));
        }
    }
}

#[test]
fn a_caught_exception_leaves_the_registers_of_the_catchers_caller_intact() {
    let types = [Ty::WORD; 16];
    for machine in MODES.map(Machine::new) {
        let thrower = machine.install(function(&[Ty::WORD], |b, params| {
            let loaded = load_all(b, params[0], &types);
            let live: Vec<_> =
                loaded.into_iter().map(|word| b.binary(BinaryOp::Add, word, params[0])).collect();
            b.check(Cond::Ne, live[0], live[1], Trap::Overflow);
            store_all(b, params[0], &live);
            vec![]
        }));
        let mut source = Source::new(&[Ty::WORD]);
        let body = |s: &mut Source| {
            let (callee, cells) = (Callee::Entry(s.word(thrower.address())), s.param(0));
            s.call(callee, &[cells], &[]);
        };
        source.attempt(body, |_| {});
        let catcher = machine.install(source.finish(&[]));
        let caller = function(&[Ty::WORD; 2], |b, params| {
            let (live, callee) = (load_all(b, params[0], &types), Callee::Entry(b.word(catcher.address())));
            b.call(callee, &params[..1], &[]);
            store_all(b, params[1], &live);
            vec![]
        });
        let (before, mut after) = (samples(&types), vec![0u64; types.len()]);
        assert_eq!(machine.run(caller, &[address(before.as_ptr()), address(after.as_mut_ptr())]), Ok(vec![]));
        assert_eq!((after, machine.take_calls().len()), (before, 1));
    }
}

#[test]
fn an_activation_restores_the_boundary_and_the_exit_frame_however_it_ends() {
    let machine = Machine::new(Options::default());
    let method = machine.install(function(&[Ty::WORD], |b, params| {
        b.check_not_null(params[0]);
        vec![]
    }));
    for (argument, expected) in [(1, Ok(vec![])), (0, Err(Trap::NullReference))] {
        let words = [&machine.thread.boundary, &machine.thread.exit_frame];
        words.into_iter().zip([0x10, 0x20]).for_each(|(word, value)| word.store(value, Relaxed));
        assert_eq!(machine.call(method, &[argument]), expected);
        assert_eq!(words.map(|word| word.load(Relaxed)), [0x10, 0x20]);
    }
}
