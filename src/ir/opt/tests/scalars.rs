//! Folding, value numbering, threading and dead code.

use super::*;
use crate::ir::testing::{Input, evaluate};

#[test]
fn equal_expressions_are_computed_once() {
    let function = optimized(|s, [_, _, x, y]| {
        let (a, b) = (s.binary(BinaryOp::Mul, x, y), s.binary(BinaryOp::Mul, y, x));
        s.binary(BinaryOp::Add, a, b)
    });
    assert_census!(function, |op| matches!(op, Op::Binary(BinaryOp::Mul, ..)), (1, 0));
}

#[test]
fn constants_flow_through_variables_and_decide_branches() {
    let function = optimized(|s, [p, _, x, y]| {
        let (flag, result) = (s.variable(Mem::U8), s.keep(x));
        s.set_to(flag, 256);
        let test = (Cond::Ne, s.get(flag), s.i32(0));
        let dead = |s: &mut Source| {
            s.touch(p);
            s.set(result, y);
        };
        s.choose(test, dead, |_| {});
        s.get(result)
    });
    assert_eq!(returned_param(&function), Some(2));
}

#[test]
fn an_unused_lookup_goes_unless_it_is_impure() {
    for purity in [Purity::Pure, Purity::Fallible, Purity::Impure] {
        let function = optimized(|s, [_, _, x, _]| {
            lookup(s, purity);
            lookup(s, purity);
            x
        });
        assert_census!(function, lookups, ((purity == Purity::Impure).into(), 0));
    }
}

#[test]
fn a_variable_that_feeds_only_itself_goes() {
    let function = optimized(|s, [_, _, n, start]| {
        sum(s, (start, Cond::Ne, 2), |_| n, |s, i| s.binary(BinaryOp::Mul, i, i));
        n
    });
    assert_census!(function, phis, (0, 1));
}

#[test]
fn an_inlined_predicate_branches_straight_to_its_users() {
    let function = optimized(|s, [p, q, x, y]| {
        let result = s.variable(Mem::I32);
        let second = |s: &mut Source| {
            let limit = s.i32(10);
            let below = s.compare(Cond::Lt, y, limit);
            s.set(result, below);
        };
        s.choose((Cond::Lt, x, y), second, |s| s.set_to(result, 0));
        let test = (Cond::Ne, s.get(result), s.i32(0));
        s.choose(test, |s| s.touch(p), |s| s.touch(q));
        x
    });
    assert_census!(function, |op| matches!(op, Op::Phi(_) | Op::Compare(..)), (0, 0));
}

#[test]
fn division_by_a_constant_is_exact_without_dividing() {
    use BinaryOp::*;
    let large =
        [641, 1000, 1_000_000_007, 0x7fff_ffff, -0x7fff_ffff, -0x8000_0000, 1 << 40, i64::MAX, i64::MIN];
    for (ty, op) in [Ty::I32, Ty::I64].into_iter().flat_map(|ty| [Div, DivU, Rem, RemU].map(|op| (ty, op))) {
        for divisor in
            (-40..=130).chain(large).filter(|&n| n != 0 && n != -1 && (ty == Ty::I64 || n as i32 as i64 == n))
        {
            let mut source = Source::new(&[Ty::WORD, ty]);
            let dividend = source.param(1);
            let result = source.by(op, dividend, divisor);
            let original = source.finish(&[result]);
            let mut function = original.clone();
            optimize(&mut function, Level::Full);
            if ty.size() < Ty::WORD.size() || divisor.count_ones() == 1 {
                assert_census!(function, |op| matches!(op, Op::Binary(op, ..) if op.is_division()), (0, 0));
            }
            let mut input = Input::new(0);
            for edge in [0, 1000, i32::MAX.into(), u32::MAX.into(), i64::MAX, i64::MIN + 1, i32::MIN.into()] {
                let multiple = edge / divisor * divisor;
                for dividend in [edge, edge.wrapping_add(1), multiple, multiple.wrapping_sub(1), !multiple] {
                    input.numbers[0] = if ty == Ty::I32 { (dividend as u32).into() } else { dividend as u64 };
                    assert_eq!(
                        evaluate(&function, &input),
                        evaluate(&original, &input),
                        "{dividend}\n{original}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_remainder_of_a_counter_by_a_power_of_two_is_a_mask() {
    let function = optimized(|s, [_, _, n, _]| sum_up_to(s, |_| n, |s, i| s.by(BinaryOp::Rem, i, 8)));
    assert_census!(function, |op| matches!(op, Op::Binary(op, ..) if *op != BinaryOp::Add), (0, 1));
}

#[test]
fn a_float_division_becomes_a_multiplication_only_if_that_is_exact() {
    for (divisor, left) in [(2.0, 0), (-1024.0, 0), (3.0, 1), (2.5, 1), (0.0, 1)] {
        let function = optimized(|s, [_, _, x, _]| {
            let (dividend, divisor) =
                (s.convert(Conversion::IntToFloat, x, Ty::F64), s.float(Ty::F64, divisor));
            s.binary(BinaryOp::Div, dividend, divisor)
        });
        assert_census!(function, |op| matches!(op, Op::Binary(BinaryOp::Div, ..)), (left, 0));
    }
}

#[test]
fn a_narrow_store_does_its_own_truncating() {
    for (stored, left) in [(Mem::I8, 0), (Mem::U16, 0), (Mem::I32, 1)] {
        let function = optimized(|s, [p, _, x, _]| {
            let narrow = s.convert(Conversion::Narrow(Mem::I16), x, Ty::I32);
            s.store(stored, Address::at(p, 8), narrow, Alias::Field);
            x
        });
        assert_census!(function, |op| matches!(op, Op::Convert(..)), (left, 0));
    }
}

#[test]
fn two_shifts_that_add_up_to_the_width_are_a_rotation() {
    for (right, rotations) in [(25, 1), (24, 0)] {
        let function = optimized(|s, [_, _, x, _]| {
            let (high, low) = (s.by(BinaryOp::Shl, x, 7), s.by(BinaryOp::ShrU, x, right));
            s.binary(BinaryOp::Or, low, high)
        });
        assert_census!(function, |op| matches!(op, Op::Binary(BinaryOp::Rotate, ..)), (rotations, 0));
    }
}

#[test]
fn a_clamp_has_no_branch() {
    let function = optimized(|s, [_, _, x, _]| {
        let result = s.keep(x);
        for (cond, limit) in [(Cond::Lt, 300), (Cond::Gt, 700)] {
            let (so_far, limit) = (s.get(result), s.i32(limit));
            s.choose((cond, so_far, limit), |s| s.set(result, limit), |_| {});
        }
        s.get(result)
    });
    assert_census!(function, selects, (2, 0));
    assert_eq!(Cfg::new(&function).order().len(), 1);
}

#[test]
fn an_arm_that_loads_stays_behind_its_branch() {
    for loads in [false, true] {
        let function = optimized(|s, [p, _, x, y]| {
            let result = s.keep(x);
            let arm = |s: &mut Source| {
                let term = if loads { s.load(Mem::I32, Address::at(p, 8), Alias::Field) } else { y };
                s.increase(result, term);
            };
            s.choose((Cond::Lt, x, y), arm, |_| {});
            s.get(result)
        });
        assert_census!(function, selects, (usize::from(!loads), 0));
    }
}
