//! The instructions of SSE that the core library calls by name, as for text search and Base64.
//!
//! A program that was told that they are supported could call any other. So for all but the core they are not.

use super::Expansion;
use super::lanes::{self, Element, Recipe};
use super::vectors::{constant_at, index};
use crate::ir::VectorOp::*;
use crate::ir::{Lane, Mem};
use crate::jit::import::errors::invalid;
use crate::jit::import::importer::Importer;
use crate::loader::Method;

/// `caller` is `None` without the IR's extensions.
pub fn find(caller: Option<&Importer<'_>>, method: Method) -> Option<Expansion> {
    let is_core = |caller: &&Importer<'_>| {
        caller.cursor.method != method && caller.cursor.method.def.owner.assembly.is_core
    };
    match (caller.filter(is_core), method.def.name) {
        (None, "get_IsSupported") => Some(|importer, _| importer.push_bool(false)),
        (Some(_), "get_IsSupported") => Some(|importer, _| importer.push_bool(true)),
        (caller, _) => {
            recipe(method, constant_at(caller?, 0).is_some())?;
            Some(|importer, method| {
                let found = Element::of_method(method).zip(recipe(method, true));
                let (element, recipe) = found.ok_or_else(|| invalid("the instruction is not known"))?;
                lanes::expand(importer, method, element, recipe)
            })
        }
    }
}

fn recipe(method: Method, ends_in_constant: bool) -> Option<Recipe> {
    let (lane, count) = (Element::of_method(method)?.lane, method.signature().ok()?.params.len());
    Some(match method.def.name {
        "Add" => |l, a| l.op(Add, a),
        "Subtract" => |l, a| l.op(Sub, a),
        "Multiply" if lane.is_float() => |l, a| l.op(Mul, a),
        "AddSaturate" => |l, a| l.op(l.element.either(AddSaturating, AddSaturatingU), a),
        "SubtractSaturate" => |l, a| l.op(l.element.either(SubSaturating, SubSaturatingU), a),
        "Min" => |l, a| l.extreme(false, a),
        "Max" => |l, a| l.extreme(true, a),
        "MultiplyHigh" if Element::of_method(method)?.is_unsigned => |l, a| l.op(MulHigh, a),
        "MultiplyAddAdjacent" => |l, a| l.op(MulAddPairs, a),
        "And" => |l, a| l.op(And, a),
        "Or" => |l, a| l.op(Or, a),
        "Xor" => |l, a| l.op(Xor, a),
        "ShiftRightLogical" if ends_in_constant => |l, a| l.op(ShrU, a),
        "MoveMask" => |l, a| l.op(SignBits, a),
        "PackSignedSaturate" => |l, a| l.op(Pack, a),
        "PackUnsignedSaturate" => |l, a| l.op(PackU, a),
        "UnpackLow" => |l, a| l.op(InterleaveLow, a),
        "UnpackHigh" => |l, a| l.op(InterleaveHigh, a),
        "Shuffle" if count == 2 && LookUp.exists(lane) => |l, a| l.op(LookUp, a),
        "Shuffle" if count == 3 && ends_in_constant && Pick(0).exists(lane) => {
            |l, a| l.op(Pick(index(l, a[2])), &a[..2])
        }
        "AlignRight" if ends_in_constant && LookUp.exists(lane) => {
            |l, a| l.op(Slide(index(l, a[2])), &a[..2])
        }
        "ConvertToVector128Single" if !lane.is_float() => |l, a| l.ir.vector(IntToFloat, Lane::F32, a),
        "ConvertToUInt32" => |l, a| l.extract(a[0], 0),
        "LoadVector128" | "LoadAlignedVector128" => |l, a| l.load(Mem::V128, a),
        "LoadScalarVector128" => |l, a| {
            let scalar = l.load(Mem::of(l.lane.ty()), a);
            l.build(&[scalar])
        },
        "Store" | "StoreAligned" => |l, a| l.store(a[1], &a[..1]),
        "StoreScalar" => |l, a| {
            let scalar = l.extract(a[1], 0);
            l.store(scalar, &a[..1])
        },
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::loader::{Intrinsic, Member, load_dotnet};
    use crate::metadata::TableId;
    use crate::metadata::cil::{Instructions, OpCode};

    #[test]
    #[cfg_attr(not(target_arch = "x86_64"), ignore = ".NET's library is for x86-64")]
    fn every_instruction_that_the_core_calls_is_known() {
        let (core, mut count) = (load_dotnet().core(), 0);
        for def in (1..=core.image.row_count(TableId::MethodDef)).map(|row| core.method_def(row).unwrap()) {
            let Some(body) = def.body().unwrap().filter(|_| def.intrinsic() != Some(Intrinsic::Platform))
            else {
                continue;
            };
            for call in
                Instructions::new(body.code).map(Result::unwrap).filter(|it| it.opcode == OpCode::Call)
            {
                let token = call.operand.token().filter(|token| token.table() == Some(TableId::MethodDef));
                if let Some(Ok(Member::Method(callee))) = token.map(|token| body.scope.member(token))
                    && callee.def.intrinsic() == Some(Intrinsic::Platform)
                {
                    assert!(
                        callee.def.name == "get_IsSupported" || recipe(callee, true).is_some(),
                        "{def} calls {callee}"
                    );
                    count += 1;
                }
            }
        }
        assert!(count > 100);
    }
}
