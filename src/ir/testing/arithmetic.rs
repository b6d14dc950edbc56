//! What arithmetic means, on the bits of values. It shares no code with the folding that it checks.

use std::cmp::Ordering;

use crate::ir::{BinaryOp, CheckedOp, Cond, Conversion, Mem, Rounding, Ty, UnaryOp};

/// The bits of an integer, cut to a type and zero-extended.
pub fn wrap(number: i128, ty: Ty) -> u64 {
    if ty.size() == 4 { (number as u32).into() } else { number as u64 }
}

pub fn signed(bits: u64, ty: Ty) -> i128 {
    if ty.size() == 4 { (bits as i32).into() } else { (bits as i64).into() }
}

/// What a load of this kind makes of the low bytes.
pub fn widen(bits: u64, mem: Mem) -> u64 {
    match mem {
        Mem::I8 => wrap((bits as i8).into(), Ty::I32),
        Mem::I16 => wrap((bits as i16).into(), Ty::I32),
        _ => bits & u64::MAX >> (64 - 8 * mem.size()),
    }
}

fn float(bits: u64, ty: Ty) -> f64 {
    if ty == Ty::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

fn rounded(number: f64, ty: Ty) -> u64 {
    if ty == Ty::F32 { (number as f32).to_bits().into() } else { number.to_bits() }
}

pub fn unary(op: UnaryOp, a: u64, ty: Ty) -> u64 {
    let bits = || (0..8 * ty.size()).map(|bit| a >> bit & 1 != 0);
    match op {
        UnaryOp::Neg if ty.is_float() => rounded(-float(a, ty), ty),
        UnaryOp::Neg => wrap(-signed(a, ty), ty),
        UnaryOp::Not => wrap(!signed(a, ty), ty),
        UnaryOp::Abs => rounded(float(a, ty).abs(), ty),
        UnaryOp::Sqrt => rounded(float(a, ty).sqrt(), ty),
        UnaryOp::Round(Rounding::Nearest) => rounded(float(a, ty).round_ties_even(), ty),
        UnaryOp::Round(Rounding::Down) => rounded(float(a, ty).floor(), ty),
        UnaryOp::Round(Rounding::Up) => rounded(float(a, ty).ceil(), ty),
        UnaryOp::Round(Rounding::TowardsZero) => rounded(float(a, ty).trunc(), ty),
        UnaryOp::PopCount => bits().filter(|&bit| bit).count() as u64,
        UnaryOp::LeadingZeros => bits().rev().take_while(|&bit| !bit).count() as u64,
        UnaryOp::TrailingZeros => bits().take_while(|&bit| !bit).count() as u64,
        UnaryOp::ByteSwap => {
            a.to_le_bytes()[..ty.size() as usize].iter().fold(0, |all, &byte| all << 8 | u64::from(byte))
        }
    }
}

/// Panics on a division that would fault.
pub fn binary(op: BinaryOp, a: u64, b: u64, ty: Ty) -> u64 {
    use BinaryOp::*;
    if ty.is_float() {
        let (a, b) = (float(a, ty), float(b, ty));
        let results = [(Add, a + b), (Sub, a - b), (Mul, a * b), (Div, a / b)];
        return rounded(results.iter().find(|row| row.0 == op).expect("an operation on floats").1, ty);
    }
    let (left, right, count) = (signed(a, ty), signed(b, ty), b as u32 % (8 * ty.size()));
    if matches!(op, Div | Rem) {
        assert_eq!(signed(wrap(left / right, ty), ty), left / right, "a division overflows");
    }
    let result = match op {
        Add => left + right,
        Sub => left - right,
        Mul => left * right,
        MulHigh => ((u128::from(a) * u128::from(b)) >> (8 * ty.size())) as i128,
        Div => left / right,
        Rem => left % right,
        DivU => (a / b).into(),
        RemU => (a % b).into(),
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
        Shl => left << count,
        Shr => left >> count,
        ShrU => (a >> count).into(),
        Rotate => left << count | i128::from(a) >> (8 * ty.size() - count),
    };
    wrap(result, ty)
}

pub fn checked(op: CheckedOp, a: u64, b: u64, ty: Ty) -> Option<u64> {
    use CheckedOp::*;
    let read = |bits: u64| if matches!(op, Add | Sub | Mul) { signed(bits, ty) } else { bits.into() };
    let exact = match op {
        Add | AddU => read(a) + read(b),
        Sub | SubU => read(a) - read(b),
        Mul | MulU => read(a).checked_mul(read(b))?,
    };
    Some(wrap(exact, ty)).filter(|&bits| read(bits) == exact)
}

pub fn convert(conversion: Conversion, a: u64, from: Ty, to: Ty) -> u64 {
    match conversion {
        Conversion::Narrow(mem) => widen(a, mem),
        Conversion::SignExtend | Conversion::Truncate => wrap(signed(a, from), to),
        Conversion::ZeroExtend | Conversion::Bitcast => a,
        Conversion::IntToFloat if to == Ty::F32 => (signed(a, from) as f32).to_bits().into(),
        Conversion::IntToFloat => (signed(a, from) as f64).to_bits(),
        Conversion::FloatResize => rounded(float(a, from), to),
        Conversion::FloatToInt => {
            let (number, exact) = (float(a, from), float(a, from) as i128);
            let fits = !number.is_nan() && signed(wrap(exact, to), to) == exact;
            if fits { wrap(exact, to) } else { 1 << (8 * to.size() - 1) }
        }
    }
}

pub fn holds(cond: Cond, a: u64, b: u64, ty: Ty) -> bool {
    use Cond::*;
    let unsigned = matches!(cond, Ne | LtU | LeU | GtU | GeU);
    let order = if ty.is_float() {
        float(a, ty).partial_cmp(&float(b, ty))
    } else {
        Some(if unsigned { a.cmp(&b) } else { signed(a, ty).cmp(&signed(b, ty)) })
    };
    let test = match cond {
        Eq => Ordering::is_eq,
        Ne => Ordering::is_ne,
        Lt | LtU => Ordering::is_lt,
        Le | LeU => Ordering::is_le,
        Gt | GtU => Ordering::is_gt,
        Ge | GeU => Ordering::is_ge,
    };
    order.map_or(unsigned, test)
}
