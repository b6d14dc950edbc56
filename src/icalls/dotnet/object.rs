//! Objects, values and strings: identity, copies, interning, and what `RuntimeHelpers` asks for.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU8, AtomicU16};

use super::arguments::{Bool, OnStack, QCall, QCallType, TypeHandle};
use super::method_table;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::runtime_helpers::{SUFFICIENT_STACK, run_class_constructor};
use crate::loader::{self, Field, Known, Primitive, Storage, Type, dotnet, known};
use crate::vm::{ByRef, Fault, Object, Result, Thread, values};

/// The two forms of `Interlocked` for integers that the compiler has no atomic operation for.
macro_rules! narrow_atomic {
    ($atomic:ty, $integer:ty, |$cell:ident $(, $operand:ident)*| $operation:expr) => {
        |_: &Thread, variable: ByRef<$integer>, $($operand: $integer),*| {
            // SAFETY: a variable of that type is there.
            let $cell = unsafe { <$atomic>::from_ptr(variable.address() as *mut $integer) };
            $operation
        }
    };
}

pub const BINDINGS: &[Class] = bindings! {
    "System.Runtime.CompilerServices.RuntimeHelpers" {
        // Zero would mean that it has none yet.
        "TryGetHashCode(object)" => |_: &Thread, object: Option<Object>| object.map_or(0, identity_hash),
        "ContentEquals(object, object)" => content_equals,
        "TryEnsureSufficientExecutionStack()" => |thread: &Thread| thread.remaining_stack() >= SUFFICIENT_STACK,
    }
    "System.RuntimeTypeHandle" {
        "InternalAllocNoChecks_FastPath(MethodTable*)" => allocate,
    }
    "System.Buffer" {
        "BulkMoveWithWriteBarrierInternal(uint8&, uint8&, nuint)" => move_references,
    }
    "System.Threading.Interlocked" {
        "Exchange(uint8&, uint8)" => narrow_atomic!(AtomicU8, u8, |cell, value| cell.swap(value, SeqCst)),
        "Exchange(uint16&, uint16)" => narrow_atomic!(AtomicU16, u16, |cell, value| cell.swap(value, SeqCst)),
        "CompareExchange(uint8&, uint8, uint8)" => narrow_atomic!(AtomicU8, u8, |cell, value, expected| {
            cell.compare_exchange(expected, value, SeqCst, SeqCst).unwrap_or_else(|found| found)
        }),
        "CompareExchange(uint16&, uint16, uint16)" => narrow_atomic!(AtomicU16, u16, |cell, value, expected| {
            cell.compare_exchange(expected, value, SeqCst, SeqCst).unwrap_or_else(|found| found)
        }),
    }
    "QCall" {
        "ObjectNative_GetHashCodeSlow" => |_: &Thread, object: OnStack| object.get().map_or(0, identity_hash),
        "ObjectNative_AllocateUninitializedClone" => blank_clone,
        "RuntimeTypeHandle_InternalAlloc" => allocate_initialized,
        "RuntimeTypeHandle_InternalAllocNoChecks" => |thread: &'t Thread, ty: TypeHandle, result: OnStack<'t>| {
            allocate(thread, ty).map(|object| result.set(thread, object))
        },
        "RuntimeTypeHandle_AllocateTypeAssociatedMemory" => associated_memory,
        "ReflectionInvocation_RunClassConstructor" => |thread: &Thread, QCall(TypeHandle(ty)): QCallType| {
            run_class_constructor(thread, ty)
        },
        "ReflectionInvocation_SizeOf" => size_of_type,
        // A method is compiled at its first call, and nothing can go wrong there that could not here.
        "ReflectionInvocation_CompileMethod" => |_: &Thread| (),
        "ReflectionInvocation_PrepareDelegate" => |_: &Thread| (),
        "ReflectionInvocation_PrepareMethod" => |_: &Thread| (),
        "MethodTable_CanCompareBitsOrUseFastGetHashCode" => compares_as_bits,
        "ValueType_GetHashCodeStrategy" => hash_strategy,
        "Stream_HasOverriddenSlow" => overrides_asynchronous_pair,
        "String_Intern" => intern,
        "String_IsInterned" => find_interned,
        "Buffer_Clear" => |_: &Thread, start: Pointer, count: usize| start.clear(count),
        "Buffer_MemMove" => |thread: &Thread, to: Pointer, from: Pointer, count: usize| {
            // The library has pinned both.
            thread.mutator.blocking(|| to.copy_from(from, count))
        },
    }
};

fn identity_hash(object: Object) -> i32 {
    object.identity_hash().max(1)
}

/// Of two boxes of one type.
fn content_equals(thread: &Thread, a: Object, b: Object) -> Result<bool> {
    let size = thread.load(a.ty().size())? as usize;
    // SAFETY: only the bytes of the values are read.
    let (first, second) = unsafe { (Pointer::to(a.value()), Pointer::to(b.value())) };
    Ok(a.ty() == b.ty() && first.bytes(size) == second.bytes(size))
}

fn allocate(thread: &Thread, TypeHandle(ty): TypeHandle) -> Result<Object<'_>> {
    thread.allocate(thread.load(thread.vm.vtable(ty))?, 0)
}

fn allocate_initialized<'t>(
    thread: &'t Thread,
    TypeHandle(ty): TypeHandle,
    result: OnStack<'t>,
) -> Result<()> {
    let object = thread.new_object(ty)?;
    thread.vm.initializers.run(thread, ty)?;
    result.set(thread, object);
    Ok(())
}

/// The library copies the contents itself, and the length and the bounds with them.
fn blank_clone<'t>(thread: &'t Thread, variable: OnStack<'t>) -> Result<()> {
    let original = variable.object(thread)?;
    let length = match (original.as_array(), original.as_str()) {
        (Some(array), _) => array.len(),
        (_, string) => string.map_or(0, |string| string.chars().len()),
    };
    variable.set(thread, thread.allocate(original.vtable(), length as u32)?);
    Ok(())
}

fn move_references(thread: &Thread, to: Option<Pointer>, from: Option<Pointer>, size: usize) {
    if let Some((to, from)) = to.zip(from) {
        // SAFETY: whoever made the pointers vouches for them.
        unsafe { values::move_references(thread, to.address(), from.address(), size) };
    }
}

fn associated_memory(thread: &Thread, _: QCallType, size: u32) -> Result<usize> {
    let memory = thread.vm.loader.arena.zeroed(size as usize).ok_or_else(|| thread.out_of_memory())?;
    Ok(memory.as_ptr().expose_provenance())
}

fn size_of_type(thread: &Thread, QCall(TypeHandle(ty)): QCallType) -> Result<i32> {
    if !ty.is_closed() || ty.storage == Storage::Void { Ok(-1) } else { Ok(thread.load(ty.size())? as i32) }
}

fn instance_fields(owner: Type) -> loader::Result<impl Iterator<Item = Field>> {
    let defs = owner.def().map(|def| def.fields()).transpose()?.unwrap_or_default();
    Ok(defs.iter().filter(|def| !def.is_static()).map(move |def| Field { owner, def }))
}

fn overrides(ty: Type, declared: loader::KnownMethod) -> loader::Result<bool> {
    let found = ty.require_virtual(declared.resolve(ty.loader)?)?;
    Ok(found.owner == ty)
}

fn is_inline_array(ty: Type) -> loader::Result<bool> {
    Ok(ty.def().map(|def| def.inline_array_length()).transpose()?.flatten().is_some())
}

/// Whether two values of a type are equal just if their bytes are.
fn is_plain_bits(ty: Type) -> loader::Result<bool> {
    match ty.storage {
        Storage::Primitive(primitive) => return Ok(!matches!(primitive, Primitive::R4 | Primitive::R8)),
        Storage::Struct => {}
        _ => return Ok(false),
    }
    if is_inline_array(ty)?
        || overrides(ty, known::Object::Equals)?
        || overrides(ty, known::Object::GetHashCode)?
    {
        return Ok(false);
    }
    let mut size = 0;
    for field in instance_fields(ty)? {
        if !is_plain_bits(field.ty()?)? {
            return Ok(false);
        }
        size += field.ty()?.size()?;
    }
    Ok(size == ty.size()?)
}

fn compares_as_bits(thread: &Thread, TypeHandle(ty): TypeHandle) -> Result<Bool> {
    const IS_KNOWN: u32 = 2;
    const HOLDS: u32 = 4;
    if thread.load(is_inline_array(ty))? {
        return Err(
            thread.throw(Fault::NotSupported, "An inline array has no built-in Equals or GetHashCode.")
        );
    }
    let holds = thread.load(is_plain_bits(ty))?;
    method_table::of(thread, ty)?.remember(IS_KNOWN | if holds { HOLDS } else { 0 });
    Ok(Bool(holds))
}

/// How the library is to hash a struct: by its first field that is not a null reference.
fn hash_strategy(
    thread: &Thread,
    _: TypeHandle,
    boxed: OnStack,
    offset: ByRef<u32>,
    size: ByRef<u32>,
    class: ByRef<usize>,
) -> Result<i32> {
    const NO_FIELD: i32 = 0;
    const REFERENCE: i32 = 1;
    const DOUBLE: i32 = 2;
    const SINGLE: i32 = 3;
    const BYTES: i32 = 4;
    const OWN_METHOD: i32 = 5;
    let boxed = boxed.object(thread)?;
    let mut value = boxed.unboxed();
    while let Some(outer) = value.take() {
        for field in thread.load(instance_fields(outer.ty()))? {
            let Some(variable) = thread.load(outer.field(field))? else { continue };
            let ty = variable.ty();
            offset.set(thread, (variable.address() - boxed.value().address()) as u32);
            size.set(thread, thread.load(ty.size())?);
            return Ok(match ty.storage {
                Storage::Reference if variable.boxed(thread)?.is_none() => continue,
                Storage::Reference => REFERENCE,
                Storage::Primitive(Primitive::R8) => DOUBLE,
                Storage::Primitive(Primitive::R4) => SINGLE,
                _ if thread.load(is_plain_bits(ty))? => BYTES,
                _ if thread.load(overrides(ty, known::Object::GetHashCode))? => {
                    class.set(thread, thread.load(thread.vm.type_handle(ty))?);
                    OWN_METHOD
                }
                _ => {
                    value = Some(variable);
                    break;
                }
            });
        }
    }
    Ok(NO_FIELD)
}

/// Whether a stream has its own `BeginRead` or `EndRead`, or the like for writing.
fn overrides_asynchronous_pair(
    thread: &Thread,
    TypeHandle(ty): TypeHandle,
    Bool(is_read): Bool,
) -> Result<Bool> {
    const IS_KNOWN: u32 = 0x400;
    const READS: u32 = 0x800;
    const WRITES: u32 = 0x1000;
    let is_own = |declared| {
        let declared = thread.known(declared)?;
        Result::Ok(thread.resolve_virtual(ty, declared)? != declared)
    };
    let reads = is_own(dotnet::Stream::BeginRead)? || is_own(dotnet::Stream::EndRead)?;
    let writes = is_own(dotnet::Stream::BeginWrite)? || is_own(dotnet::Stream::EndWrite)?;
    let flags = if reads { READS } else { 0 } | if writes { WRITES } else { 0 };
    method_table::of(thread, ty)?.remember(IS_KNOWN | flags);
    Ok(Bool(if is_read { reads } else { writes }))
}

fn intern<'t>(thread: &'t Thread, string: OnStack<'t>) -> Result<()> {
    string.set(thread, *thread.vm.strings.intern(thread, string.string(thread)?));
    Ok(())
}

fn find_interned<'t>(thread: &'t Thread, string: OnStack<'t>) -> Result<()> {
    string.set(thread, thread.vm.strings.find(thread, string.string(thread)?.chars()).map(|found| *found));
    Ok(())
}
