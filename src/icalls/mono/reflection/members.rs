//! The one object for each method, field, property, event, module and assembly, and the way back.

use std::path::Path;

use super::objects::{Fields, Info, Reflect, own_field, record_in, unique};
use crate::abi::Cell;
use crate::icalls::common::records::handle_of;
use crate::icalls::common::reflection::accessors::Accessors;
use crate::icalls::common::reflection::error::{Result, raise};
use crate::icalls::common::reflection::types::is_constructor;
use crate::loader::{self, Assembly, Field, Method, Type, mono};
use crate::metadata::{TableId, Token};
use crate::vm::glue::{FromCell, Kind};
use crate::vm::{Fault, Object, Thread};

impl FromCell<'_> for Info<&'static Assembly> {
    const KIND: Kind = Kind::Object;
    unsafe fn from_cell(cell: Cell) -> Option<Self> {
        // SAFETY: the caller's promise.
        assembly_of(unsafe { Object::from_cell(cell) }?).ok().map(Info)
    }
}

pub fn assembly_of(object: Object) -> Result<&'static Assembly> {
    let field =
        own_field(object, [mono::RuntimeAssembly::_mono_assembly, mono::AssemblyBuilder::_mono_assembly]);
    // SAFETY: only `reflect` fills the field.
    unsafe { record_in(object, field) }
}

/// The assembly of a `RuntimeModule`.
pub fn assembly_of_module(module: Object) -> Result<&'static Assembly> {
    // SAFETY: only `reflect` fills the field.
    unsafe { record_in(module, mono::RuntimeModule::_impl) }
}

impl Reflect for &'static Assembly {
    fn reflect(self, thread: &Thread) -> Result<Option<Object<'_>>> {
        let address = self.primary().address();
        let fill = |object: Object| {
            thread.call_on::<()>(thread.known(mono::RuntimeAssembly::new)?, object, &[])?;
            Ok(object.set(thread, mono::RuntimeAssembly::_mono_assembly, address)?)
        };
        unique(thread, mono::RuntimeAssembly, address, None, fill).map(Some)
    }
}

/// Empty if it was loaded from memory.
pub fn location(assembly: &Assembly) -> String {
    assembly.path.as_deref().map(Path::to_string_lossy).unwrap_or_default().into_owned()
}

/// The field that a `FieldInfo` stands for.
pub fn field_of(object: Object) -> Result<Field> {
    // SAFETY: only `field_object` fills the field.
    unsafe { record_in(object, mono::RuntimeFieldInfo::fhandle) }.copied()
}

pub fn field_object(thread: &Thread, field: Field, reflected: Type) -> Result<Object<'_>> {
    let handle = handle_of(thread.vm.field_handle(field));
    unique(thread, mono::RuntimeFieldInfo, handle, Some(reflected), |object| {
        let fields = Fields::of_object(thread, object);
        fields.set(mono::RuntimeFieldInfo::klass, Some(reflected))?;
        fields.set(mono::RuntimeFieldInfo::fhandle, handle)?;
        fields.set(mono::RuntimeFieldInfo::attrs, u32::from(field.def.flags.bits()))?;
        fields.reflect(mono::RuntimeFieldInfo::name, field.def.name)
    })
}

/// The method that a `MethodBase` stands for.
pub fn method_of(object: Object) -> Result<Method> {
    method_in(object)?.ok_or_else(|| raise(Fault::Argument, "The method was not made by the runtime."))
}

pub fn reflected_type(thread: &Thread, method: Object) -> Result<Type> {
    let field = own_field(method, [mono::RuntimeMethodInfo::reftype, mono::RuntimeConstructorInfo::reftype]);
    match method.get(thread, field)? {
        Some(ty) => Ok(thread.type_of(ty)?),
        None => Ok(method_of(method)?.owner),
    }
}

pub const TOKEN: Token = Token::new(TableId::Module, 1);

pub struct Module(pub &'static Assembly);

impl Reflect for Module {
    fn reflect(self, thread: &Thread) -> Result<Option<Object<'_>>> {
        let Module(assembly) = self;
        let fill = |object| {
            let scope = assembly.image.module_name()?;
            let file = assembly.path.as_deref().and_then(|path| Some(path.file_name()?.to_string_lossy()));
            let fields = Fields::of_object(thread, object);
            fields.set(mono::RuntimeModule::_impl, assembly.address())?;
            fields.reflect(mono::RuntimeModule::assembly, assembly)?;
            fields.reflect(mono::RuntimeModule::fqname, location(assembly))?;
            fields.reflect(mono::RuntimeModule::name, file.as_deref().unwrap_or(scope))?;
            fields.reflect(mono::RuntimeModule::scopename, scope)?;
            fields.set(mono::RuntimeModule::token, TOKEN.0)
        };
        unique(thread, mono::RuntimeModule, assembly.address(), None, fill).map(Some)
    }
}

impl FromCell<'_> for Info<Method> {
    const KIND: Kind = Kind::Object;
    unsafe fn from_cell(cell: Cell) -> Option<Self> {
        // SAFETY: the caller's promise.
        method_in(unsafe { Object::from_cell(cell) }?).ok()?.map(Info)
    }
}

/// The method that a `MethodBase` stands for. One that a program is building has none.
pub fn method_in(object: Object) -> loader::Result<Option<Method>> {
    let fields = [
        mono::RuntimeMethodInfo::mhandle,
        mono::RuntimeConstructorInfo::mhandle,
        mono::DynamicMethod::mhandle,
        mono::MethodBuilder::mhandle,
        mono::ConstructorBuilder::mhandle,
        mono::MonoArrayMethod::mhandle,
    ];
    Ok(object.field(own_field(object, fields))?.get())
}

impl Reflect for Method {
    fn reflect(self, thread: &Thread) -> Result<Option<Object<'_>>> {
        method_object(thread, self, self.owner).map(Some)
    }
}

/// The object for a method as a member of `reflected`.
pub fn method_object(thread: &Thread, method: Method, reflected: Type) -> Result<Object<'_>> {
    let method = method.original()?;
    let class =
        if is_constructor(method.def) { mono::RuntimeConstructorInfo } else { mono::RuntimeMethodInfo };
    if let Some(keeper) = method.def.unit.and_then(|unit| thread.vm.units.keeper(thread, unit)) {
        return Ok(keeper);
    }
    unique(thread, class, method.address(), Some(reflected), |object| {
        describe_method(thread, object, method, reflected)
    })
}

/// Fills in a new object for a method.
pub fn describe_method(thread: &Thread, object: Object, method: Method, reflected: Type) -> Result<()> {
    use mono::{RuntimeConstructorInfo as Constructor, RuntimeMethodInfo as Other};
    object.set(thread, own_field(object, [Other::mhandle, Constructor::mhandle]), Some(method))?;
    object.set(
        thread,
        own_field(object, [Other::name, Constructor::name]),
        method.def.name.reflect(thread)?,
    )?;
    Ok(object.set(
        thread,
        own_field(object, [Other::reftype, Constructor::reftype]),
        reflected.reflect(thread)?,
    )?)
}

/// The record that a `PropertyInfo` or an `EventInfo` stands for.
pub fn accessors_of(object: Object) -> Result<&'static Accessors> {
    let field = own_field(object, [mono::RuntimeEventInfo::handle, mono::RuntimePropertyInfo::prop]);
    // SAFETY: only `accessors_object` fills the field.
    unsafe { record_in(object, field) }
}

/// The object for a property or an event as a member of `reflected`.
pub fn accessors_object<'t>(
    thread: &'t Thread,
    member: &'static Accessors,
    reflected: Type,
) -> Result<Object<'t>> {
    let (handle, class) = match member.token.table() {
        Some(TableId::Property) => (mono::RuntimePropertyInfo::prop, mono::RuntimePropertyInfo::klass),
        _ => (mono::RuntimeEventInfo::handle, mono::RuntimeEventInfo::klass),
    };
    unique(thread, handle.class, handle_of(member), Some(reflected), |object| {
        object.set(thread, class, Some(reflected))?;
        Ok(object.set(thread, handle, handle_of(member))?)
    })
}
