//! What the library takes for a `MethodTable`: a record beside each type that it asks about.
//!
//! Some sixty of its methods read that structure of .NET's own runtime. The record has the fields that they read,
//! at the same offsets, and nothing else.

use std::mem::offset_of;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicUsize};

use super::arguments::{OnStack, TypeHandle};
use crate::abi::{WORD, object};
use crate::icalls::binding::{Class, bindings};
use crate::loader::{self, Category, Known, Storage, Type, TypeKind, dotnet, queries};
use crate::vm::{Result, Thread, Vm, handles};

pub const BINDINGS: &[Class] = bindings! {
    "System.Runtime.CompilerServices.MethodTable" {
        "GetNumInstanceFieldBytes()" => |thread: &Thread, TypeHandle(ty): TypeHandle| thread.load(field_bytes(ty)),
        "GetPrimitiveCorElementType()" => |_: &Thread, TypeHandle(ty): TypeHandle| element_type(ty, true),
        "InstantiationArg0()" => |_: &Thread, TypeHandle(ty): TypeHandle| TypeHandle(ty.args().first().copied().unwrap_or(ty)),
        "GetMethodTableMatchingParentClass(MethodTable*)" => matching_ancestor,
        // No type is collectible.
        "GetLoaderAllocatorHandle()" => |_: &Thread| 0usize,
    }
    "QCall" {
        "TypeHandle_GetCorElementType" => |_: &Thread, TypeHandle(ty): TypeHandle| i32::from(element_type(ty, false)),
        "RuntimeTypeHandle_GetRuntimeTypeFromHandleSlow" => expose,
    }
};

const HAS_ELEMENT_SIZE: u32 = 0x8000_0000;
const HAS_GENERIC_PARAMETERS: u32 = 0x2000_0000;
const HAS_REFERENCES: u32 = 0x0100_0000;
const HAS_FINALIZER: u32 = 0x0010_0000;
const STRUCT: u32 = 0x4_0000;
const NULLABLE: u32 = 0x5_0000;
const ENUM: u32 = 0x6_0000;
const PRIMITIVE: u32 = 0x7_0000;
const ARRAY: u32 = 0x8_0000;
const INTERFACE: u32 = 0xc_0000;
// These share their bits with the element size.
const BY_REF_LIKE: u32 = 0x1000;
const HAS_DEFAULT_CONSTRUCTOR: u32 = 0x200;
const INSTANTIATION: u32 = 0x10;
const GENERIC_DEFINITION: u32 = 0x30;

/// The bit of a handle which says that it is no class or array, so that its record is a `TypeDesc`.
const TYPE_DESC: usize = 2;

#[repr(C)]
pub struct Record {
    flags: u32,
    /// The size of an instance without its elements, and of the word that .NET has before it.
    base_size: u32,
    /// The `RuntimeType`, in a `TypeDesc`.
    exposed: AtomicUsize,
    parent: usize,
    ty: Type,
    /// The address of `auxiliary`.
    auxiliary_address: AtomicUsize,
    /// For `Nullable<T>`, the address of `argument`.
    arguments: AtomicUsize,
    /// For an array, the handle of its element. For `Nullable<T>`, the address of `arguments`.
    element: AtomicUsize,
    value_offset: u32,
    value_size: u32,
    /// For `Nullable<T>`, the handle of `T`.
    argument: usize,
    auxiliary: Auxiliary,
}

#[repr(C)]
#[derive(Default)]
pub struct Auxiliary {
    /// The answers that the library has had from the runtime, so that it need not ask again.
    pub flags: AtomicU32,
    module: usize,
    /// The `RuntimeType`, which lasts as long as the runtime.
    exposed: AtomicUsize,
}

const _: () = assert!(WORD != 8 || offset_of!(Record, ty) == handles::TYPE_IN_RECORD);

/// Fails unless the library expects the fields where a [`Record`] has them.
pub fn check_layout(vm: &Vm) -> loader::Result<()> {
    for (field, offset) in [
        (dotnet::MethodTable::Flags, offset_of!(Record, flags)),
        (dotnet::MethodTable::BaseSize, offset_of!(Record, base_size)),
        (dotnet::MethodTable::ParentMethodTable, offset_of!(Record, parent)),
        (dotnet::MethodTable::AuxiliaryData, offset_of!(Record, auxiliary_address)),
        (dotnet::MethodTable::ElementType, offset_of!(Record, element)),
        (dotnet::MethodTable::NullableValueAddrOffset, offset_of!(Record, value_offset)),
    ] {
        let found = field.resolve(vm.loader)?;
        if found.offset()? as usize != offset {
            return Err(field.unexpected(found.owner));
        }
    }
    Ok(())
}

fn address<T>(place: &T) -> usize {
    std::ptr::from_ref(place).expose_provenance()
}

/// A new record for `ty`, as its handle.
pub fn make(vm: &Vm, ty: Type) -> loader::Result<usize> {
    let is_class_or_array =
        matches!(ty.kind, TypeKind::Class(..) | TypeKind::Vector(_) | TypeKind::Array(..));
    let handle_of = |other: Option<Type>| other.map_or(Ok(0), |other| vm.type_handle(other));
    let mut record = Record {
        flags: 0,
        base_size: 0,
        exposed: AtomicUsize::new(0),
        parent: 0,
        ty,
        auxiliary_address: AtomicUsize::new(0),
        arguments: AtomicUsize::new(0),
        element: AtomicUsize::new(handle_of(ty.array_element())?),
        value_offset: 0,
        value_size: 0,
        argument: handle_of(ty.nullable_value())?,
        auxiliary: Auxiliary::default(),
    };
    if is_class_or_array {
        (record.flags, record.base_size) = describe(ty)?;
        // The class of a module's global members extends nothing.
        let is_root = ty.is_interface() || ty.def().is_some_and(|def| def.token.rid() == 1);
        record.parent = handle_of(ty.parent()?.filter(|_| !is_root))?;
    }
    if let Some(nullable) = ty.as_nullable().filter(|_| ty.is_closed()) {
        (record.value_offset, record.value_size) =
            (nullable.value_field()?.offset()?, nullable.value.size()?);
    }
    let record = vm.loader.arena.alloc(record);
    record.auxiliary_address.store(address(&record.auxiliary), Relaxed);
    if record.argument != 0 {
        record.arguments.store(address(&record.argument), Relaxed);
        record.element.store(address(&record.arguments), Relaxed);
    }
    Ok(address(record) | if is_class_or_array { 0 } else { TYPE_DESC })
}

/// The flags and the base size of a class or an array.
fn describe(ty: Type) -> loader::Result<(u32, u32)> {
    let flag = |holds: bool, flag: u32| if holds { flag } else { 0 };
    let open = flag(!ty.is_closed(), HAS_GENERIC_PARAMETERS);
    let with_header = |size: i32| size as u32 + WORD as u32;
    let Some(def) = ty.def() else {
        let element =
            ty.array_element().filter(|element| element.is_closed()).map(Type::value_layout).transpose()?;
        // .NET allows no larger element.
        let size = element.map_or(WORD as u32, |layout| layout.size.min(u16::MAX.into()));
        let references = flag(element.is_some_and(|layout| !layout.references.is_empty()), HAS_REFERENCES);
        return Ok((
            HAS_ELEMENT_SIZE | ARRAY | open | references | size,
            with_header(queries::elements_offset(ty)),
        ));
    };
    if ty == ty.loader.basics().string {
        let character = size_of::<u16>() as i32;
        return Ok((HAS_ELEMENT_SIZE | character as u32, with_header(object::CHARS + character)));
    }
    let mut flags = open
        | match def.category {
            Category::Class => 0,
            Category::Interface => INTERFACE,
            Category::Struct if ty.nullable_value().is_some() => NULLABLE,
            Category::Struct => STRUCT,
            Category::Enum(_) => ENUM,
            Category::Primitive(_) | Category::Void => PRIMITIVE,
        };
    flags |= flag(ty.is_by_ref_like()?, BY_REF_LIKE);
    if def.arity != 0 {
        flags |= if ty == def.as_type()? { GENERIC_DEFINITION } else { INSTANTIATION };
    }
    if !ty.is_closed() || ty.is_interface() || ty.storage == Storage::Void {
        return Ok((flags, with_header(object::FIELDS)));
    }
    // Only `Array.Initialize` asks, and only of a struct.
    flags |= flag(ty.storage == Storage::Struct && ty.constructor(&[]).is_ok(), HAS_DEFAULT_CONSTRUCTOR);
    flags |= flag(!ty.layout()?.references.is_empty(), HAS_REFERENCES);
    flags |= flag(queries::has_finalizer(ty)?, HAS_FINALIZER);
    let size = queries::instance_size(ty)?.next_multiple_of(object::ALIGNMENT as u32);
    Ok((flags, with_header(size as i32)))
}

/// The record of a type.
pub fn of(thread: &Thread, ty: Type) -> Result<&'static Record> {
    let handle = thread.load(thread.vm.type_handle(ty))?;
    // SAFETY: `make` made the handle from a record in the arena.
    Ok(unsafe { &*std::ptr::with_exposed_provenance(handle & !TYPE_DESC) })
}

impl Record {
    /// Notes answers for the library to read.
    pub fn remember(&self, flags: u32) {
        self.auxiliary.flags.fetch_or(flags, Release);
    }
}

fn expose<'t>(thread: &'t Thread, TypeHandle(ty): TypeHandle, result: OnStack<'t>) -> Result<()> {
    let (object, record) = (thread.type_object(ty)?, of(thread, ty)?);
    record.exposed.store(object.address(), Release);
    record.auxiliary.exposed.store(object.address(), Release);
    result.set(thread, object);
    Ok(())
}

fn field_bytes(ty: Type) -> loader::Result<u32> {
    if ty.is_reference() { Ok(queries::instance_size(ty)? - object::FIELDS as u32) } else { ty.size() }
}

/// The code of a type in a signature (ECMA-335 II.23.1.16). A string or an instantiation is just a class or a struct.
pub fn element_type(ty: Type, sees_through_enum: bool) -> u8 {
    match (ty.kind, ty.storage) {
        (TypeKind::Pointer(_), _) => 0x0f,
        (TypeKind::ByRef(_), _) => 0x10,
        (TypeKind::Array(..), _) => 0x14,
        (TypeKind::Vector(_), _) => 0x1d,
        (TypeKind::Param(param), _) if param.method.is_some() => 0x1e,
        (TypeKind::Param(_), _) => 0x13,
        (_, Storage::Void) => 0x01,
        (_, Storage::Primitive(primitive)) if sees_through_enum || !ty.is_enum() => primitive.element_type(),
        _ if ty == ty.loader.basics().typed_reference => 0x16,
        _ if ty.is_value_type() => 0x11,
        _ => 0x12,
    }
}

/// The ancestor of a type, or the type itself, that has the same definition as `like`.
fn matching_ancestor(
    thread: &Thread,
    TypeHandle(ty): TypeHandle,
    TypeHandle(like): TypeHandle,
) -> Result<usize> {
    let found = thread.load(ty.lineage())?.find(|class| class.def() == like.def());
    found.map_or(Ok(0), |class| thread.load(thread.vm.type_handle(class)))
}
