//! The class `Marshal`: unmanaged memory, and the conversions of a platform invoke on request.

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::convert::text::Prefixed;
use super::convert::{Converter, Position, Structure};
use super::crossing::Crossing;
use super::directive::Encoding;
use super::imports;
use crate::icalls::pointer::{Pointer, allocate_text, free};
use crate::icalls::reflection::objects::method_in;
use crate::icalls::{Bindings, Class, bindings};
use crate::jit::Native;
use crate::loader::{Method, Type};
use crate::metadata::flags::MethodFlags;
use crate::vm::{Array, Fault, Natives, Object, Result, Str, Thread};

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

        "PtrToStringAnsi(nint)" => |thread: &Thread, text: Option<Pointer>| Encoding::Utf8.read(thread, text),
        "PtrToStringUni(nint)" => |thread: &Thread, text: Option<Pointer>| Encoding::Utf16.read(thread, text),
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
        "GetDelegateForFunctionPointerInternal(nint, Type)" => |thread: &Thread, function: Pointer, ty: Object| {
            imports::delegate_for(thread, function, thread.type_of(ty)?)
        },
        "Prelink(MethodInfo)" => prelink_method,
        "PrelinkAll(Type)" => prelink_type,
        // There are none without COM.
        "IsComObject(object)" => |_: &Thread, _: Option<Object>| false,
    }
};

fn required<T>(thread: &Thread, argument: Option<T>, name: &str) -> Result<T> {
    argument.ok_or_else(|| thread.throw(Fault::ArgumentNull, name))
}

fn reallocate(thread: &Thread, old: Option<Pointer>, size: usize) -> Result<usize> {
    // SAFETY: the program vouches that the block came from here.
    let block = unsafe { libc::realloc(old.map_or(0, Pointer::address) as *mut _, size.max(1)) };
    if block.is_null() { Err(thread.out_of_memory()) } else { Ok(block.expose_provenance()) }
}

/// Where `count` elements of an array of numbers start, and their size in bytes.
fn elements(thread: &Thread, array: Array, start: i32, count: i32) -> Result<(Pointer, usize)> {
    let first = array.range(start as usize, count as usize);
    let outside = || thread.throw(Fault::Argument, "The range does not lie inside the array.");
    Ok((Pointer::to(first.ok_or_else(outside)?), count as usize * array.vtable().element_size as usize))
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
    Ok(Pointer::to_elements(array).plus(offset).address())
}

fn read_counted<const IS_WIDE: bool>(thread: &Thread, text: Option<Pointer>, count: i32) -> Result<Str> {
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

fn read_prefixed_string(thread: &Thread, text: Option<Pointer>) -> Result<Str> {
    Prefixed(Encoding::Utf16).read(thread, required(thread, text, "ptr")?)
}

#[derive(Default)]
struct Structures(Mutex<HashMap<Type, &'static Structure>>);

fn structure_of(thread: &Thread, ty: Type) -> Result<&'static Structure> {
    let known = &thread.vm.state::<Structures>().0;
    if let Some(structure) = known.lock().get(&ty) {
        return Ok(structure);
    }
    let structure =
        Structure::of(ty, Position::Argument).map_err(|refusal| refusal.thrown(thread, Fault::Argument))?;
    Ok(known.lock().entry(ty).or_insert_with(|| thread.vm.loader.arena.alloc(structure)))
}

fn type_argument(thread: &Thread, ty: Option<Object>, name: &str) -> Result<Type> {
    thread.type_of(required(thread, ty, name)?)
}

fn size_of_type(thread: &Thread, ty: Option<Object>) -> Result<i32> {
    let ty = type_argument(thread, ty, "t")?;
    if ty == thread.vm.loader.basics().void {
        return Ok(1);
    } else if matches!(ty.kind, crate::loader::TypeKind::Pointer(_)) {
        return Ok(size_of::<usize>() as i32);
    }
    Ok(structure_of(thread, ty)?.c_type().size() as i32)
}

fn offset_of(thread: &Thread, ty: Option<Object>, name: Option<Str>) -> Result<usize> {
    let (ty, name) = (type_argument(thread, ty, "t")?, required(thread, name, "fieldName")?.to_string());
    let missing = || thread.throw(Fault::Argument, &format!("'{ty}' has no marshalled field '{name}'."));
    structure_of(thread, ty)?.offset_of(&name).ok_or_else(missing)
}

fn write_structure(
    thread: &Thread,
    value: Option<Object>,
    native: Option<Pointer>,
    frees_old: bool,
) -> Result<()> {
    let (value, native) = (required(thread, value, "structure")?, required(thread, native, "ptr")?);
    let structure = structure_of(thread, value.ty())?;
    if frees_old {
        structure.release(native);
    }
    Crossing::run(thread, |cx| structure.to_native(cx, Pointer::to(value.value()), native))
}

fn fill_object(thread: &Thread, native: Option<Pointer>, object: Option<Object>) -> Result<()> {
    let (native, object) = (required(thread, native, "ptr")?, required(thread, object, "structure")?);
    if object.ty().is_value_type() {
        return Err(thread.throw(Fault::Argument, "The structure must not be a value type."));
    }
    let structure = structure_of(thread, object.ty())?;
    Crossing::run(thread, |cx| structure.to_managed(cx, native, Pointer::to(object.value())))
}

fn read_structure(thread: &Thread, native: Option<Pointer>, ty: Option<Object>) -> Result<Option<Object>> {
    let Some(native) = native else { return Ok(None) };
    let ty = type_argument(thread, ty, "structureType")?;
    let structure = structure_of(thread, ty)?;
    let object = if ty.is_reference() {
        thread.construct(thread.load(ty.constructor(&[]))?, &[])
    } else {
        thread.new_object(ty)
    }?;
    Crossing::run(thread, |cx| structure.to_managed(cx, native, Pointer::to(object.value())))?;
    Ok(Some(object))
}

fn destroy_structure(thread: &Thread, native: Option<Pointer>, ty: Option<Object>) -> Result<()> {
    let (native, ty) = (required(thread, native, "ptr")?, type_argument(thread, ty, "structuretype")?);
    structure_of(thread, ty).map(|structure| structure.release(native))
}

/// Throws what the first call of a platform invoke would.
fn prelink(thread: &Thread, method: Method) -> Result<()> {
    let is_import = method.def.flags.contains(MethodFlags::PINVOKE)
        && matches!(thread.load(Bindings.find(thread.vm, method))?, Native::Listed(..));
    if is_import { imports::link(thread, method).map(drop) } else { Ok(()) }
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
