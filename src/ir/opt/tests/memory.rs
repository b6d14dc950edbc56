//! Frame slots, loads and allocations.

use super::*;
use crate::ir::testing::{Input, evaluate};

#[test]
fn a_struct_is_promoted_field_by_field_through_copies() {
    let function = optimized(|s, [_, _, x, y]| {
        let (from, to) = (s.local(16), s.local(16));
        s.store(Mem::I32, from, x, Alias::Any);
        s.store(Mem::I32, from.plus(12), y, Alias::Any);
        s.effect(Op::Copy { to, from, size: 16 });
        s.load(Mem::I32, to.plus(12), Alias::Any)
    });
    assert_eq!(returned_param(&function), Some(3));
    assert!(function.slots.iter().all(|slot| slot.size == 0));
}

#[test]
fn a_slot_is_promoted_after_the_pointers_to_it() {
    let function = optimized(|s, [_, _, x, _]| {
        let mut variable = s.keep(x);
        for _ in 0..3 {
            let pointer = s.address_of(variable.address);
            variable = s.keep(pointer);
        }
        let mut value = s.get(variable);
        for mem in [Mem::WORD, Mem::WORD, Mem::I32] {
            let address = s.field(value, 0);
            value = s.load(mem, address, Alias::Any);
        }
        value
    });
    assert_eq!(returned_param(&function), Some(2));
    assert_census!(function, Op::has_effect, (0, 0));
}

#[test]
fn a_slot_whose_address_escapes_stays_in_the_frame() {
    let function = optimized(|s, [_, _, x, _]| {
        let variable = s.keep(x);
        let pointer = s.address_of(variable.address);
        s.touch(pointer);
        s.get(variable)
    });
    assert_census!(function, loads, (1, 0));
}

#[test]
fn a_variable_that_a_handler_reads_is_written_through() {
    let function = optimized(|s, [p, _, n, _]| {
        let (progress, result) = (s.variable(Mem::I32), s.variable(Mem::I32));
        let step = |s: &mut Source, i| {
            s.increase(progress, i);
            read_element(s, p, i)
        };
        let report = |s: &mut Source| {
            let progress = s.get(progress);
            s.set(result, progress);
        };
        s.attempt(|s| _ = sum_up_to(s, |_| n, step), report);
        s.get(result)
    });
    assert_eq!(census(&function, stores).1, 1, "{function}");
    assert_census!(function, |op| loads(op) && frame_accesses(op), (1, 0));
}

#[test]
fn a_pinned_slot_keeps_its_stores_but_not_its_loads() {
    let function = optimized(|s, [p, ..]| {
        let pin = s.keep(p);
        s.function.slots[0].pinned = true;
        s.touch(p);
        let pointer = s.get(pin);
        s.set_to(pin, 0);
        pointer
    });
    assert_eq!(returned_param(&function), Some(0));
    assert_census!(function, stores, (3, 0));
}

#[test]
fn a_load_is_forwarded_past_stores_that_cannot_overlap_it() {
    use Alias::*;
    for (read, written, offset, forwarded) in [
        (Field, Field, 12, true),
        (Field, Field, 8, false),
        (Field, Element, 8, true),
        (Static, Field, 8, true),
        (Element, Element, 12, false),
        (Field, Any, 12, false),
        (Any, Static, 12, false),
        (Immutable, Any, 8, true),
        (Field, Volatile, 12, false),
        (Volatile, Field, 12, false),
    ] {
        let function = optimized(|s, [p, q, x, _]| {
            let first = s.load(Mem::I32, Address::at(p, 8), read);
            s.store(Mem::I32, Address::at(q, offset), x, written);
            let second = s.load(Mem::I32, Address::at(p, 8), read);
            s.binary(BinaryOp::Add, first, second)
        });
        assert_census!(function, loads, (if forwarded { 1 } else { 2 }, 0));
    }
}

#[test]
fn a_stored_value_is_forwarded_to_a_load() {
    let function = optimized(|s, [p, _, x, _]| {
        write_field(s, p, 8, x);
        read_field(s, p, 8)
    });
    assert_eq!(returned_param(&function), Some(2));
}

#[test]
fn a_box_that_is_only_unboxed_is_not_made() {
    let function = optimized(|s, [_, _, x, _]| {
        let (value, result, vtable) = (s.local(16), s.local(16), lookup(s, Purity::Pure));
        s.store(Mem::I32, value.plus(4), x, Alias::Any);
        let boxed = s.value(Op::New { vtable, size: 24 }, Ty::WORD);
        s.effect(Op::Copy { to: Address::at(boxed, 8), from: value, size: 16 });
        let variable = s.keep(boxed);
        let boxed = s.get(variable);
        let (header, expected) = (s.field(boxed, 0), lookup(s, Purity::Pure));
        let found = s.load(Mem::WORD, header, Alias::Immutable);
        s.check(Cond::Ne, found, expected, Trap::InvalidCast);
        let inside = s.address_of(Address::at(boxed, 8));
        s.effect(Op::Copy { to: result, from: Address::at(inside, 0), size: 16 });
        s.load(Mem::I32, result.plus(4), Alias::Any)
    });
    assert_eq!(returned_param(&function), Some(2));
    assert_census!(function, |op| op.can_throw() || lookups(op), (0, 0));
}

#[test]
fn the_fields_of_an_object_that_does_not_escape_become_variables() {
    for escapes in [false, true] {
        let function = optimized(|s, [vtable, _, n, _]| {
            let object = s.value(Op::New { vtable, size: 16 }, Ty::WORD);
            let advance = |s: &mut Source, i| {
                let old = read_field(s, object, 8);
                let new = s.binary(BinaryOp::Xor, old, i);
                write_field(s, object, 8, new);
                s.observe(new);
                old
            };
            let sum = sum_up_to(s, |_| n, advance);
            if escapes {
                s.touch(object);
            }
            sum
        });
        assert_census!(function, allocations, (escapes.into(), 0));
        assert_census!(function, loads, (0, escapes.into()));
    }
}

#[test]
fn an_object_that_only_a_removed_object_held_is_removed_too() {
    let function = optimized(|s, [vtable, _, x, _]| {
        let [outer, inner] = [(); 2].map(|()| s.value(Op::New { vtable, size: 16 }, Ty::WORD));
        write_field(s, inner, 8, x);
        s.store(Mem::Ref, Address::at(outer, 8), inner, Alias::Field);
        s.observe(x);
        let held = s.load(Mem::Ref, Address::at(outer, 8), Alias::Field);
        read_field(s, held, 8)
    });
    assert_census!(function, allocations, (0, 0));
    assert_eq!(returned_param(&function), Some(2));
}

#[test]
fn a_field_is_told_by_its_offset_from_its_own_object() {
    let function = optimized(|s, [p, _, n, _]| {
        let object = s.by(BinaryOp::Add, p, 32);
        write_field(s, object, 8, n);
        let variable = s.keep(object);
        let swap = |s: &mut Source, i| {
            let object = s.get(variable);
            let old = read_field(s, object, 8);
            write_field(s, object, 8, i);
            old
        };
        sum_up_to(s, |_| n, swap)
    });
    assert_census!(function, loads, (0, 1));
}

#[test]
fn many_variables_and_many_handlers_do_not_multiply() {
    const COUNT: usize = 400;
    let mut source = Source::new(&[Ty::WORD]);
    let variables: Vec<_> = (0..COUNT).map(|_| source.variable(Mem::I32)).collect();
    let pointer = source.keep(source.param(0));
    for (index, &variable) in variables.iter().enumerate() {
        let read = |s: &mut Source| {
            let (pointer, limit) = (s.get(pointer), s.i32(index as i32 % 3));
            let value = read_field(s, pointer, 8 + 4 * (index as i32 % 4));
            s.check(Cond::Le, value, limit, Trap::Overflow);
            s.set(variable, value);
        };
        source.attempt(read, |s| s.set_to(variable, index as i64));
    }
    for variable in variables {
        let value = source.get(variable);
        source.observe(value);
    }
    let original = source.finish(&[]);
    let mut function = original.clone();
    optimize(&mut function, Level::Full);
    assert!(census(&function, |_| true).0 < 40 * COUNT, "{:?}", census(&function, |_| true));
    assert_eq!(evaluate(&function, &Input::new(1)), evaluate(&original, &Input::new(1)));
}

#[test]
fn clearing_part_of_a_variable_keeps_the_rest() {
    let function = optimized(|s, _| {
        let variable = s.variable(Mem::I32);
        s.set_to(variable, 0x1122_3344);
        s.effect(Op::Zero { to: variable.address.plus(2), size: 2 });
        s.get(variable)
    });
    assert_eq!(evaluate(&function, &Input::new(0)).outcome, Ok(vec![0x3344]));
}

#[test]
fn a_slot_is_cleared_only_if_its_zeros_can_be_seen() {
    fn fill(s: &mut Source, to: Address, size: u32) {
        let from = s.param(0);
        let from = s.field(from, 8);
        s.effect(Op::Copy { to, from, size });
    }
    fn show(s: &mut Source, slot: Address) {
        let pointer = s.address_of(slot);
        s.touch(pointer);
    }
    type Write = fn(&mut Source, Address);
    let cases: [(usize, Write); 4] = [
        (0, |s, slot| fill(s, slot, 16)),
        (1, |s, slot| fill(s, slot, 8)),
        (1, |s, slot| s.choose((Cond::Lt, s.param(2), s.param(3)), |s| fill(s, slot, 16), |_| {})),
        (1, |s, slot| s.attempt(|s| fill(s, slot, 16), |s| show(s, slot))),
    ];
    for (clearings, write) in cases {
        let function = optimized(|s, _| {
            let slot = s.local(16);
            write(s, slot);
            show(s, slot);
            s.i32(0)
        });
        assert_census!(function, |op| matches!(op, Op::Zero { .. }), (clearings, 0));
    }
}
