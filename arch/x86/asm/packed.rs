//! The instructions of SSE 4.2 for the IR's operations on vectors.

use super::forms::{Form, form};
use crate::ir::{Lane, Rounding, VectorOp};

/// Loads eight bytes into both halves.
pub const LOAD_TWICE: Form = form!(movddup xmm0, [eax]);
pub const SHUFFLE_WORDS: Form = form!(pshuflw xmm0, [eax], 0);
pub const SHUFFLE_DOUBLE_WORDS: Form = form!(pshufd xmm0, [eax], 0);

/// The immediate operand of a rounding instruction. Its fourth bit keeps it from noting an inexact result.
pub fn rounding_mode(rounding: Rounding) -> i32 {
    match rounding {
        Rounding::Nearest => 8,
        Rounding::Down => 9,
        Rounding::Up => 10,
        Rounding::TowardsZero => 11,
    }
}

/// The instruction that has the result as its register operand, and its immediate operand if it has one.
pub fn instruction(op: VectorOp, lane: Lane) -> (Form, i32) {
    use Lane::*;
    use VectorOp::*;
    let compare = if lane == F32 {
        const { form!(cmpps xmm0, [eax], 0) }
    } else {
        const { form!(cmppd xmm0, [eax], 0) }
    };
    match (op, lane) {
        (And, _) => (const { form!(pand xmm0, [eax]) }, 0),
        (Or, _) => (const { form!(por xmm0, [eax]) }, 0),
        (Xor, _) => (const { form!(pxor xmm0, [eax]) }, 0),
        (NotAnd, _) => (const { form!(pandn xmm0, [eax]) }, 0),
        (Equal, F32 | F64) => (compare, 0),
        (Less, _) => (compare, 1),
        (LessOrEqual, _) => (compare, 2),
        (Round(rounding), F32) => (const { form!(roundps xmm0, [eax], 0) }, rounding_mode(rounding)),
        (Round(rounding), _) => (const { form!(roundpd xmm0, [eax], 0) }, rounding_mode(rounding)),
        (Pick(lanes), _) => (const { form!(shufps xmm0, [eax], 0) }, lanes.into()),
        (Slide(first), _) => (const { form!(palignr xmm0, [eax], 0) }, first.into()),
        (SignBits, I8) => (const { form!(pmovmskb eax, xmm0) }, 0),
        (SignBits, I32 | F32) => (const { form!(movmskps eax, xmm0) }, 0),
        (SignBits, _) => (const { form!(movmskpd eax, xmm0) }, 0),
        (Insert(index), I8) => (const { form!(pinsrb xmm0, eax, 0) }, index.into()),
        (Insert(index), I16) => (const { form!(pinsrw xmm0, eax, 0) }, index.into()),
        (Insert(index), I32 | I64) => (const { form!(pinsrd xmm0, eax, 0) }, index.into()),
        (Insert(index), F32) => (const { form!(insertps xmm0, xmm0, 0) }, i32::from(index) << 4),
        (Insert(0), F64) => (const { form!(movsd xmm0, [eax]) }, 0),
        (Insert(_), F64) => (plain(InterleaveLow, F64), 0),
        _ => (plain(op, lane), 0),
    }
}

fn plain(op: VectorOp, lane: Lane) -> Form {
    macro_rules! table {
        ($($op:ident: $($lane:ident $mnemonic:ident),*;)*) => {
            match (op, lane) {
                $($((VectorOp::$op, Lane::$lane) => const { form!($mnemonic xmm0, [eax]) },)*)*
                _ => unreachable!("the IR has no {op:?} of {lane:?}"),
            }
        };
    }
    table! {
        Add: I8 paddb, I16 paddw, I32 paddd, I64 paddq, F32 addps, F64 addpd;
        Sub: I8 psubb, I16 psubw, I32 psubd, I64 psubq, F32 subps, F64 subpd;
        Mul: I16 pmullw, I32 pmulld, F32 mulps, F64 mulpd;
        Div: F32 divps, F64 divpd;
        AddSaturating: I8 paddsb, I16 paddsw;
        AddSaturatingU: I8 paddusb, I16 paddusw;
        SubSaturating: I8 psubsb, I16 psubsw;
        SubSaturatingU: I8 psubusb, I16 psubusw;
        Min: I8 pminsb, I16 pminsw, I32 pminsd, F32 minps, F64 minpd;
        Max: I8 pmaxsb, I16 pmaxsw, I32 pmaxsd, F32 maxps, F64 maxpd;
        MinU: I8 pminub, I16 pminuw, I32 pminud;
        MaxU: I8 pmaxub, I16 pmaxuw, I32 pmaxud;
        MulHigh: I16 pmulhuw;
        MulAddPairs: I8 pmaddubsw, I16 pmaddwd;
        Sqrt: F32 sqrtps, F64 sqrtpd;
        IntToFloat: F32 cvtdq2ps;
        Shl: I16 psllw, I32 pslld, I64 psllq;
        Shr: I16 psraw, I32 psrad;
        ShrU: I16 psrlw, I32 psrld, I64 psrlq;
        Equal: I8 pcmpeqb, I16 pcmpeqw, I32 pcmpeqd, I64 pcmpeqq;
        Greater: I8 pcmpgtb, I16 pcmpgtw, I32 pcmpgtd, I64 pcmpgtq;
        Pack: I16 packsswb, I32 packssdw;
        PackU: I16 packuswb, I32 packusdw;
        InterleaveLow: I8 punpcklbw, I16 punpcklwd, I32 punpckldq, I64 punpcklqdq, F32 unpcklps, F64 unpcklpd;
        InterleaveHigh: I8 punpckhbw, I16 punpckhwd, I32 punpckhdq, I64 punpckhqdq, F32 unpckhps, F64 unpckhpd;
        LookUp: I8 pshufb;
    }
}

/// A shift by a constant, whose only other operand is the result.
pub fn shift_by_immediate(op: VectorOp, lane: Lane) -> Form {
    match (op, lane) {
        (VectorOp::Shl, Lane::I16) => const { form!(psllw xmm0, 0) },
        (VectorOp::Shl, Lane::I32) => const { form!(pslld xmm0, 0) },
        (VectorOp::Shl, _) => const { form!(psllq xmm0, 0) },
        (VectorOp::Shr, Lane::I16) => const { form!(psraw xmm0, 0) },
        (VectorOp::Shr, _) => const { form!(psrad xmm0, 0) },
        (_, Lane::I16) => const { form!(psrlw xmm0, 0) },
        (_, Lane::I32) => const { form!(psrld xmm0, 0) },
        _ => const { form!(psrlq xmm0, 0) },
    }
}

/// Moves an integer lane out of its register operand.
pub fn extraction(lane: Lane) -> Form {
    match lane {
        Lane::I8 => const { form!(pextrb[eax], xmm0, 0) },
        Lane::I16 => const { form!(pextrw[eax], xmm0, 0) },
        _ => const { form!(pextrd[eax], xmm0, 0) },
    }
}
