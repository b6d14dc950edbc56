//! The class `Marshal`.

use super::reflection::members::method_in;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::interop::convert::text::Prefixed;
use crate::icalls::common::interop::directive::Encoding;
use crate::icalls::common::interop::imports;
use crate::icalls::common::interop::marshal::{
    destroy_structure, fill_object, offset_of, prelink, read_structure, reallocate, required, size_of_type,
    type_argument, write_structure,
};
use crate::icalls::common::pointer::{Pointer, allocate_text, free};
use crate::vm::{Array, Fault, Object, Result, Str, Thread, last_error};

pub const BINDINGS: &[Class] = bindings! {
    "System.Runtime.InteropServices.Marshal" {
        "AllocHGlobal(nint)" => |thread: &Thread, size: usize| reallocate(thread, None, size),
        "ReAllocHGlobal(nint, nint)" => reallocate,
        "FreeHGlobal(nint)" => free,
        "AllocCoTaskMem(int32)" => |thread: &Thread, size: i32| reallocate(thread, None, size as usize),
        "AllocCoTaskMemSize(nuint)" => |thread: &Thread, size: usize| reallocate(thread, None, size),
        "ReAllocCoTaskMem(nint, int32)" => |thread: &Thread, old: Option<Pointer>, size: i32| {
            reallocate(thread, old, size as usize)
        },
        "FreeCoTaskMem(nint)" => free,
        "copy_to_unmanaged_fixed(Array, int32, nint, int32, void*)" => copy_to_unmanaged,
        "copy_from_unmanaged_fixed(nint, int32, Array, int32, void*)" => copy_from_unmanaged,
        "UnsafeAddrOfPinnedArrayElement(Array, int32)" => element_address,

        "PtrToStringAnsi(nint)" => |thread: &'t Thread, text: Option<Pointer>| Encoding::Utf8.read(thread, text),
        "PtrToStringUni(nint)" => |thread: &'t Thread, text: Option<Pointer>| Encoding::Utf16.read(thread, text),
        "PtrToStringAnsi(nint, int32)" => read_counted::<false>,
        "PtrToStringUni(nint, int32)" => read_counted::<true>,
        "StringToHGlobalAnsi(char*, int32)" => copy_string::<false>,
        "StringToHGlobalUni(char*, int32)" => copy_string::<true>,
        "BufferToBSTR(char*, int32)" => new_prefixed_string,
        "PtrToStringBSTR(nint)" => read_prefixed_string,
        "FreeBSTR(nint)" => |thread: &Thread, text: Option<Pointer>| free(thread, text.map(Prefixed::block_of)),

        "SizeOf(Type)" => size_of_type,
        "OffsetOf(Type, string)" => offset_of,
        "StructureToPtr(object, nint, bool)" => write_structure,
        "PtrToStructure(nint, object)" => fill_object,
        "PtrToStructure(nint, Type)" => read_structure,
        "DestroyStructure(nint, Type)" => destroy_structure,

        "GetFunctionPointerForDelegateInternal(Delegate)" => imports::pointer_for,
        "GetDelegateForFunctionPointerInternal(nint, Type)" => |thread: &'t Thread, function: Pointer, ty: Object<'t>| {
            imports::delegate_for(thread, function, thread.type_of(ty)?)
        },
        "GetLastWin32Error()" => |_: &Thread| last_error::get(),
        "SetLastWin32Error(int32)" => |_: &Thread, error: i32| last_error::set(error),
        "Prelink(MethodInfo)" => prelink_method,
        "PrelinkAll(Type)" => prelink_type,
        // There are none without COM.
        "IsComObject(object)" => |_: &Thread, _: Option<Object>| false,
    }
};

/// Where `count` elements of an array of numbers start, and their size in bytes.
fn elements(thread: &Thread, array: Array, start: i32, count: i32) -> Result<(Pointer, usize)> {
    let first = array.range(start as usize, count as usize);
    let outside = || thread.throw(Fault::Argument, "The range does not lie inside the array.");
    // SAFETY: the array is of numbers, and has that many bytes from there.
    Ok((
        unsafe { Pointer::to(first.ok_or_else(outside)?) },
        count as usize * array.vtable().element_size as usize,
    ))
}

fn copy_to_unmanaged(
    thread: &Thread,
    source: Option<Array>,
    start: i32,
    target: Option<Pointer>,
    count: i32,
    _pinned: usize,
) -> Result<()> {
    let (first, size) = elements(thread, required(thread, source, "source")?, start, count)?;
    required(thread, target, "destination").map(|target| target.write(first.bytes(size)))
}

fn copy_from_unmanaged(
    thread: &Thread,
    source: Option<Pointer>,
    start: i32,
    target: Option<Array>,
    count: i32,
    _pinned: usize,
) -> Result<()> {
    let (first, size) = elements(thread, required(thread, target, "destination")?, start, count)?;
    required(thread, source, "source").map(|source| first.write(source.bytes(size)))
}

fn element_address(thread: &Thread, array: Option<Array>, index: i32) -> Result<usize> {
    let array = required(thread, array, "arr")?;
    let offset = (index as usize).wrapping_mul(array.vtable().element_size as usize);
    Ok((array.address() + array.vtable().base_size as usize).wrapping_add(offset))
}

fn read_counted<const IS_WIDE: bool>(thread: &Thread, text: Option<Pointer>, count: i32) -> Result<Str<'_>> {
    let count =
        usize::try_from(count).map_err(|_| thread.throw(Fault::Argument, "The length is negative."))?;
    Encoding::wide_if(IS_WIDE).decode(thread, required(thread, text, "ptr")?, count)
}

fn copy_string<const IS_WIDE: bool>(thread: &Thread, chars: Option<Pointer>, count: u32) -> Result<usize> {
    let Some(chars) = chars else { return Ok(0) };
    let chars: Vec<_> = chars.utf16().take(count as usize).collect();
    allocate_text(thread, &Encoding::wide_if(IS_WIDE).encode(&chars))
}

fn new_prefixed_string(thread: &Thread, chars: Option<Pointer>, count: u32) -> Result<usize> {
    let Some(chars) = chars else { return Ok(0) };
    Prefixed(Encoding::Utf16).allocate(thread, &chars.utf16().take(count as usize).collect::<Vec<_>>())
}

fn read_prefixed_string(thread: &Thread, text: Option<Pointer>) -> Result<Str<'_>> {
    Prefixed(Encoding::Utf16).read(thread, required(thread, text, "ptr")?)
}

fn prelink_method(thread: &Thread, method: Option<Object>) -> Result<()> {
    let method = thread.load(method_in(required(thread, method, "m")?))?;
    method.map_or(Ok(()), |method| prelink(thread, method))
}

fn prelink_type(thread: &Thread, ty: Option<Object>) -> Result<()> {
    let ty = type_argument(thread, ty, "c")?;
    let methods = thread.load(ty.def().map(|def| def.methods()).transpose())?.unwrap_or_default();
    methods.iter().try_for_each(|def| prelink(thread, thread.load(def.on(ty))?))
}
