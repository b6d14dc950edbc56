//! Questions about types, answered without a `System.Type` where that can be done.

use std::mem::offset_of;

use crate::ir::Cond;
use crate::jit::Service;
use crate::jit::import::errors::invalid;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::{Deferred, Item, KnownClass};
use crate::loader::{Category, Method, Primitive, Result, Storage, Type, TypeData};
use crate::sharing::{LayoutWord, Need, SlotKey};

pub fn type_of_object(importer: &mut Importer<'_>, _: Method) -> Result<()> {
    let deferred = match importer.stack.pop()? {
        Item::Deferred(Deferred::Box(ty, _)) => Deferred::TypeOf(ty),
        other => {
            importer.push(other)?;
            match importer.pop_object()? {
                (_, KnownClass::Exactly(ty)) => Deferred::TypeOf(ty),
                (object, _) => Deferred::TypeOfVTable(importer.ir.vtable_of(object)),
            }
        }
    };
    importer.push_deferred(deferred)
}

fn pop_known_type(importer: &mut Importer<'_>) -> Result<Type> {
    match importer.stack.pop()? {
        Item::Deferred(Deferred::Token(ty) | Deferred::TypeOf(ty)) => Ok(ty),
        other => Err(other.mismatch("a type")),
    }
}

pub fn type_of_token(importer: &mut Importer<'_>, _: Method) -> Result<()> {
    let ty = pop_known_type(importer)?;
    importer.push_deferred(Deferred::TypeOf(ty))
}

/// There is one object per type, so types are equal when their references are.
pub fn equality(importer: &mut Importer<'_>, method: Method) -> Result<()> {
    importer.compare(if method.def.name == "op_Equality" { Cond::Eq } else { Cond::Ne })
}

pub fn is_value_type(importer: &mut Importer<'_>, _: Method) -> Result<()> {
    let ty = pop_known_type(importer)?;
    if ty.as_any_hole().is_some() {
        return importer.push_layout_flag(ty, LayoutWord::IS_VALUE_TYPE);
    }
    importer.push_bool(ty.is_value_type())
}

pub fn has_references(importer: &mut Importer<'_>, method: Method) -> Result<()> {
    let ty = method.args.first().ok_or_else(|| invalid("the method is not generic"))?;
    if ty.lacks_value_layout() {
        return importer.push_layout_flag(*ty, LayoutWord::HAS_REFERENCES);
    }
    importer.push_bool(!ty.value_layout()?.references.is_empty())
}

/// What kind of type `ty` is. Value types of one layout differ in that, so the code is not shared among them.
fn category(importer: &Importer<'_>, ty: Type) -> Result<Option<Category>> {
    importer.sharing.require_layout(&importer.cursor, ty)?;
    importer.sharing.require_exact(&importer.cursor, ty, Need::Comparison)?;
    Ok(ty.def().map(|def| def.category))
}

pub fn is_primitive(importer: &mut Importer<'_>, _: Method) -> Result<()> {
    let ty = pop_known_type(importer)?;
    importer.push_bool(matches!(category(importer, ty)?, Some(Category::Primitive(_))))
}

pub fn is_enum(importer: &mut Importer<'_>, _: Method) -> Result<()> {
    let ty = pop_known_type(importer)?;
    importer.push_bool(matches!(category(importer, ty)?, Some(Category::Enum(_))))
}

pub fn is_bitwise_equatable(importer: &mut Importer<'_>, method: Method) -> Result<()> {
    let ty = *method.args.first().ok_or_else(|| invalid("the method is not generic"))?;
    let is_number = matches!(category(importer, ty)?, Some(Category::Primitive(_) | Category::Enum(_)));
    importer.push_bool(is_number && !matches!(ty.storage, Storage::Primitive(Primitive::R4 | Primitive::R8)))
}

pub fn handle_of_object(importer: &mut Importer<'_>, _: Method) -> Result<()> {
    let (object, _) = importer.pop_object()?;
    let vtable = importer.ir.vtable_of(object);
    let handle = importer.ir.made_for_class(vtable, offset_of!(TypeData, handle), Service::TypeHandle);
    importer.push(Item::Native(handle))
}

pub fn address_of_handle(importer: &mut Importer<'_>, _: Method) -> Result<()> {
    let key = match importer.stack.pop()? {
        Item::Deferred(Deferred::Token(ty)) => SlotKey::TypeHandle(ty),
        Item::Deferred(Deferred::MemberToken(key)) => key,
        other => return Err(other.mismatch("a handle")),
    };
    let word = importer.handle(key)?;
    importer.push(Item::Native(word))
}
