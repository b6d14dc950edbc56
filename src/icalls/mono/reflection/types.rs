//! What a type is and how it relates to others: most of `RuntimeType` and `RuntimeTypeHandle`.

use super::objects::{Info, type_array};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::reflection::error::Result;
use crate::icalls::common::reflection::types::{attributes, element, element_code, is_assignable, token};
use crate::loader::{Primitive, Storage, Type, TypeDef, TypeKind};
use crate::vm::{Array, ByRef, Object, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Type" {
        "internal_from_handle(nint)" => |_: &Thread, ty: Type| Info(ty),
    }
    "Mono.RuntimeClassHandle" {
        "GetTypeFromClass(MonoClass*)" => |_: &Thread, class: usize| class,
    }
    "System.RuntimeType" {
        "get_DeclaringType()" => declaring_type,
        "GetInterfaces()" => interfaces,
        "GetPacking(int32&, int32&)" => packing,
        "GetTypeCodeImplInternal(Type)" => |_: &Thread, Info(ty): Info<Type>| type_code(ty),
        "make_array_type(int32)" => array_type,
        "make_byref_type()" => |_: &Thread, Info(ty): Info<Type>| derive(ty, TypeKind::ByRef(ty)),
        "MakePointerType(Type)" => |_: &Thread, Info(ty): Info<Type>| derive(ty, TypeKind::Pointer(ty)),
    }
    "System.RuntimeTypeHandle" {
        "GetArrayRank(RuntimeType)" => rank,
        "GetAttributes(RuntimeType)" => |_: &Thread, Info(ty): Info<Type>| attributes(ty),
        "GetBaseType(RuntimeType)" => base_type,
        "GetCorElementType(RuntimeType)" => |_: &Thread, Info(ty): Info<Type>| element_code(ty),
        "GetElementType(RuntimeType)" => |_: &Thread, Info(ty): Info<Type>| Info(element(ty)),
        "GetMetadataToken(RuntimeType)" => |_: &Thread, Info(ty): Info<Type>| token(ty).0,
        "HasReferences(RuntimeType)" => has_references,
        "IsByRefLike(RuntimeType)" => |_: &Thread, Info(ty): Info<Type>| -> Result<bool> { Ok(ty.is_by_ref_like()?) },
        "IsComObject(RuntimeType)" => |_: &Thread, Info(ty): Info<Type>| is_com_object(ty),
        "IsInstanceOfType(RuntimeType, object)" => is_instance,
        "is_subclass_of(nint, nint)" => is_subclass,
        "type_is_assignable_from(Type, Type)" =>
            |_: &Thread, Info(to): Info<Type>, Info(from): Info<Type>| is_assignable(to, from),
    }
};

fn declaring_type(_: &Thread, Info(ty): Info<Type>) -> Result<Info<Option<Type>>> {
    let def = match ty.kind {
        TypeKind::Class(def, _) => def.enclosing()?,
        TypeKind::Param(param) => Some(param.class),
        _ => None,
    };
    Ok(Info(def.map(TypeDef::as_type).transpose()?))
}

fn base_type(_: &Thread, Info(ty): Info<Type>) -> Result<Info<Option<Type>>> {
    const GLOBALS: u32 = 1;
    Ok(Info(if ty.def().is_some_and(|def| def.token.rid() == GLOBALS) { None } else { ty.parent()? }))
}

fn interfaces(thread: &Thread, Info(ty): Info<Type>) -> Result<Array<'_>> {
    let mut all = ty.interfaces()?.to_vec();
    for bound in ty.all_bounds()? {
        for &interface in bound.is_interface().then_some(&bound).into_iter().chain(bound.interfaces()?) {
            if !all.contains(&interface) {
                all.push(interface);
            }
        }
    }
    type_array(thread, &all)
}

fn packing(thread: &Thread, Info(ty): Info<Type>, packing: ByRef<u32>, size: ByRef<u32>) -> Result<()> {
    let row = ty.def().map(|def| def.assembly.image.class_layout(def.token));
    let row = row.transpose()?.unwrap_or_default();
    packing.set(thread, row.packing.into());
    size.set(thread, row.size);
    Ok(())
}

/// A `System.TypeCode`.
fn type_code(ty: Type) -> i32 {
    const OBJECT: i32 = 1;
    const CLASSES: [(&str, i32); 4] = [("DBNull", 2), ("Decimal", 15), ("DateTime", 16), ("String", 18)];
    match ty.storage {
        Storage::Primitive(Primitive::I | Primitive::U) => OBJECT,
        // From `Boolean` to `Double`, the two numberings have the same order.
        Storage::Primitive(primitive) => i32::from(primitive.element_type()) + 1,
        _ => CLASSES.iter().find(|(name, _)| ty.is("System", name)).map_or(OBJECT, |&(_, code)| code),
    }
}

fn is_com_object(ty: Type) -> bool {
    const IMPORT: u32 = 0x1000;
    !ty.is_interface() && attributes(ty) & IMPORT != 0
}

fn rank(_: &Thread, Info(ty): Info<Type>) -> u32 {
    if let TypeKind::Array(_, rank) = ty.kind { rank } else { 1 }
}

/// Rank zero asks for a vector.
fn array_type(_: &Thread, Info(ty): Info<Type>, rank: u32) -> Result<Info<Type>> {
    if ty.is_by_ref_like()? {
        return Err(ty.unloadable("it cannot be an array's element").into());
    }
    derive(ty, if rank == 0 { TypeKind::Vector(ty) } else { TypeKind::Array(ty, rank) })
}

fn derive(ty: Type, kind: TypeKind<'_>) -> Result<Info<Type>> {
    Ok(Info(ty.loader.intern(kind)?))
}

fn has_references(_: &Thread, Info(ty): Info<Type>) -> Result<bool> {
    Ok(match ty.array_element() {
        Some(element) => !element.value_layout()?.references.is_empty(),
        None => !ty.layout()?.references.is_empty(),
    })
}

fn is_instance(_: &Thread, Info(ty): Info<Type>, object: Option<Object>) -> Result<bool> {
    Ok(object.map_or(Ok(false), |object| object.is_instance_of(ty))?)
}

fn is_subclass(_: &Thread, child: Type, base: Type) -> Result<bool> {
    if child == base {
        return Ok(false);
    }
    let bounds = child.all_bounds()?;
    for ty in bounds.into_iter().filter(|bound| !bound.is_interface()).chain([child]) {
        if ty.lineage()?.any(|class| class == base) {
            return Ok(true);
        }
    }
    Ok(base == base.loader.basics().object)
}
