//! The work of the class `Marshal`: unmanaged memory, and a platform invoke's conversions on request.

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::convert::converter::{Converter, Position};
use super::convert::structs::Structure;
use super::crossing::Crossing;
use super::imports;
use crate::icalls::common::pointer::Pointer;
use crate::jit::{Host, Native};
use crate::loader::{Method, Type, TypeKind};
use crate::metadata::flags::MethodFlags;
use crate::vm::{Fault, Object, Result, Str, Thread};

pub fn required<T>(thread: &Thread, argument: Option<T>, name: &str) -> Result<T> {
    argument.ok_or_else(|| thread.throw(Fault::ArgumentNull, name))
}

pub fn reallocate(thread: &Thread, old: Option<Pointer>, size: usize) -> Result<usize> {
    // SAFETY: the program vouches that the block came from here.
    let block = unsafe { libc::realloc(old.map_or(0, Pointer::address) as *mut _, size.max(1)) };
    if block.is_null() { Err(thread.out_of_memory()) } else { Ok(block.expose_provenance()) }
}

#[derive(Default)]
struct Structures(Mutex<HashMap<Type, &'static Structure>>);

pub fn structure_of(thread: &Thread, ty: Type) -> Result<&'static Structure> {
    let known = &thread.vm.state::<Structures>().0;
    if let Some(structure) = known.lock().get(&ty) {
        return Ok(structure);
    }
    let structure =
        Structure::of(ty, Position::Argument).map_err(|refusal| refusal.thrown(thread, Fault::Argument))?;
    Ok(known.lock().entry(ty).or_insert_with(|| thread.vm.loader.arena.alloc(structure)))
}

pub fn type_argument(thread: &Thread, ty: Option<Object>, name: &str) -> Result<Type> {
    thread.type_of(required(thread, ty, name)?)
}

pub fn size_of_type(thread: &Thread, ty: Option<Object>) -> Result<i32> {
    size_in_c(thread, type_argument(thread, ty, "t")?)
}

pub fn size_in_c(thread: &Thread, ty: Type) -> Result<i32> {
    if ty == thread.vm.loader.basics().void {
        return Ok(1);
    } else if matches!(ty.kind, TypeKind::Pointer(_)) {
        return Ok(size_of::<usize>() as i32);
    }
    Ok(structure_of(thread, ty)?.c_type().size() as i32)
}

pub fn offset_of(thread: &Thread, ty: Option<Object>, name: Option<Str>) -> Result<usize> {
    let (ty, name) = (type_argument(thread, ty, "t")?, required(thread, name, "fieldName")?.to_string());
    offset_in(thread, ty, &name)
}

pub fn offset_in(thread: &Thread, ty: Type, name: &str) -> Result<usize> {
    let missing = || thread.throw(Fault::Argument, &format!("'{ty}' has no marshalled field '{name}'."));
    structure_of(thread, ty)?.offset_of(name).ok_or_else(missing)
}

pub fn write_structure(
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
    // SAFETY: the structure is that of the object's type.
    Crossing::run(thread, |cx| structure.to_native(cx, unsafe { Pointer::to(value.value()) }, native))
}

pub fn fill_object(thread: &Thread, native: Option<Pointer>, object: Option<Object>) -> Result<()> {
    let (native, object) = (required(thread, native, "ptr")?, required(thread, object, "structure")?);
    if object.ty().is_value_type() {
        return Err(thread.throw(Fault::Argument, "The structure must not be a value type."));
    }
    let structure = structure_of(thread, object.ty())?;
    // SAFETY: the structure is that of the object's type.
    Crossing::run(thread, |cx| structure.to_managed(cx, native, unsafe { Pointer::to(object.value()) }))
}

pub fn read_structure<'t>(
    thread: &'t Thread,
    native: Option<Pointer>,
    ty: Option<Object<'t>>,
) -> Result<Option<Object<'t>>> {
    let Some(native) = native else { return Ok(None) };
    let ty = type_argument(thread, ty, "structureType")?;
    let structure = structure_of(thread, ty)?;
    let object = if ty.is_reference() {
        thread.construct(thread.load(ty.constructor(&[]))?, &[])
    } else {
        thread.new_object(ty)
    }?;
    // SAFETY: the structure is that of the object's type.
    Crossing::run(thread, |cx| structure.to_managed(cx, native, unsafe { Pointer::to(object.value()) }))?;
    Ok(Some(object))
}

pub fn destroy_structure(thread: &Thread, native: Option<Pointer>, ty: Option<Object>) -> Result<()> {
    let (native, ty) = (required(thread, native, "ptr")?, type_argument(thread, ty, "structuretype")?);
    structure_of(thread, ty).map(|structure| structure.release(native))
}

/// Throws what the first call of a platform invoke would.
pub fn prelink(thread: &Thread, method: Method) -> Result<()> {
    let is_import = method.def.flags.contains(MethodFlags::PINVOKE)
        && matches!(thread.load(thread.native(method))?, Native::Listed(..) | Native::C(_));
    if is_import { imports::link(thread, method).map(drop) } else { Ok(()) }
}
