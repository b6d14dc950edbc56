//! The objects that stand for the loader's records, and the forms in which the library passes those.

use crate::abi::Cell;
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::records::Handle;
use crate::icalls::common::reflection::caches::cached;
use crate::icalls::common::reflection::error::{Error, Result, raise};
use crate::icalls::dotnet::arguments::{OnStack, QCall, TypeHandle};
use crate::loader::{Assembly, KnownField, KnownType, Method, Primitive, Type, Types, dotnet, known};
use crate::metadata::AssemblyName;
use crate::vm::glue::FromCell;
use crate::vm::{Array, Fault, Object, Str, Thread};

/// A `QCallAssembly` or a `QCallModule`.
pub type QCallAssembly = QCall<Handle<Assembly>>;

/// The one `RuntimeAssembly` of an assembly.
pub fn assembly_object<'t>(thread: &'t Thread, assembly: &'static Assembly) -> Result<Object<'t>> {
    let (class, assembly) = (thread.known(dotnet::RuntimeAssembly)?, assembly.primary());
    cached(thread, [class.address(), assembly.address(), 0], || {
        let object = thread.new_object(class)?;
        object.set(thread, dotnet::RuntimeAssembly::m_assembly, assembly.address())?;
        Ok(object)
    })
}

/// The one `RuntimeModule` of an assembly.
pub fn module_object<'t>(thread: &'t Thread, assembly: &'static Assembly) -> Result<Object<'t>> {
    let class = thread.known(dotnet::RuntimeModule)?;
    cached(thread, [class.address(), assembly.address(), 0], || {
        let object = thread.new_object(class)?;
        object.set(thread, dotnet::RuntimeModule::m_pData, assembly.address())?;
        object.set(
            thread,
            dotnet::RuntimeModule::m_runtimeAssembly,
            Some(assembly_object(thread, assembly)?),
        )?;
        Ok(object)
    })
}

/// The assembly of a `RuntimeAssembly` or a `RuntimeModule`.
pub fn assembly_of(object: Object) -> Result<&'static Assembly> {
    let field: KnownField = if dotnet::RuntimeModule.is(object.ty()) {
        dotnet::RuntimeModule::m_pData
    } else {
        dotnet::RuntimeAssembly::m_assembly
    };
    // SAFETY: only the runtime fills those fields.
    let handle = unsafe { Handle::from_cell(object.field::<usize>(field)?.get() as Cell) };
    handle
        .map(|Handle(assembly)| assembly)
        .ok_or_else(|| raise(Fault::Argument, "The assembly is not loaded."))
}

/// The method of an `IRuntimeMethodInfo`.
pub fn method_of(thread: &Thread, info: Object) -> Result<Method> {
    Ok(thread.call_virtual(thread.known(dotnet::IRuntimeMethodInfo::get_Value)?, info, &[])?)
}

/// The library's `NativeAssemblyNameParts`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct NameParts {
    pub name: *const u16,
    pub version: [u16; 4],
    pub culture: *const u16,
    pub key: *const u8,
    pub key_length: u32,
    pub flags: u32,
}

/// A `System.Reflection.AssemblyName`.
pub fn name_object<'t>(thread: &'t Thread, name: &AssemblyName<'_>) -> Result<Object<'t>> {
    let [simple, culture] =
        [name.name, name.culture].map(|text| text.encode_utf16().chain([0]).collect::<Vec<_>>());
    let parts = NameParts {
        name: simple.as_ptr(),
        version: name.version,
        culture: culture.as_ptr(),
        key: name.key.as_ptr(),
        key_length: name.key.len() as u32,
        flags: name.flags,
    };
    let class = thread.known(dotnet::AssemblyName)?;
    let takes_parts = |params: &[Type]| matches!(params, [only] if !only.is_reference());
    let constructor =
        class.find_method(".ctor", |def| def.signature().is_ok_and(|own| takes_parts(&own.params)))?;
    let constructor = constructor.ok_or_else(|| class.unloadable("it cannot be made from its parts"))?;
    Ok(thread.construct(constructor, &[&(&raw const parts).expose_provenance()])?)
}

/// The handle of a type, or null.
pub fn handle_or_null(thread: &Thread, ty: Option<Type>) -> Result<usize> {
    Ok(ty.map_or(Ok(0), |ty| thread.vm.type_handle(ty))?)
}

/// The types of `count` handles in a row.
pub fn types_at(thread: &Thread, handles: Option<Pointer>, count: u32) -> Result<Types> {
    let at = |index: u32| {
        let word = handles.map_or(0, |first| first.plus(index as usize * size_of::<usize>()).get::<usize>());
        // SAFETY: the library has taken each from a `RuntimeType`.
        let handle = unsafe { TypeHandle::from_cell(word as Cell) };
        Ok(handle.ok_or_else(|| thread.fault(Fault::ArgumentNull))?.0)
    };
    (0..count).map(at).collect()
}

pub fn give_type<'t>(thread: &'t Thread, result: OnStack<'t>, ty: Type) -> Result<()> {
    result.set(thread, thread.type_object(ty)?);
    Ok(())
}

/// An array of `class`, which is `Type` or `RuntimeType`.
pub fn type_array<'t>(thread: &'t Thread, class: KnownType, types: &[Type]) -> Result<Array<'t>> {
    Ok(thread.vector_of(thread.known(class)?, types, |&ty| thread.type_object(ty).map(Some))?)
}

/// Gives a `RuntimeType[]` or a `Type[]`, unless there are no types.
pub fn give_types<'t>(
    thread: &'t Thread,
    result: OnStack<'t>,
    types: &[Type],
    as_runtime_types: bool,
) -> Result<()> {
    if !types.is_empty() {
        let class = if as_runtime_types { dotnet::RuntimeType } else { known::Type };
        result.set(thread, *type_array(thread, class, types)?);
    }
    Ok(())
}

pub fn byte_array<'t>(thread: &'t Thread, bytes: &[u8]) -> Result<Array<'t>> {
    let array = thread.new_vector(thread.vm.loader.basics().primitive(Primitive::U1), bytes.len())?;
    array.with_bytes(|own| own.copy_from_slice(bytes));
    Ok(array)
}

pub fn string_array<'t>(thread: &'t Thread, texts: &[&str]) -> Result<Array<'t>> {
    Ok(thread.vector_of(thread.vm.loader.basics().string, texts, |text| thread.new_string(text).map(Some))?)
}

/// The address of a name from the metadata, where a NUL follows each.
pub fn c_name(name: &'static str) -> usize {
    if name.is_empty() { c"".as_ptr().expose_provenance() } else { name.as_ptr().expose_provenance() }
}

/// The text of a `byte*` that ends in a NUL.
pub fn narrow_text(text: Pointer) -> String {
    String::from_utf8_lossy(text.c_string()).into_owned()
}

/// One of the library's own messages, with `{0}` and the like filled in.
pub fn message(thread: &Thread, key: &str, arguments: &[&str]) -> Result<String> {
    let text: Str = thread.call(thread.known(dotnet::SR::GetResourceString)?, &[&thread.new_string(key)?])?;
    let fill =
        |text: String, (index, argument): (usize, &&str)| text.replace(&format!("{{{index}}}"), argument);
    Ok(arguments.iter().enumerate().fold(text.to_string(), fill))
}

/// An error with the message that the library has for it.
pub fn refusal(thread: &Thread, fault: Fault, key: &str) -> Error {
    message(thread, key, &[]).map_or_else(|error| error, |text| raise(fault, text))
}
