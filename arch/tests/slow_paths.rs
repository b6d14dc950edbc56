//! What every slow path promises: no register changes, the collector sees them all, and the frame can be walked.

use std::sync::atomic::Ordering::Relaxed;

use super::machine::{MODES, Machine};
use super::operations::{Class, lookup};
use super::{address, function, load_all, samples, store_all};
use crate::abi::{Trap, object, vtable};
use crate::arch::Options;
use crate::ir::{Address, Builder, Cond, KeptContext, LookupForm, Op, Site, Ty, Value};

type Operation = fn(&mut Builder, Value) -> Option<Value>;

fn missing_slot(b: &mut Builder, class: Value, form: LookupForm) -> Option<Value> {
    // Read as a slot table, an empty dispatch table has no slots.
    let context = b.address_of(Address::at(class, vtable::DISPATCH));
    Some(lookup(b, context, 100, form))
}

/// Each helper, and an operation that calls it when it is given an empty class.
const MISSES: [(&str, Operation); 8] = [
    ("init_class", |b, class| {
        b.effect(Op::InitClass(class));
        None
    }),
    ("poll", |b, _| {
        b.effect(Op::Poll);
        None
    }),
    ("fill_slot", |b, class| missing_slot(b, class, LookupForm::Checked)),
    ("fill_slot", |b, class| missing_slot(b, class, LookupForm::Compact)),
    ("allocate", |b, vtable| Some(b.value(Op::New { vtable, size: 16 }, Ty::WORD))),
    ("allocate", |b, vtable| {
        let length = b.i32(3);
        Some(b.value(Op::NewArray { vtable, length, base_size: object::ELEMENTS, element_size: 4 }, Ty::WORD))
    }),
    ("is_subtype", |b, vtable| {
        let (target, offset) = (b.word(0x1000), b.word(vtable::CAST_CACHE as usize));
        Some(b.value(Op::IsSubtype { vtable, target, offset }, Ty::I32))
    }),
    ("resolve_dispatch", |b, vtable| {
        let selector = b.word(0x1000);
        Some(b.value(Op::Dispatch { vtable, selector }, Ty::WORD))
    }),
];

#[test]
fn a_slow_path_preserves_every_register_and_shows_it_to_the_collector() {
    let class = Class::new();
    for machine in MODES.map(Machine::new) {
        machine.answer.set(1);
        machine.thread.stack_limit.store(usize::MAX, Relaxed);
        // From a leaf without a frame, through every register in use, to spills.
        for ((helper, operation), count) in
            MISSES.into_iter().flat_map(|miss| (0..18).map(move |n| (miss, n)))
        {
            let types = [Ty::WORD, Ty::F64].repeat(count);
            let (before, mut after) = (samples(&types), vec![0u64; types.len()]);
            let subject = function(&[Ty::WORD; 3], |b, params| {
                let live = load_all(b, params[1], &types);
                b.site = Site(9);
                let result = operation(b, params[0]);
                store_all(b, params[2], &live);
                result.into_iter().collect()
            });
            let args = [class.address(), address(before.as_ptr()), address(after.as_mut_ptr())];
            assert!(machine.run(subject, &args).unwrap().iter().all(|&result| result == 1));
            assert_eq!(after, before, "{helper} with {count} of each");
            let event = machine.events.take().pop().unwrap();
            assert_eq!(
                (event.helper, &event.frames[..]),
                (helper, &[(Site(9), None), (Site::PROLOGUE, None)][..])
            );
            assert!(before.iter().step_by(2).all(|&word| event.stack.contains(&(word as usize))));
        }
    }
}

#[test]
fn a_leaf_finds_its_stack_arguments_from_a_slow_path() {
    let (machine, class) = (Machine::new(Options::default()), Class::new());
    let subject =
        function(&[Ty::WORD; 8], |b, params| vec![b.value(Op::New { vtable: params[7], size: 8 }, Ty::WORD)]);
    let method = machine.install(subject);
    assert_eq!(method.compiled.frame_size, 0);
    machine.call(method, &[0, 0, 0, 0, 0, 0, 0, class.address()]).unwrap();
    assert_eq!(machine.take_calls(), [("allocate", vec![class.address() as usize, 0])]);
}

#[test]
fn a_stack_walk_finds_the_kept_context_of_a_leaf() {
    let (machine, class) = (Machine::new(Options::default()), Class::new());
    let fail: Operation = |b, class| {
        let null = b.word(0);
        b.check(Cond::Ne, class, null, Trap::InvalidCast);
        None
    };
    machine.thread.stack_limit.store(usize::MAX, Relaxed);
    for kept in [KeptContext::Hidden, KeptContext::FirstParam] {
        for operation in MISSES.map(|miss| miss.1).into_iter().chain([fail]) {
            let method = machine.install(function(&[Ty::WORD], |b, params| {
                (b.function.kept_context, b.site) = (Some(kept), Site(9));
                operation(b, params[0]).into_iter().collect()
            }));
            let _ = machine.call(method, &[class.address()]);
            let expected =
                if kept == KeptContext::Hidden { method.address() } else { class.address() as usize };
            assert_eq!(machine.events.take().pop().unwrap().frames[0], (Site(9), Some(expected)));
        }
    }
}
