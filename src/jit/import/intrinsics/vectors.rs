//! The static methods of `Vector128<T>` and `Vector<T>`. The others, and those for which the IR has nothing, run their CIL.

use super::Expansion;
use super::lanes::{self, Element, Recipe};
use crate::ir::VectorOp::*;
use crate::ir::{Cond, Lane, Mem, Rounding, Value};
use crate::jit::convention::Repr;
use crate::jit::import::errors::invalid;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::Item;
use crate::loader::{Method, Result, Storage, Type};

pub fn find(caller: &Importer<'_>, method: Method) -> Option<Expansion> {
    let element = Element::of_method(method)?;
    if gives_floats(method) {
        return Some(take_apart);
    }
    recipe(caller, method, element)?;
    Some(|importer, method| {
        let found = Element::of_method(method).and_then(|it| Some((it, recipe(importer, method, it)?)));
        let (element, recipe) = found.ok_or_else(|| invalid("the vector operation is not known"))?;
        lanes::expand(importer, method, element, recipe)
    })
}

/// Whether it is a struct of floats alone, such as `Vector3`.
fn has_floats(ty: Type) -> bool {
    ty.storage == Storage::Struct
        && Repr::of(ty)
            .is_ok_and(|it| it.parts().len() > 1 && it.parts().iter().all(|part| part.mem == Mem::F32))
}

fn gives_floats(method: Method) -> bool {
    method.def.name.starts_with("As")
        && method.signature().is_ok_and(|it| has_floats(it.ret) && it.params[0].is_simd())
}

fn take_apart(importer: &mut Importer<'_>, method: Method) -> Result<()> {
    let signature = method.signature()?;
    let vector = importer.pop_arguments(&signature.params)?[0].flatten(&mut importer.ir);
    let count = Repr::of(signature.ret)?.parts().len() as u8;
    let floats = (0..count).map(|index| importer.ir.vector(Extract(index), Lane::F32, &vector)).collect();
    importer.push(Item::Struct(signature.ret, floats))
}

/// The number that is `depth` items below the top of the stack, if it is a constant.
pub fn constant_at(caller: &Importer<'_>, depth: usize) -> Option<i64> {
    let &Item::I32(value) = caller.stack.items().iter().nth_back(depth)? else { return None };
    caller.ir.as_const(value)
}

pub fn index(lanes: &lanes::Lanes<'_, '_>, constant: Value) -> u8 {
    lanes.ir.as_const(constant).unwrap_or(0) as u8
}

fn recipe(caller: &Importer<'_>, method: Method, element: Element) -> Option<Recipe> {
    let signature = method.signature().ok()?;
    let (params, lane) = (&signature.params[..], element.lane);
    // An interface's name may come first.
    let name = method.def.name.rsplit('.').next()?;
    let takes_vectors = params.iter().all(|&param| param.is_simd());
    let takes_elements = params.iter().all(|&param| Element::of(param) == Some(element));
    let is_index =
        |depth| constant_at(caller, depth).is_some_and(|index| (0..lane.count().into()).contains(&index));
    let gives_vector = signature.ret.is_simd() && Element::of(signature.ret.args()[0]).is_some();
    Some(match name {
        "get_IsSupported" => |l, _| l.ir.i32(1),
        "get_Count" | "get_ElementCount" => |l, _| l.ir.i32(l.lane.count().into()),
        "get_Zero" => |l, _| l.constant(0),
        "get_AllBitsSet" => |l, _| l.constant(u64::MAX),
        _ if name.starts_with("As") && gives_vector && takes_vectors => |_, a| a[0],
        "op_Explicit" | "op_UnaryPlus" if gives_vector => |_, a| a[0],
        "AsVector128" | "AsVector128Unsafe" if has_floats(params[0]) => |l, a| l.build(a),

        "Create" if takes_elements && params.len() == 1 => |l, a| l.op(Splat, a),
        "Create" | "CreateScalar" | "CreateScalarUnsafe" if takes_elements => |l, a| l.build(a),
        "Create"
            if params.len() == 2
                && params.iter().all(|half| {
                    half.size().is_ok_and(|size| size == 8) && half.storage == Storage::Struct
                }) =>
        {
            |l, a| {
                l.lane = Lane::I64;
                l.build(a)
            }
        }
        "ToScalar" => |l, a| l.extract(a[0], 0),
        "GetElement" if is_index(0) => |l, a| l.extract(a[0], index(l, a[1])),
        "WithElement" if is_index(1) && params[0].is_simd() => {
            |l, a| l.op(Insert(index(l, a[1])), &[a[0], a[2]])
        }
        "Load" | "LoadUnsafe" => |l, a| l.load(Mem::V128, a),
        "Store" | "StoreUnsafe" => |l, a| l.store(a[0], &a[1..]),
        "ExtractMostSignificantBits" => |l, a| l.sign_bits(a[0]),

        "op_Addition" | "Add" => |l, a| l.op(Add, a),
        "op_Subtraction" | "Subtract" => |l, a| l.op(Sub, a),
        "op_Multiply" | "Multiply" if Mul.exists(lane) => |l, a| l.mixed(Mul, a),
        "op_Division" | "Divide" if lane.is_float() => |l, a| l.mixed(Div, a),
        "MultiplyAddEstimate" if Mul.exists(lane) => |l, a| {
            let product = l.op(Mul, &a[..2]);
            l.op(Add, &[product, a[2]])
        },
        "AddSaturate" if AddSaturating.exists(lane) => {
            |l, a| l.op(l.element.either(AddSaturating, AddSaturatingU), a)
        }
        "SubtractSaturate" if SubSaturating.exists(lane) => {
            |l, a| l.op(l.element.either(SubSaturating, SubSaturatingU), a)
        }
        "op_UnaryNegation" | "Negate" => |l, a| l.negate(a[0]),
        "Abs" => |l, a| l.absolute(a[0]),
        "Min" | "MinNumber" if !lane.is_float() => |l, a| l.extreme(false, a),
        "Max" | "MaxNumber" if !lane.is_float() => |l, a| l.extreme(true, a),
        "MinNative" => |l, a| l.extreme(false, a),
        "MaxNative" => |l, a| l.extreme(true, a),
        "Sum" => |l, a| l.sum(a[0]),
        "Sqrt" | "SquareRoot" if lane.is_float() => |l, a| l.op(Sqrt, a),
        "Floor" if lane.is_float() => |l, a| l.op(Round(Rounding::Down), a),
        "Ceiling" if lane.is_float() => |l, a| l.op(Round(Rounding::Up), a),
        "Truncate" if lane.is_float() => |l, a| l.op(Round(Rounding::TowardsZero), a),
        "Round" if lane.is_float() && takes_vectors => |l, a| l.op(Round(Rounding::Nearest), a),
        "ConvertToSingle" if !element.is_unsigned => |l, a| l.ir.vector(IntToFloat, Lane::F32, a),

        "op_BitwiseAnd" | "BitwiseAnd" => |l, a| l.op(And, a),
        "op_BitwiseOr" | "BitwiseOr" => |l, a| l.op(Or, a),
        "op_ExclusiveOr" | "Xor" => |l, a| l.op(Xor, a),
        "op_OnesComplement" | "OnesComplement" => |l, a| l.not(a[0]),
        "AndNot" => |l, a| l.op(NotAnd, &[a[1], a[0]]),
        "ConditionalSelect" => |l, a| l.select(a[0], a[1], a[2]),
        "op_LeftShift" | "ShiftLeft" if !takes_vectors => |l, a| l.shift(Shl, a),
        "op_RightShift" | "ShiftRightArithmetic" => |l, a| l.shift(Shr, a),
        "op_UnsignedRightShift" | "ShiftRightLogical" => |l, a| l.shift(ShrU, a),

        "Equals" => |l, a| l.compare(Cond::Eq, a),
        "LessThan" => |l, a| l.compare(Cond::Lt, a),
        "LessThanOrEqual" => |l, a| l.compare(Cond::Le, a),
        "GreaterThan" => |l, a| l.compare(Cond::Gt, a),
        "GreaterThanOrEqual" => |l, a| l.compare(Cond::Ge, a),
        "op_Equality" | "EqualsAll" => |l, a| l.all(Cond::Eq, a),
        "op_Inequality" => |l, a| l.test(Cond::Eq, a, Cond::Ne, u16::MAX),
        "LessThanAll" => |l, a| l.all(Cond::Lt, a),
        "LessThanOrEqualAll" => |l, a| l.all(Cond::Le, a),
        "GreaterThanAll" => |l, a| l.all(Cond::Gt, a),
        "GreaterThanOrEqualAll" => |l, a| l.all(Cond::Ge, a),
        "EqualsAny" => |l, a| l.any(Cond::Eq, a),
        "LessThanAny" => |l, a| l.any(Cond::Lt, a),
        "LessThanOrEqualAny" => |l, a| l.any(Cond::Le, a),
        "GreaterThanAny" => |l, a| l.any(Cond::Gt, a),
        "GreaterThanOrEqualAny" => |l, a| l.any(Cond::Ge, a),

        "Narrow" if !lane.is_float() => |l, a| l.narrow(a),
        "WidenLower" if !lane.is_float() => |l, a| l.widen(InterleaveLow, a[0]),
        "WidenUpper" if !lane.is_float() => |l, a| l.widen(InterleaveHigh, a[0]),
        "ShuffleNative" if lane == Lane::I8 => |l, a| l.op(LookUp, a),
        "Shuffle" | "ShuffleNative" if lane == Lane::I8 || has_constant_on_top(caller) => |l, a| l.shuffle(a),
        _ => return None,
    })
}

fn has_constant_on_top(caller: &Importer<'_>) -> bool {
    matches!(caller.stack.top(), Some(Item::Struct(_, parts)) if matches!(parts[..], [part] if caller.ir.function.as_vector(part).is_some()))
}
