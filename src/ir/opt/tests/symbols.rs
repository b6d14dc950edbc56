//! Symbols fold as constants do, and never become numbers.

use super::*;
use crate::ir::{Symbol, SymbolKind};

const START: usize = 0x1234_5678;

fn object(source: &mut Source, start: usize) -> Value {
    source.symbol(Symbol::new(SymbolKind::Object, start))
}

fn symbols(op: &Op) -> bool {
    matches!(op, Op::Symbol(_))
}

#[test]
fn a_symbol_with_a_constant_added_is_a_symbol() {
    let function = optimized(|s, _| {
        let start = object(s, START);
        let beyond = s.by(BinaryOp::Add, start, 24);
        s.by(BinaryOp::Sub, beyond, 8)
    });
    assert!(function.to_string().contains("symbol Object 0x12345678+16"), "{function}");
    assert_census!(function, symbols, (1, 0));
}

#[test]
fn only_the_low_bits_of_a_symbol_become_a_number() {
    for (op, constant, left) in
        [(BinaryOp::And, 7, 0), (BinaryOp::And, 8, 1), (BinaryOp::ShrU, 3, 1), (BinaryOp::Xor, 1, 1)]
    {
        let function = optimized(|s, _| {
            let start = object(s, START);
            s.by(op, start, constant)
        });
        assert_census!(function, symbols, (left, 0));
    }
}

#[test]
fn comparisons_of_symbols_are_decided() {
    for (other, returned) in [(START, 2), (START + 8, 3), (0, 3)] {
        let function = optimized(|s, [_, _, x, y]| {
            let (result, test) = (s.keep(y), (Cond::Eq, object(s, START), object(s, other)));
            s.choose(test, |s| s.set(result, x), |_| {});
            s.get(result)
        });
        assert_eq!(returned_param(&function), Some(returned));
    }
}

#[test]
fn loads_through_equal_symbols_are_merged() {
    let function = optimized(|s, _| {
        let [a, b] = [(); 2].map(|()| {
            let start = object(s, START);
            read_field(s, start, 8)
        });
        s.binary(BinaryOp::Add, a, b)
    });
    assert_census!(function, |op| matches!(op, Op::Load(..)), (1, 0));
}
