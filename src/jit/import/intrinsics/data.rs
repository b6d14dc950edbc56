//! The insides of strings, arrays, spans and handles.

use crate::abi::{WORD, handles, object, thread};
use crate::ir::{Address, Alias, BinaryOp, Cond, Mem, Op, Ty, UnaryOp, Value};
use crate::jit::convention::mem_of;
use crate::jit::emitter::{Emitter, Place};
use crate::jit::import::errors::invalid;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::{Deferred, Item, KnownClass};
use crate::loader::{Field, Method, Primitive, Result, Storage, Type};
use crate::sharing::SlotKey;

pub fn length(importer: &mut Importer<'_>, _: Method) -> Result<()> {
    let (sequence, _) = importer.pop_object()?;
    let length = importer.ir.length_of(sequence);
    importer.push(Item::I32(length))
}

pub fn new_string(importer: &mut Importer<'_>, method: Method) -> Result<()> {
    const WITH_LAST_NUL: i32 = object::CHARS + 2;
    let (length, string) = (importer.pop_index()?, importer.basics.string);
    // One form takes the class first.
    if method.signature()?.params.len() == 2 {
        importer.stack.pop()?;
    }
    let (vtable, ty) = (importer.vtable(string)?, importer.ir.ty(length));
    let ir = &mut importer.ir;
    // No heap has room for that many.
    let most = ir.int(ty, i32::MAX.into());
    let length = ir.value(Op::Select(Cond::GtU, length, most, [most, length]), ty);
    let length = ir.resize(length, Ty::I32, false);
    let object =
        ir.value(Op::NewArray { vtable, length, base_size: WITH_LAST_NUL, element_size: 2 }, Ty::WORD);
    importer.push(Item::Ref(object, KnownClass::Exactly(string)))
}

pub fn character(importer: &mut Importer<'_>, _: Method) -> Result<()> {
    let index = importer.pop_scalar(Storage::Primitive(Primitive::I4))?;
    let (string, _) = importer.pop_object()?;
    let length = importer.ir.length_of(string);
    let place = importer.checked_element(
        Address::at(string, object::CHARS),
        index,
        length,
        importer.basics.primitive(Primitive::Char),
    )?;
    let character = importer.ir.read(Mem::U16, place);
    importer.push(Item::I32(character))
}

pub fn offset_to_characters(importer: &mut Importer<'_>, _: Method) -> Result<()> {
    let offset = importer.ir.i32(object::CHARS);
    importer.push(Item::I32(offset))
}

pub fn first_element(importer: &mut Importer<'_>, _: Method) -> Result<()> {
    let (array, _) = importer.pop_object()?;
    importer.push(Item::Address(Place::new(array, object::ELEMENTS, Alias::Any)))
}

/// Pops an array or a pointer to one, an index and a pointer. Returns the element's type and place, and where
/// the pointer points.
fn pop_element(importer: &mut Importer<'_>, method: Method) -> Result<(Type, Place, Place)> {
    let ty = *method.args.first().ok_or_else(|| invalid("the method is not generic"))?;
    let (other, index) = (importer.pop_place()?, importer.pop_index()?);
    if method.def.is_static() {
        importer.load_indirect(importer.basics.array, &Default::default())?;
    }
    let (array, _) = importer.pop_object()?;
    let length = importer.ir.length_of(array);
    Ok((ty, importer.checked_element(Address::at(array, object::ELEMENTS), index, length, ty)?, other))
}

pub fn get_element(importer: &mut Importer<'_>, method: Method) -> Result<()> {
    let (ty, element, result) = pop_element(importer, method)?;
    let value = Item::borrow(&mut importer.ir, element, ty)?;
    importer.store(result, ty, value)
}

pub fn set_element(importer: &mut Importer<'_>, method: Method) -> Result<()> {
    let (ty, element, source) = pop_element(importer, method)?;
    let value = Item::borrow(&mut importer.ir, source, ty)?;
    importer.store(element, ty, value)
}

/// An enum as an integer that may be wider, or one reference as another.
pub fn reinterpret(importer: &mut Importer<'_>, method: Method) -> Result<()> {
    let ret = method.signature()?.ret;
    let item = match (importer.pop()?, mem_of(ret.storage)) {
        (Item::I32(value) | Item::I64(value), Some(mem)) if !ret.is_reference() && !mem.ty().is_float() => {
            Item::scalar(ret.storage, importer.ir.resize(value, mem.ty(), true))
        }
        (other, _) => other,
    };
    let item = importer.conform(item, ret)?;
    importer.push(item)
}

pub fn set_by_reference(importer: &mut Importer<'_>, _: Method) -> Result<()> {
    let pointer = importer.pop_scalar(Storage::ByRef)?;
    let this = importer.pop_place()?;
    importer.ir.assign(this, pointer);
    Ok(())
}

pub fn get_by_reference(importer: &mut Importer<'_>, _: Method) -> Result<()> {
    let this = importer.pop_place()?;
    let pointer = importer.ir.read(Mem::WORD, this);
    importer.push(Item::Pointer(pointer))
}

pub fn keep_alive(importer: &mut Importer<'_>, _: Method) -> Result<()> {
    let (object, _) = importer.pop_ref()?;
    importer.ir.effect(Op::KeepAlive(object));
    Ok(())
}

/// A word that is no handle has no target.
pub fn target_of_handle(importer: &mut Importer<'_>, _: Method) -> Result<()> {
    let word = importer.pop_scalar(Storage::Primitive(Primitive::I))?;
    let ir = &mut importer.ir;
    let (null, tag_bits, limit) =
        (ir.word(0), ir.i32(handles::TAG_BITS as i32), ir.word(1 << handles::NUMBER_BITS));
    let (target, number) = (ir.variable(null), ir.binary(BinaryOp::ShrU, word, tag_bits));
    let word_at = |ir: &mut Emitter<'_>, mem, start, index| {
        ir.load(mem, Address { index: Some((index, WORD as u8)), ..Address::at(start, 0) }, Alias::Volatile)
    };
    ir.when(Cond::LtU, number, limit, |ir| {
        ir.when_not_null(number, |ir| {
            let (zeros, highest) =
                (ir.unary(UnaryOp::LeadingZeros, number), ir.word(usize::BITS as usize - 1));
            let (list, segment) = (ir.thread_word(thread::HANDLES), ir.binary(BinaryOp::Xor, zeros, highest));
            let origin = word_at(ir, Mem::WORD, list, segment);
            ir.when_not_null(origin, |ir| {
                let found = word_at(ir, Mem::Ref, origin, number);
                ir.assign(target, found);
            });
        });
    });
    let target = ir.read(Mem::WORD, target);
    importer.push(Item::Ref(target, KnownClass::Unknown))
}

/// The field whose handle is on the stack, and how many primitives of the method's type argument its data is.
pub fn spanned_field(method: Method, stack: &[Item]) -> Option<(Field, i32)> {
    let Some(&Item::Deferred(Deferred::MemberToken(SlotKey::FieldHandle(field)))) = stack.last() else {
        return None;
    };
    let element = method.args.first().filter(|element| element.is_closed())?;
    let Storage::Primitive(primitive) = element.storage else { return None };
    Some((field, i32::try_from(field.def.initial_data().ok()??.len() / primitive.size() as usize).ok()?))
}

pub fn span_of_field(importer: &mut Importer<'_>, method: Method) -> Result<()> {
    let (field, length) =
        spanned_field(method, importer.stack.items()).ok_or_else(|| invalid("the field has no data"))?;
    importer.stack.pop()?;
    let parts = [importer.handle(SlotKey::FieldData(field))?, importer.ir.i32(length)];
    importer.push(Item::Struct(method.signature()?.ret, parts[..].into()))
}

/// The new vector of primitives on the stack, and what the field after it fills it with, if that is a few words.
pub fn short_filling(importer: &Importer<'_>) -> Option<(Value, &'static [u8])> {
    const LONGEST: usize = 128;
    let (ir, stack) = (&importer.ir, importer.stack.items());
    let &[.., Item::Ref(array, class), Item::Deferred(Deferred::MemberToken(SlotKey::FieldHandle(field)))] =
        stack
    else {
        return None;
    };
    let Op::NewArray { length, .. } = ir.function[array].op else { return None };
    let Storage::Primitive(element) =
        class.ty()?.array_element().filter(|element| element.is_closed())?.storage
    else {
        return None;
    };
    let size = usize::try_from(ir.as_const(length)?).ok()?.checked_mul(element.size() as usize)?;
    Some((array, field.def.initial_data().ok()??.get(..size).filter(|_| size <= LONGEST)?))
}

pub fn fill_array(importer: &mut Importer<'_>, _: Method) -> Result<()> {
    let (array, data) = short_filling(importer).ok_or_else(|| invalid("the field has no data"))?;
    importer.stack.pop()?;
    importer.stack.pop()?;
    // The array is padded to whole words.
    for (offset, bytes) in (object::ELEMENTS..).step_by(4).zip(data.chunks(4)) {
        let mut word = [0; 4];
        word[..bytes.len()].copy_from_slice(bytes);
        let word = importer.ir.i32(i32::from_le_bytes(word));
        importer.ir.assign(Place::new(array, offset, Alias::Any), word);
    }
    Ok(())
}
