//! `Interlocked` and `Volatile`.

use super::Expansion;
use crate::ir::{Alias, AtomicOp, BinaryOp, Mem, Op, Value};
use crate::jit::convention::mem_of;
use crate::jit::emitter::Place;
use crate::jit::import::errors::invalid;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::Item;
use crate::loader::{Method, Result, Storage, Type, TypeKind};

/// The type of the variable that a method works on.
fn variable_type(method: Method) -> Result<Option<Type>> {
    Ok(match method.signature()?.params.first().map(|param| param.kind) {
        Some(TypeKind::ByRef(ty)) if mem_of(ty.storage).is_some() => Some(ty),
        _ => None,
    })
}

pub fn find(method: Method) -> Result<Option<Expansion>> {
    let (signature, Some(ty)) = (method.signature()?, variable_type(method)?) else { return Ok(None) };
    // A hole may stand for a struct, which the library's own code refuses.
    let is_wide = ty.size()? >= 4 && (ty.is_reference() || !ty.has_holes());
    // A library may also have forms that pass every operand by reference. The public ones do without them.
    let is_plain = signature.params.iter().skip(1).all(|param| param.storage != Storage::ByRef);
    Ok(Some(match (method.def.name, is_plain) {
        ("Read", true) if method.def.owner.name == "Interlocked" => read_locked,
        ("Read", true) => read,
        ("Write", true) => write,
        // The older methods of `Thread` promise a full fence.
        ("VolatileRead", true) => {
            |importer, method| read(importer, method).and_then(|()| fence(importer, method))
        }
        ("VolatileWrite", true) => {
            |importer, method| fence(importer, method).and_then(|()| write(importer, method))
        }
        ("Add" | "ExchangeAdd" | "Increment" | "Decrement", true) if is_wide => add,
        ("Exchange" | "CompareExchange", true) if is_wide => exchange,
        ("CompareExchange", false) if signature.ret == ty && is_wide => exchange_and_report,
        _ => return Ok(None),
    }))
}

fn operand_type(method: Method) -> Result<(Type, Mem)> {
    let ty = variable_type(method)?;
    ty.and_then(|ty| Some((ty, mem_of(ty.storage)?))).ok_or_else(|| invalid("the method takes no variable"))
}

pub fn fence(importer: &mut Importer<'_>, _: Method) -> Result<()> {
    importer.ir.effect(Op::Fence);
    Ok(())
}

fn read(importer: &mut Importer<'_>, method: Method) -> Result<()> {
    let place = importer.pop_place()?;
    importer.push_from(Place { alias: Alias::Volatile, ..place }, operand_type(method)?.0)
}

fn read_locked(importer: &mut Importer<'_>, method: Method) -> Result<()> {
    let ((ty, mem), place) = (operand_type(method)?, importer.pop_place()?);
    let pointer = importer.ir.pointer_to(place);
    let value = importer.ir.read_locked(mem, pointer);
    importer.push(Item::scalar(ty.storage, value))
}

fn write(importer: &mut Importer<'_>, method: Method) -> Result<()> {
    let (value, place) = (importer.pop()?, importer.pop_place()?);
    importer.store(Place { alias: Alias::Volatile, ..place }, operand_type(method)?.0, value)
}

/// Pops the variable's address, updates it, and returns its old value.
fn update(importer: &mut Importer<'_>, op: AtomicOp, mem: Mem, operand: Value) -> Result<Value> {
    let place = importer.pop_place()?;
    let pointer = importer.ir.pointer_to(place);
    Ok(importer.ir.value(Op::Atomic { op, mem, pointer, operand }, mem.ty()))
}

fn add(importer: &mut Importer<'_>, method: Method) -> Result<()> {
    let (ty, mem) = operand_type(method)?;
    let operand = match method.def.name {
        "Add" | "ExchangeAdd" => importer.pop_scalar(ty.storage)?,
        name => importer.ir.int(mem.ty(), if name == "Increment" { 1 } else { -1 }),
    };
    let old = update(importer, AtomicOp::Add, mem, operand)?;
    let result =
        if method.def.name == "ExchangeAdd" { old } else { importer.ir.binary(BinaryOp::Add, old, operand) };
    importer.push(Item::scalar(ty.storage, result))
}

fn exchange(importer: &mut Importer<'_>, method: Method) -> Result<()> {
    let (ty, mem) = operand_type(method)?;
    let bits = match mem {
        Mem::F32 => Mem::I32,
        Mem::F64 => Mem::I64,
        other => other,
    };
    let pop_bits = |importer: &mut Importer<'_>| {
        importer.pop_scalar(ty.storage).map(|value| importer.ir.with_same_bits(value, bits.ty()))
    };
    let op = match method.def.name {
        "Exchange" => AtomicOp::Exchange,
        _ => AtomicOp::CompareExchange { expected: pop_bits(importer)? },
    };
    let operand = pop_bits(importer)?;
    let old = update(importer, op, bits, operand)?;
    let old = importer.ir.with_same_bits(old, mem.ty());
    importer.push(Item::of(ty, [old][..].into()))
}

/// `CompareExchange(ref int, int, int, ref bool succeeded)`
fn exchange_and_report(importer: &mut Importer<'_>, method: Method) -> Result<()> {
    let (ty, mem) = operand_type(method)?;
    let succeeded = importer.pop_place()?;
    let (expected, operand) = (importer.pop_scalar(ty.storage)?, importer.pop_scalar(ty.storage)?);
    let old = update(importer, AtomicOp::CompareExchange { expected }, mem, operand)?;
    let equal = importer.ir.compare(crate::ir::Cond::Eq, old, expected);
    importer.ir.write(Mem::U8, succeeded, equal);
    importer.push(Item::scalar(ty.storage, old))
}
