//! Arithmetic, conversions and comparisons on the halves of 64-bit integers.

use super::{Pair, Splitter, routines};
use crate::abi::{HelperFn, Trap};
use crate::ir::{BinaryOp, CheckedOp, Cond, Conversion, Op, PairOp, Symbol, Ty, UnaryOp, Value};

impl Splitter {
    pub(super) fn unary(&mut self, op: UnaryOp, a: Pair) -> Pair {
        if op == UnaryOp::Neg {
            let zero = self.ir.i32(0);
            return self.binary(BinaryOp::Sub, [zero; 2], a);
        }
        a.map(|half| self.ir.value(Op::Unary(op, half), Ty::I32))
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: Pair, b: Pair) -> Pair {
        use BinaryOp::*;
        match op {
            Add => self.carrying(PairOp::Add, a, b),
            Sub => self.carrying(PairOp::Sub, a, b),
            Mul => self.multiply(a, b),
            MulHigh => unreachable!("its operands are at most a word"),
            Div => self.routine(routines::divide, a, b, Ty::I64),
            DivU => self.routine(routines::divide_unsigned, a, b, Ty::I64),
            Rem => self.routine(routines::remainder, a, b, Ty::I64),
            RemU => self.routine(routines::remainder_unsigned, a, b, Ty::I64),
            And | Or | Xor => [0, 1].map(|half| self.ir.binary(op, a[half], b[half])),
            Shl => self.shift(op, PairOp::Shl, a, b[0]),
            Shr => self.shift(op, PairOp::Shr, a, b[0]),
            ShrU => self.shift(op, PairOp::ShrU, a, b[0]),
            Rotate => {
                let rest = self.ir.value(Op::Unary(UnaryOp::Neg, b[0]), Ty::I32);
                let (high, low) = (self.binary(Shl, a, b), self.binary(ShrU, a, [rest; 2]));
                self.binary(Or, high, low)
            }
        }
    }

    pub(super) fn checked(&mut self, op: CheckedOp, a: Pair, b: Pair) -> Pair {
        let overflows = match op {
            CheckedOp::Add => return self.carrying(PairOp::CheckedAdd, a, b),
            CheckedOp::AddU => return self.carrying(PairOp::CheckedAddU, a, b),
            CheckedOp::Sub => return self.carrying(PairOp::CheckedSub, a, b),
            CheckedOp::SubU => return self.carrying(PairOp::CheckedSubU, a, b),
            CheckedOp::Mul => routines::product_overflows,
            CheckedOp::MulU => routines::unsigned_product_overflows,
        };
        let ([overflows, _], zero) = (self.routine(overflows, a, b, Ty::I32), self.ir.i32(0));
        self.ir.check(Cond::Ne, overflows, zero, Trap::Overflow);
        self.multiply(a, b)
    }

    fn carrying(&mut self, op: PairOp, a: Pair, b: Pair) -> Pair {
        self.pair_op(op, [a, b].as_flattened(), Ty::I32)
    }

    fn routine(&mut self, routine: HelperFn, a: Pair, b: Pair, result: Ty) -> Pair {
        let cells = [a, b].map(|pair| self.join(pair));
        self.call_routine(routine, &cells, result)
    }

    fn call_routine(&mut self, routine: HelperFn, cells: &[Value], result: Ty) -> Pair {
        self.call_helper(Symbol::helper(routine), cells, Some(result)).expect("a result was asked for")
    }

    fn multiply(&mut self, a: Pair, b: Pair) -> Pair {
        let [first, second] = [0, 1].map(|half| self.ir.binary(BinaryOp::Mul, a[half], b[1 - half]));
        let cross = self.ir.binary(BinaryOp::Add, first, second);
        let [low, high] = self.pair_op(PairOp::Product, &[a[0], b[0]], Ty::I32);
        [low, self.ir.binary(BinaryOp::Add, high, cross)]
    }

    fn by(&mut self, op: BinaryOp, half: Value, count: i32) -> Value {
        let count = self.ir.i32(count);
        self.ir.binary(op, half, count)
    }

    fn shift(&mut self, op: BinaryOp, pair_op: PairOp, [low, high]: Pair, count: Value) -> Pair {
        let Some(count) = self.ir.as_const(count).map(|count| count as i32 & 63) else {
            return self.pair_op(pair_op, &[low, high, count], Ty::I32);
        };
        // Bits leave one half and enter the other.
        let (giver, taker, onwards, back) = match op {
            BinaryOp::Shl => (low, high, BinaryOp::Shl, BinaryOp::ShrU),
            _ => (high, low, BinaryOp::ShrU, BinaryOp::Shl),
        };
        let (giver, taker) = match count {
            0 => (giver, taker),
            1..32 => {
                let (kept, given) = (self.by(onwards, taker, count), self.by(back, giver, 32 - count));
                let taker = self.ir.binary(BinaryOp::Or, kept, given);
                (self.by(op, giver, count), taker)
            }
            _ if op == BinaryOp::Shr => (self.by(op, giver, 31), self.by(op, giver, count - 32)),
            _ => (self.ir.i32(0), self.by(op, giver, count - 32)),
        };
        if op == BinaryOp::Shl { [giver, taker] } else { [taker, giver] }
    }

    pub(super) fn convert(&mut self, conversion: Conversion, a: Pair, to: Ty) -> Pair {
        match conversion {
            Conversion::SignExtend => [a[0], self.by(BinaryOp::Shr, a[0], 31)],
            Conversion::ZeroExtend => [a[0], self.ir.i32(0)],
            Conversion::Bitcast if to == Ty::I64 => self.halves(a[0]),
            Conversion::Bitcast => [self.join(a); 2],
            Conversion::IntToFloat => {
                let cell = self.join(a);
                self.call_routine(
                    if to == Ty::F32 { routines::to_single } else { routines::to_double },
                    &[cell],
                    to,
                )
            }
            Conversion::FloatToInt => {
                let is_double = self.ir.ty(a[0]) == Ty::F64;
                let cell =
                    if is_double { a[0] } else { self.ir.convert(Conversion::FloatResize, a[0], Ty::F64) };
                self.call_routine(routines::from_double, &[cell], to)
            }
            Conversion::Truncate | Conversion::Narrow(_) | Conversion::FloatResize => [a[0]; 2],
        }
    }

    /// A comparison of `I32` values that holds when this one does.
    pub(super) fn comparison(&mut self, cond: Cond, a: Pair, b: Pair) -> (Cond, Value, Value) {
        use Cond::*;
        let (op, holds_if) = match cond {
            Eq | Ne => {
                let [low, high] = self.binary(BinaryOp::Xor, a, b);
                return (cond, self.ir.binary(BinaryOp::Or, low, high), self.ir.i32(0));
            }
            Gt | Le | GtU | LeU => return self.comparison(cond.swapped(), b, a),
            // No low half is below zero, so the high halves decide.
            _ if self.ir.as_const(b[0]) == Some(0) => return (cond, a[1], b[1]),
            Lt => (PairOp::Less, Ne),
            Ge => (PairOp::Less, Eq),
            LtU => (PairOp::LessU, Ne),
            GeU => (PairOp::LessU, Eq),
        };
        let [less] = self.pair_op(op, [a, b].as_flattened(), Ty::I32);
        (holds_if, less, self.ir.i32(0))
    }
}
