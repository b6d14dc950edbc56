//! The calling convention, tail calls, and the trampolines that stand between a caller and its callee.

use std::sync::atomic::Ordering::Relaxed;

use super::machine::{MODES, Machine};
use super::{address, function, samples, store_all};
use crate::abi::{Cell, Outcome, ThreadState, Trap, object};
use crate::arch::{Options, context_binding_stub};
use crate::ir::Ty::{F32, F64, I32, I64};
use crate::ir::{
    Address, Alias, BinaryOp, Builder, Call, Callee, Cond, Function, Mem, Site, Symbol, SymbolKind,
    Terminator, Ty, Value,
};

/// A pointer, then `count` values of every type.
fn mixed(count: usize) -> Vec<Ty> {
    std::iter::once(Ty::WORD).chain([I64, F64, I32, F32, I32].into_iter().cycle().take(count)).collect()
}

/// Stores its parameters but the first where the first points, and returns its hidden argument.
fn recorder(params: &[Ty]) -> Function {
    function(params, |b, params| {
        store_all(b, params[0], &params[1..]);
        vec![b.hidden()]
    })
}

/// Checks that a call that is given a pointer, less `skew`, and values of the other types records them.
fn records(params: &[Ty], skew: i32, call: impl FnOnce(&[u64]) -> Result<Vec<u64>, Trap>) -> usize {
    let (expected, mut seen) = (samples(&params[1..]), vec![0u64; params.len() - 1]);
    let results = call(&[&[address(seen.as_mut_ptr()) - skew as u64], &expected[..]].concat()).unwrap();
    assert_eq!(seen, expected);
    results[0] as usize
}

fn tail_call(b: &mut Builder, callee: Callee, args: &[Value], results: &[Ty]) -> Vec<Value> {
    b.function.signature.results = results.into();
    let call = Call { callee, args: args.into(), results: results.into() };
    b.terminate(Terminator::TailCall(Box::new(call), Site::PROLOGUE));
    Vec::new()
}

#[test]
fn any_number_of_arguments_arrives_with_the_entry() {
    for machine in MODES.map(Machine::new) {
        for params in (0..40).map(mixed) {
            let method = machine.install(recorder(&params));
            assert_eq!(records(&params, 0, |args| machine.call(method, args)), method.address());
        }
    }
}

#[test]
fn four_results_of_any_types_come_back_in_any_order() {
    for machine in MODES.map(Machine::new) {
        for choice in 0..256 {
            let types = [0, 2, 4, 6].map(|shift| [I32, I64, F32, F64][choice >> shift & 3]);
            let reverse = function(&types, |_, params| params.iter().rev().copied().collect());
            let expected = samples(&types).into_iter().rev().collect();
            assert_eq!(machine.run(reverse, &samples(&types)), Ok(expected));
        }
    }
}

#[test]
fn lazy_compilation_keeps_every_argument_and_goes_on_through_the_answer() {
    let (machine, params) = (Machine::new(Options::default()), mixed(30));
    let (method, lazy) =
        (machine.install(recorder(&params)), machine.entry(machine.trampolines.lazy_compile, 0));
    machine.answer.set(method.address());
    let hidden = records(&params, 0, |args| {
        let results = machine.call_as(Callee::Entry, address(lazy) as usize, &method.signature, args);
        assert_eq!(machine.take_calls(), [("prepare", vec![address(lazy) as usize, args[0] as usize])]);
        results
    });
    assert_eq!(hidden, method.address());
}

#[test]
fn unboxing_steps_over_the_header_and_passes_the_target() {
    let (machine, params) = (Machine::new(Options::default()), mixed(30));
    let method = machine.install(recorder(&params));
    let entry = address(machine.entry(machine.trampolines.unbox, method.address())) as usize;
    let call = |args: &[u64]| machine.call_as(Callee::Entry, entry, &method.signature, args);
    assert_eq!(records(&params, object::FIELDS, call), method.address());
}

#[test]
fn a_binding_stub_supplies_the_hidden_argument() {
    let (machine, params) = (Machine::new(Options::default()), mixed(30));
    let method = machine.install(recorder(&params));
    let stub = machine.install_code(&context_binding_stub(method.entry));
    let call = |args: &[u64]| machine.call_as(Callee::Code, stub, &method.signature, args);
    assert_eq!(records(&params, 0, call), method.address());
}

#[test]
fn a_helper_gets_its_cells_on_an_aligned_stack() {
    unsafe extern "C" fn sum(_: *const ThreadState, cells: *mut Cell) -> Outcome {
        #[repr(align(16))]
        struct Aligned(u8);
        let local = Aligned(0);
        let misalignment = address(std::hint::black_box(&local.0)) % 16;
        // SAFETY: the test passes four cells.
        let [a, b, c, d] = unsafe { &mut *cells.cast::<[Cell; 4]>() };
        *a = u64::from(*a as u32) + *b + u64::from(*c as u32) + *d + misalignment;
        Outcome::Return
    }
    let types = [I32, I64, F32, F64];
    for machine in MODES.map(Machine::new) {
        for slot_size in [0, 8, 16, 24] {
            let caller = function(&types, |b, params| {
                let slot = Address::slot(b.new_slot(slot_size + 4));
                b.store(Mem::I32, slot, params[0], Alias::Volatile);
                b.call(Callee::Helper(Symbol::helper(sum)), params, &[I64]).to_vec()
            });
            assert_eq!(machine.run(caller, &samples(&types)), Ok(vec![samples(&types).iter().sum()]));
        }
    }
}

#[test]
fn a_tail_call_passes_more_or_fewer_arguments_than_it_got() {
    for machine in MODES.map(Machine::new) {
        for (own, passed) in
            [0, 3, 12, 30].into_iter().flat_map(|own| [0, 5, 13, 40].map(|passed| (own, passed)))
        {
            let (own, passed) = (mixed(own), mixed(passed));
            let callee = machine.install(recorder(&passed));
            let caller = machine.install(function(&own, |b, params| {
                let (bits, mut args) =
                    (samples(&passed[1..]), params[..own.len().min(passed.len())].to_vec());
                for (index, &ty) in passed.iter().enumerate().skip(args.len()) {
                    args.push(b.value(crate::ir::Op::Const(bits[index - 1] as i64), ty));
                }
                let callee = Callee::Entry(b.word(callee.address()));
                tail_call(b, callee, &args, &[Ty::WORD])
            }));
            let call = |args: &[u64]| machine.call(caller, &[&args[..1], &samples(&own[1..])].concat());
            assert_eq!(records(&passed, 0, call), callee.address());
        }
    }
}

#[test]
fn a_function_calls_itself_and_a_known_address() {
    for machine in MODES.map(Machine::new) {
        let double = machine
            .install(function(&[I32], |b, params| vec![b.binary(BinaryOp::Add, params[0], params[0])]));
        let power = machine.install(function(&[I32], |b, params| {
            let (done, again, zero, one) = (b.new_block(), b.new_block(), b.i32(0), b.i32(1));
            b.branch(Cond::Eq, params[0], zero, done, again);
            b.block = done;
            b.terminate(Terminator::Return([one][..].into()));
            b.block = again;
            let less = b.binary(BinaryOp::Sub, params[0], one);
            let half = b.call(Callee::Itself, &[less], &[I32]);
            b.call(Callee::Fixed(Symbol::new(SymbolKind::Code, double.code())), &half, &[I32]).to_vec()
        }));
        assert_eq!(machine.call(power, &[10]), Ok(vec![1024]));

        // From far away the call keeps its first form, which only AMD64 can need.
        let mut far = power.compiled.code.clone();
        power.compiled.link(&mut far, double.code() ^ (1 << (usize::BITS - 1)));
        assert_eq!(far == power.compiled.code, Ty::WORD == I64);
        if Ty::WORD == I64 {
            power.entry.code.store(machine.install_code(&far), Relaxed);
            assert_eq!(machine.call(power, &[10]), Ok(vec![1024]));
        }
    }
}

#[test]
fn mutual_tail_calls_run_in_constant_stack() {
    const TRIPS: u64 = 1_000_000;
    for machine in MODES.map(Machine::new) {
        let wide = machine.entry(0, 0);
        let narrow = machine.install(function(&[I32, I32], |b, params| {
            let (done, again, zero) = (b.new_block(), b.new_block(), b.i32(0));
            b.branch(Cond::Eq, params[0], zero, done, again);
            b.block = done;
            b.terminate(Terminator::Return(params[1..].into()));
            b.block = again;
            let (callee, one) = (Callee::Entry(b.word(address(wide) as usize)), b.i32(1));
            tail_call(b, callee, &[params, &[one; 18]].concat(), &[I32])
        }));
        let code = machine.install(function(&[I32; 20], |b, params| {
            let left = b.binary(BinaryOp::Sub, params[0], params[19]);
            let total = params[1..].iter().copied().reduce(|sum, next| b.binary(BinaryOp::Add, sum, next));
            let callee = Callee::Entry(b.word(narrow.address()));
            tail_call(b, callee, &[left, total.unwrap()], &[I32])
        }));
        wide.code.store(code.code(), Relaxed);
        machine.limit_stack(16 << 10);
        assert_eq!(machine.call(narrow, &[TRIPS, 0]), Ok(vec![18 * TRIPS]));
    }
}

#[test]
fn a_tail_call_keeps_a_frame_that_an_argument_points_into() {
    let machine = Machine::new(Options::default());
    let callee = machine.install(function(&[Ty::WORD], |b, params| {
        let own = Address::slot(b.new_slot(64));
        b.effect(crate::ir::Op::Zero { to: own, size: 64 });
        vec![b.load(Mem::I32, Address::at(params[0], 0), Alias::Volatile)]
    }));
    let caller = function(&[I32], |b, params| {
        let local = Address::slot(b.new_slot(4));
        b.store(Mem::I32, local, params[0], Alias::Any);
        let (pointer, callee) = (b.address_of(local), Callee::Entry(b.word(callee.address())));
        tail_call(b, callee, &[pointer], &[I32])
    });
    assert_eq!(machine.run(caller, &[7]), Ok(vec![7]));
}
