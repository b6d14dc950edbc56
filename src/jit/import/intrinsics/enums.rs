//! What the library does with enums in boxes, done without them.

use crate::ir::{BinaryOp, Cond, Value};
use crate::jit::import::errors::invalid;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::{Deferred, Item};
use crate::loader::{Method, Result, Storage};
use crate::sharing::Need;

pub fn are_boxes_of_one_enum(stack: &[Item]) -> bool {
    matches!(
        stack,
        [.., Item::Deferred(Deferred::Box(own, _)), Item::Deferred(Deferred::Box(other, _))] if own == other && own.is_enum()
    )
}

fn pop_unboxed(importer: &mut Importer<'_>) -> Result<Value> {
    match importer.stack.pop()? {
        Item::Deferred(Deferred::Box(ty, value)) => importer.scalar(&value, ty.storage),
        other => Err(other.mismatch("a box")),
    }
}

pub fn has_flag(importer: &mut Importer<'_>, _: Method) -> Result<()> {
    let (flag, value) = (pop_unboxed(importer)?, pop_unboxed(importer)?);
    let common = importer.ir.binary(BinaryOp::And, value, flag);
    let has_all = importer.ir.compare(Cond::Eq, common, flag);
    importer.push(Item::I32(has_all))
}

pub fn compare(importer: &mut Importer<'_>, method: Method) -> Result<()> {
    let ty = *method.args.first().ok_or_else(|| invalid("the method is not generic"))?;
    importer.sharing.require_exact(&importer.cursor, ty, Need::Comparison)?;
    let Storage::Primitive(primitive) = ty.storage else { return Err(invalid("the type is no enum")) };
    let (right, left) = (importer.pop_scalar(ty.storage)?, importer.pop_scalar(ty.storage)?);
    if ty.size()? < 4 {
        // As `CompareTo` of the narrow integers does.
        let difference = importer.ir.binary(BinaryOp::Sub, left, right);
        return importer.push(Item::I32(difference));
    }
    let greater = if primitive == primitive.reduced() { Cond::Gt } else { Cond::GtU };
    let ir = &mut importer.ir;
    let (above, below) = (ir.compare(greater, left, right), ir.compare(greater, right, left));
    let order = ir.binary(BinaryOp::Sub, above, below);
    importer.push(Item::I32(order))
}
