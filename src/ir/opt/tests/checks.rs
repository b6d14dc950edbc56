//! Null, bounds and overflow checks.

use super::*;
use crate::abi::object;

#[test]
fn a_pointer_is_checked_once() {
    let function = optimized(|s, [p, ..]| {
        let (a, b) = (read_field(s, p, 8), read_field(s, p, 12));
        s.binary(BinaryOp::Add, a, b)
    });
    assert_census!(function, null_checks, (1, 0));
}

#[test]
fn a_null_test_stands_in_for_a_check_on_one_side_only() {
    for (cond, left) in [(Cond::Ne, 0), (Cond::Eq, 1)] {
        let function = optimized(|s, [p, _, x, _]| {
            let test = (cond, p, s.word(0));
            s.choose(test, |s| write_field(s, p, 8, x), |_| {});
            x
        });
        assert_census!(function, null_checks, (left, 0));
    }
}

#[test]
fn walking_a_list_needs_no_null_check() {
    let function = optimized(|s, [head, _, x, _]| {
        let node = s.keep(head);
        let step = |s: &mut Source, _| {
            let current = s.get(node);
            let link = s.field(current, 8);
            let next = s.load(Mem::Ref, link, Alias::Field);
            s.set(node, next);
        };
        s.repeat(|s| (Cond::Ne, s.get(node), s.word(0)), step);
        x
    });
    assert_census!(function, null_checks, (0, 0));
}

#[test]
fn a_counter_that_stays_inside_an_array_needs_no_bounds_check() {
    for (start, cond, step, left) in [
        (0, Cond::Lt, 1, 0),
        (1, Cond::Lt, 1, 0),
        (0, Cond::LtU, 2, 0),
        (0, Cond::Le, 1, 1),
        (-1, Cond::Lt, 1, 1),
    ] {
        let function = optimized(|s, [array, ..]| {
            let shape = (s.i32(start), cond, step);
            sum(s, shape, |s| s.length(array), |s, i| read_element(s, array, i))
        });
        assert_census!(function, bounds_checks, (0, left));
        assert_census!(function, null_checks, (1, 0));
    }
}

#[test]
fn counting_down_from_the_last_element_needs_no_bounds_check() {
    for (skew, left) in [(-1, 0), (0, 1)] {
        let function = optimized(|s, [array, ..]| {
            let length = s.length(array);
            let shape = (s.by(BinaryOp::Add, length, skew), Cond::Ge, -1);
            sum(s, shape, |s| s.i32(0), |s, i| read_element(s, array, i))
        });
        assert_census!(function, bounds_checks, (0, left));
    }
}

#[test]
fn an_array_in_a_field_needs_no_bounds_check_while_the_field_is_unchanged() {
    let function = optimized(|s, [this, ..]| {
        let array = |s: &mut Source| {
            let address = s.field(this, 8);
            s.load(Mem::Ref, address, Alias::Field)
        };
        let length = |s: &mut Source| {
            let array = array(s);
            s.length(array)
        };
        sum_up_to(s, length, |s, i| {
            let array = array(s);
            read_element(s, array, i)
        })
    });
    assert_census!(function, bounds_checks, (0, 0));
    assert_census!(function, loads, (2, 1));
}

#[test]
fn an_inner_counter_that_starts_at_the_outer_one_needs_no_bounds_check() {
    let function = optimized(|s, [array, ..]| {
        let inner = |s: &mut Source, i| {
            let shape = (s.by(BinaryOp::Add, i, 1), Cond::Lt, 1);
            sum(s, shape, |s| s.length(array), |s, j| read_element(s, array, j))
        };
        sum_up_to(s, |s| s.length(array), inner)
    });
    assert_census!(function, bounds_checks, (0, 0));
}

#[test]
fn a_limit_that_is_at_most_the_length_bounds_the_counter() {
    let function = optimized(|s, [array, _, n, _]| {
        let length = s.length(array);
        s.check(Cond::Gt, n, length, Trap::Arithmetic);
        sum_up_to(s, |_| n, |s, i| read_element(s, array, i))
    });
    assert_census!(function, bounds_checks, (0, 0));
}

#[test]
fn neighbours_inside_the_limits_need_no_bounds_check() {
    for (skew, left) in [(-1, 0), (0, 0), (1, 0), (2, 1), (-2, 1)] {
        let function = optimized(|s, [array, ..]| {
            let (shape, length) = ((s.i32(1), Cond::Lt, 1), s.length(array));
            let neighbour = |s: &mut Source, i| {
                let index = s.by(BinaryOp::Add, i, skew);
                read_element(s, array, index)
            };
            sum(s, shape, |s| s.by(BinaryOp::Sub, length, 1), neighbour)
        });
        assert_census!(function, bounds_checks, (0, left));
    }
}

#[test]
fn a_new_array_has_a_known_length() {
    let function = optimized(|s, [vtable, _, length, _]| {
        let array =
            s.value(Op::NewArray { vtable, length, base_size: object::ELEMENTS, element_size: 4 }, Ty::WORD);
        sum_up_to(s, |_| length, |s, i| read_element(s, array, i))
    });
    assert_census!(function, |op| matches!(op, Op::Check(..)), (0, 0));
}

#[test]
fn a_remainder_by_the_length_is_in_bounds_unless_it_may_be_negative() {
    for (mask, left) in [(0x7fff_ffff, 0), (-1, 1)] {
        let function = optimized(|s, [array, _, hash, _]| {
            let (hash, length) = (s.by(BinaryOp::And, hash, mask), s.length(array));
            let index = s.binary(BinaryOp::Rem, hash, length);
            read_element(s, array, index)
        });
        assert_census!(function, bounds_checks, (left, 0));
    }
}

#[test]
fn a_sum_that_cannot_overflow_is_not_checked() {
    for (mask, left) in [(0xffff, 0), (0x7fff_ffff, 1)] {
        let function = optimized(|s, [_, _, x, y]| {
            let [x, y] = [x, y].map(|value| s.by(BinaryOp::And, value, mask));
            s.value(Op::Checked(CheckedOp::Add, x, y), Ty::I32)
        });
        assert_census!(function, |op| matches!(op, Op::Checked(..)), (left, 0));
    }
}
