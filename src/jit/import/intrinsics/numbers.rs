//! Counts of bits, rounding and wide products.

use super::Expansion;
use crate::ir::{BinaryOp, Mem, Rounding, Ty, UnaryOp};
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::Item;
use crate::loader::{Method, Primitive, Result, Storage};

pub fn find(method: Method) -> Result<Option<Expansion>> {
    use Primitive::*;
    let params: Vec<Storage> = method.signature()?.params.iter().map(|param| param.storage).collect();
    Ok(Some(match (method.def.name, &params[..]) {
        ("Floor", [Storage::Primitive(R4 | R8)]) => {
            |importer, _| importer.unary(UnaryOp::Round(Rounding::Down))
        }
        ("Ceiling", [Storage::Primitive(R4 | R8)]) => {
            |importer, _| importer.unary(UnaryOp::Round(Rounding::Up))
        }
        ("Round", [Storage::Primitive(R4 | R8)]) => {
            |importer, _| importer.unary(UnaryOp::Round(Rounding::Nearest))
        }
        ("Truncate", [Storage::Primitive(R4 | R8)]) => {
            |importer, _| importer.unary(UnaryOp::Round(Rounding::TowardsZero))
        }
        ("BigMul", [Storage::Primitive(U8), Storage::Primitive(U8), Storage::ByRef]) => wide_product,
        (_, [Storage::Primitive(I4 | U4 | I8 | U8 | I | U)]) => bits,
        _ => return Ok(None),
    }))
}

fn bits(importer: &mut Importer<'_>, method: Method) -> Result<()> {
    let signature = method.signature()?;
    let value = importer.pop_scalar(signature.params[0].storage)?;
    let ir = &mut importer.ir;
    let (ty, count) = (
        ir.ty(value),
        match method.def.name {
            "PopCount" => ir.unary(UnaryOp::PopCount, value),
            "LeadingZeroCount" => ir.unary(UnaryOp::LeadingZeros, value),
            "TrailingZeroCount" => ir.unary(UnaryOp::TrailingZeros, value),
            "Log2" => {
                let ty = ir.ty(value);
                let (one, highest) = (ir.int(ty, 1), ir.int(ty, (8 * ty.size() - 1).into()));
                let positive = ir.binary(BinaryOp::Or, value, one);
                let zeros = ir.unary(UnaryOp::LeadingZeros, positive);
                ir.binary(BinaryOp::Xor, zeros, highest)
            }
            _ => ir.unary(UnaryOp::ByteSwap, value),
        },
    );
    let result = ir.resize(count, if signature.ret == signature.params[0] { ty } else { Ty::I32 }, false);
    importer.push(Item::scalar(signature.ret.storage, result))
}

fn wide_product(importer: &mut Importer<'_>, _: Method) -> Result<()> {
    let low = importer.pop_place()?;
    let right = importer.pop_scalar(Storage::Primitive(Primitive::U8))?;
    let left = importer.pop_scalar(Storage::Primitive(Primitive::U8))?;
    let halves = [BinaryOp::Mul, BinaryOp::MulHigh].map(|op| importer.ir.binary(op, left, right));
    importer.ir.write(Mem::I64, low, halves[0]);
    importer.push(Item::I64(halves[1]))
}
