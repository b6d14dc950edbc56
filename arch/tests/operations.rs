//! The fast paths of the operations that read the runtime's structures, and what each asks when it misses.

use std::sync::atomic::Ordering::Relaxed;

use super::machine::{MODES, Machine};
use super::{address, function};
use crate::abi::{VTable, WORD, object, thread, vtable};
use crate::arch::Options;
use crate::ir::{
    Address, Alias, AtomicOp, Builder, Lookup, LookupForm, LookupKey, Mem, Op, Purity, Ty, Value,
};

const BUCKETS: usize = 4;
const ANSWER: u64 = 0x7770;

/// A vtable with an empty dispatch table.
pub struct Class {
    vtable: Box<VTable>,
    dispatch: Vec<usize>,
}

impl Class {
    pub fn new() -> Self {
        let mut dispatch = vec![0; 2 + 2 * BUCKETS];
        dispatch[0] = (BUCKETS - 1) * 2 * WORD;
        Self {
            vtable: Box::new(VTable { dispatch: (dispatch.as_ptr() as usize).into(), ..VTable::default() }),
            dispatch,
        }
    }

    pub fn address(&self) -> u64 {
        address(&*self.vtable)
    }
}

pub fn lookup(b: &mut Builder, context: Value, slot: u32, form: LookupForm) -> Value {
    b.value(Op::Lookup(Lookup { context, key: LookupKey(0), purity: Purity::Pure, slot, form }), Ty::WORD)
}

fn machines() -> [Machine; 2] {
    MODES.map(Machine::new).map(|machine| {
        machine.answer.set(ANSWER as usize);
        machine
    })
}

/// Runs an operation on words, first as parameters and then as constants, and checks that both do the same.
/// Gives its result, and the arguments of the helper if one was called.
fn ask(
    machine: &Machine,
    words: &[u64],
    operation: impl Fn(&mut Builder, &[Value]) -> Value,
) -> (u64, Vec<u64>) {
    let [variable, constant] = [false, true].map(|constant| {
        let subject = function(&vec![Ty::WORD; words.len()], |b, params| {
            let constants: Vec<_> = words.iter().map(|&word| b.word(word as usize)).collect();
            vec![operation(b, if constant { &constants } else { params })]
        });
        let result = machine.run(subject, words).unwrap()[0];
        (result, machine.take_calls().into_iter().flat_map(|call| call.1).map(|word| word as u64).collect())
    });
    assert_eq!(variable, constant);
    variable
}

#[test]
fn a_lookup_asks_only_for_a_slot_that_is_empty_or_beyond_the_table() {
    use LookupForm::*;
    let table = [2usize, 0, 0x50, 0, 0x60];
    let pointer = table.as_ptr();
    let context = address(&pointer);
    for machine in machines() {
        let in_table = [Checked, Unchecked, Compact].into_iter().flat_map(|form| [(0, form), (1, form)]);
        for (slot, form) in in_table.chain([(2, Checked), (2, Compact)]) {
            let expected = if slot == 0 { (0x50, vec![]) } else { (ANSWER, vec![context, slot.into()]) };
            assert_eq!(ask(&machine, &[context], |b, words| lookup(b, words[0], slot, form)), expected);
        }
    }
}

#[test]
fn a_class_is_initialised_only_until_it_says_that_it_is() {
    for machine in machines() {
        let class = Class::new();
        let initialise = |b: &mut Builder, words: &[Value]| {
            b.effect(Op::InitClass(words[0]));
            b.i32(0)
        };
        assert_eq!(ask(&machine, &[class.address()], initialise).1, [class.address()]);
        class.vtable.initialized.store(true, Relaxed);
        assert_eq!(ask(&machine, &[class.address()], initialise).1, [0; 0]);
    }
}

#[test]
fn a_subtype_test_asks_only_when_the_cache_has_no_answer() {
    let target = Class::new();
    let (yes, other) = (target.address() as usize, 0x40);
    for machine in machines() {
        for (offset, word, answer) in [
            (vtable::DISPLAY, yes, Some(1)),
            (vtable::DISPLAY, other, Some(0)),
            (vtable::DISPLAY, 0, Some(0)),
            (vtable::CAST_CACHE, yes, Some(1)),
            (vtable::CAST_CACHE, yes + 1, Some(0)),
            (vtable::CAST_CACHE, other, None),
            (vtable::CAST_CACHE, 0, None),
        ] {
            let mut class = Class::new();
            (class.vtable.display[0], class.vtable.cast_cache[0]) = (word, word.into());
            let words = [class.address(), target.address(), offset as u64];
            let test = |b: &mut Builder, words: &[Value]| {
                b.value(Op::IsSubtype { vtable: words[0], target: words[1], offset: words[2] }, Ty::I32)
            };
            let expected = answer.map_or((ANSWER, words[..2].to_vec()), |answer| (answer, vec![]));
            assert_eq!(ask(&machine, &words, test), expected);
        }
    }
}

#[test]
fn dispatch_probes_round_the_table_up_to_an_empty_bucket() {
    // Each of these starts at the last bucket.
    let selectors = [1, 2, 3, 4].map(|n| n * 0x1000 + (BUCKETS - 1) * 2 * WORD);
    let mut class = Class::new();
    for (bucket, selector) in [3, 0, 1].into_iter().zip(selectors) {
        class.dispatch[2 + 2 * bucket..][..2].copy_from_slice(&[selector, selector + 1]);
    }
    let dispatch = |b: &mut Builder, words: &[Value]| {
        b.value(Op::Dispatch { vtable: words[0], selector: words[1] }, Ty::WORD)
    };
    for machine in machines() {
        for (index, selector) in selectors.into_iter().enumerate() {
            let words = [class.address(), selector as u64];
            let expected = if index < 3 { (words[1] + 1, vec![]) } else { (ANSWER, words.to_vec()) };
            assert_eq!(ask(&machine, &words, dispatch), expected);
        }
    }
}

/// Gives the thread a run with `room` bytes, and returns how many an operation took and the run's contents.
fn allocate(
    machine: &Machine,
    room: usize,
    args: &[u64],
    op: impl Fn(&mut Builder, &[Value]) -> Op,
) -> Option<(usize, Vec<u64>)> {
    let mut run = vec![0u64; room / 8 + 1];
    let start = run.as_mut_ptr() as usize;
    machine.thread.cursor.store(start, Relaxed);
    machine.thread.run_end.store(start + room, Relaxed);
    let subject = function(&[Ty::WORD, Ty::I32], |b, params| {
        let op = op(b, params);
        vec![b.value(op, Ty::WORD)]
    });
    let (object, taken) =
        (machine.run(subject, args).unwrap()[0], machine.thread.cursor.load(Relaxed) - start);
    if taken == 0 {
        assert_eq!(
            (object, machine.take_calls()),
            (ANSWER, vec![("allocate", args.iter().map(|&arg| arg as usize).collect())])
        );
        return None;
    }
    assert_eq!(object, start as u64);
    Some((taken, run))
}

#[test]
fn an_object_comes_from_the_run_if_it_fits_and_is_not_large() {
    let small = |_: &mut Builder, params: &[Value]| Op::New { vtable: params[0], size: 24 };
    let large = |_: &mut Builder, params: &[Value]| Op::New {
        vtable: params[0],
        size: object::INLINE_ALLOCATION_LIMIT as u32 + 8,
    };
    for machine in machines() {
        assert_eq!(allocate(&machine, 24, &[0x80, 0], small), Some((24, vec![0x80, 0, 0, 0])));
        assert_eq!(allocate(&machine, 16, &[0x80, 0], small), None);
        assert_eq!(allocate(&machine, 1 << 20, &[0x80, 0], large), None);
    }
}

#[test]
fn an_array_comes_from_the_run_if_it_fits_and_is_not_large() {
    let longest = (object::INLINE_ALLOCATION_LIMIT - object::ELEMENTS as usize) / 3;
    for (machine, is_constant) in
        [false, true].into_iter().flat_map(|it| machines().map(|machine| (machine, it)))
    {
        let op = |known: u64| {
            move |b: &mut Builder, params: &[Value]| {
                let length = if is_constant { b.i32(known as i32) } else { params[1] };
                Op::NewArray { vtable: params[0], length, base_size: object::ELEMENTS, element_size: 3 }
            }
        };
        for length in [0, 1, 8, 9, longest] {
            let (args, size) =
                ([0x80, length as u64], (object::ELEMENTS as usize + 3 * length).next_multiple_of(8));
            let (taken, run) = allocate(&machine, size, &args, op(length as u64)).unwrap();
            let words: Vec<_> = run.iter().flat_map(|&bits| [bits as u32, (bits >> 32) as u32]).collect();
            assert_eq!((taken, words[0], words[object::LENGTH as usize / 4]), (size, 0x80, length as u32));
            assert_eq!(allocate(&machine, size - 8, &args, op(length as u64)), None);
        }
        for length in [longest as u64 + 1, 0x5555_5556, i32::MAX as u64] {
            assert_eq!(allocate(&machine, 1 << 20, &[0x80, length], op(length)), None);
        }
    }
}

#[test]
fn storing_a_reference_dirties_the_card_of_its_address() {
    type Store = fn(&mut Builder, Address, Value);
    let exchange: Store = |b, at, operand| {
        let pointer = b.address_of(at);
        b.value(Op::Atomic { op: AtomicOp::Exchange, mem: Mem::Ref, pointer, operand }, Ty::WORD);
    };
    let compare_exchange: Store = |b, at, operand| {
        let (pointer, op) = (b.address_of(at), AtomicOp::CompareExchange { expected: b.word(0) });
        b.value(Op::Atomic { op, mem: Mem::Ref, pointer, operand }, Ty::WORD);
    };
    for store in
        [|b: &mut Builder, at, value| b.store(Mem::Ref, at, value, Alias::Any), exchange, compare_exchange]
    {
        for machine in machines() {
            let mut words = vec![0usize; 1000];
            let subject = function(&[Ty::WORD; 3], |b, params| {
                let at = Address {
                    index: Some((params[1], WORD as u8)),
                    ..Address::at(params[0], 400 * WORD as i32)
                };
                store(b, at, params[2]);
                vec![]
            });
            machine.run(subject, &[address(words.as_mut_ptr()), 500, 0x80]).unwrap();
            let dirty = (0..).zip(&machine.cards).filter(|(_, card)| card.get() == thread::CARD_DIRTY);
            let card = address(&words[900]) as usize >> thread::CARD_SHIFT & thread::CARD_MASK;
            assert_eq!((words[900], dirty.map(|(index, _)| index).collect()), (0x80, vec![card]));
        }
    }
}

#[test]
fn a_block_of_any_size_is_copied_or_cleared_exactly() {
    let source: Vec<u8> = (1..=255).cycle().take(400).collect();
    for machine in machines() {
        for size in (0..70).chain([127, 128, 129, 143, 144, 145, 399]) {
            let subject = function(&[Ty::WORD; 3], |b, params| {
                let [from, to, cleared] = [0, 1, 2].map(|index| Address::at(params[index], 0));
                b.effect(Op::Copy { to: to.plus(1), from, size: size as u32 });
                b.effect(Op::Zero { to: cleared.plus(1), size: size as u32 });
                vec![]
            });
            let [mut copy, mut cleared, mut expected] = [[0xee; 402]; 3];
            machine
                .run(subject, &[source.as_ptr(), copy.as_mut_ptr(), cleared.as_mut_ptr()].map(address))
                .unwrap();
            expected[1..=size].copy_from_slice(&source[..size]);
            assert_eq!(copy, expected);
            expected[1..=size].fill(0);
            assert_eq!(cleared, expected);
        }
    }
}

#[test]
fn wide_atomic_updates_and_volatile_loads_are_never_torn() {
    const TRIPS: u64 = 20_000;
    const BOTH_HALVES: u64 = 1 << 32 | 1;
    let counter = std::sync::atomic::AtomicU64::new(0);
    let count = || {
        let mut source = crate::ir::testing::Source::new(&[Ty::WORD]);
        let (pointer, torn, first) = (source.param(0), source.variable(Mem::I32), source.i32(0));
        source.count(
            (first, crate::ir::Cond::Lt, 1),
            |s| s.i32(TRIPS as i32),
            |s, _| {
                let operand = s.int(Ty::I64, BOTH_HALVES as i64);
                s.value(Op::Atomic { op: AtomicOp::Add, mem: Mem::I64, pointer, operand }, Ty::I64);
                let seen = s.load(Mem::I64, Address::at(pointer, 0), Alias::Volatile);
                let high = s.by(crate::ir::BinaryOp::ShrU, seen, 32);
                let [low, high] = [seen, high].map(|half| s.resize(half, Ty::I32, false));
                let differ = s.compare(crate::ir::Cond::Ne, low, high);
                s.increase(torn, differ);
            },
        );
        let torn = source.get(torn);
        assert_eq!(
            Machine::new(Options::default()).run(source.finish(&[torn]), &[address(&counter)]),
            Ok(vec![0])
        );
    };
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(count))));
    assert_eq!(counter.into_inner(), 4 * TRIPS * BOTH_HALVES);
}

#[test]
fn division_by_a_constant_is_exact() {
    use crate::ir::BinaryOp::{Div, DivU, Rem, RemU};
    let near_powers = (1..63).flat_map(|power| [(1 << power) - 1, (1 << power) + 1]);
    let divisors: Vec<i64> = near_powers.chain([6, 10, 641, 1_000_000_007, i64::MAX, -7]).collect();
    for (machine, ty) in machines().into_iter().zip([Ty::I64, Ty::I32]) {
        let signed = |bits: i64| if ty == Ty::I32 { (bits as i32).into() } else { bits };
        let unsigned = |bits: i64| bits as u64 & super::mask(ty);
        for d in divisors.iter().map(|&d| signed(d)).filter(|&d| d != -1) {
            let method = machine.install(function(&[ty], |b, params| {
                let divisor = b.int(ty, d);
                [Div, Rem, DivU, RemU].map(|op| b.binary(op, params[0], divisor)).into()
            }));
            let top = (super::mask(ty) / 2) as i64;
            for n in [0, d, -d, top, top - top % d]
                .into_iter()
                .flat_map(|n| [-1, 0, 1].map(|by| signed(n.wrapping_add(by))))
            {
                let expected =
                    [unsigned(n / d), unsigned(n % d), unsigned(n) / unsigned(d), unsigned(n) % unsigned(d)];
                assert_eq!(machine.call(method, &[unsigned(n)]), Ok(expected.into()), "{n} by {d}");
            }
        }
    }
}
