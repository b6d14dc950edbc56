//! Fields. Once the class is initialised, the library reads and writes most of them by their offsets or addresses.

use super::objects::{c_name, message};
use crate::abi::object::FIELDS;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::reflection::access::{self, load, place};
use crate::icalls::common::reflection::error::{Result, raise};
use crate::icalls::dotnet::arguments::{Bool, OnStack, QCallType, TypeHandle};
use crate::loader::{Field, StaticPlace, Storage, dotnet};
use crate::metadata::flags::FieldFlags;
use crate::vm::{ByRef, Fault, Object, Thread, Thrown, Variable};

type Handle = &'static Field;

pub const BINDINGS: &[Class] = bindings! {
    "System.RuntimeFieldHandle" {
        "AcquiresContextFromThis(RuntimeFieldHandleInternal)" => |_: &Thread| false,
        "GetApproxDeclaringMethodTable(RuntimeFieldHandleInternal)" => |_: &Thread, field: Handle| TypeHandle(field.owner),
        "GetAttributes(RuntimeFieldHandleInternal)" => |_: &Thread, field: Handle| u32::from(field.def.flags.bits()),
        "GetInstanceFieldOffset(RtFieldInfo)" => offset,
        "GetLoaderAllocatorInternal(RuntimeFieldHandleInternal)" => |_: &'t Thread| None::<Object<'t>>,
        "GetStaticFieldAddress(RtFieldInfo)" =>
            |thread: &Thread, info: Object| Result::Ok(place(thread, field_of(thread, info)?, None)?.address()),
        "GetStaticFieldForGenericType(RuntimeFieldHandleInternal, MethodTable*)" => |_: &Thread, field: Handle| field,
        "GetToken(nint)" => |_: &Thread, field: Handle| field.def.token.0,
        "GetUtf8NameInternal(RuntimeFieldHandleInternal)" => |_: &Thread, field: Handle| c_name(field.def.name),
        "IsFastPathSupported(RtFieldInfo)" => has_fixed_place,
    }
    "QCall" {
        "RuntimeFieldHandle_GetFieldDataReference" => |thread: &Thread, field: Handle, target: OnStack, result: Pointer| {
            place(thread, *field, target.get()).map(|place| result.set(thread, place.address()))
        },
        "RuntimeFieldHandle_GetRVAFieldInfo" => initial_data,
        "RuntimeFieldHandle_GetValue" => get,
        "RuntimeFieldHandle_GetValueDirect" => get_direct,
        "RuntimeFieldHandle_SetValue" => set,
        "RuntimeFieldHandle_SetValueDirect" => set_direct,
    }
};

fn field_of(thread: &Thread, info: Object) -> Result<Field> {
    let field: Option<Handle> = info.get(thread, dotnet::RtFieldInfo::m_fieldHandle)?;
    Ok(*field.ok_or_else(|| thread.fault(Fault::NullReference))?)
}

/// Counted from the first field.
fn offset(thread: &Thread, info: Object) -> Result<u32> {
    let field = field_of(thread, info)?;
    Ok(field.offset()?.saturating_sub(if field.owner.is_reference() { FIELDS as u32 } else { 0 }))
}

/// The library would look for a static struct in a box.
fn has_fixed_place(thread: &Thread, info: Object) -> Result<bool> {
    let field = field_of(thread, info)?;
    Ok(!field.def.is_static()
        || matches!(field.static_place()?, StaticPlace::Shared(_)) && field.ty()?.storage != Storage::Struct)
}

fn initial_data(thread: &Thread, field: Handle, address: ByRef<usize>, size: ByRef<u32>) -> Result<Bool> {
    if !field.def.flags.contains(FieldFlags::HAS_RVA) {
        return Ok(Bool(false));
    }
    address.set(thread, field.def.data_address()?);
    size.set(thread, field.ty()?.size()?);
    Ok(Bool(true))
}

/// Runs the static constructor, and says whether it has finished. What it throws is wrapped, as for a method.
fn initialize(thread: &Thread, field: Field) -> Result<bool> {
    if !field.owner.is_closed() {
        return Ok(false);
    }
    thread.vm.initializers.run(thread, field.owner).or_else(|thrown| {
        let cause = thrown.exception(thread).filter(|_| !thread.cuts_short(thrown)).ok_or(thrown)?;
        let constructor = thread.known(dotnet::TargetInvocationException::new)?;
        Err(Thrown::of(thread.construct(constructor, &[&cause])?).into())
    })
}

fn get<'t>(
    thread: &'t Thread,
    field: Handle,
    target: OnStack<'t>,
    _: QCallType,
    _: Option<QCallType>,
    is_initialized: ByRef<u32>,
    result: OnStack<'t>,
) -> Result<()> {
    is_initialized.set(thread, initialize(thread, *field)?.into());
    result.set(thread, load(thread, place(thread, *field, target.get())?)?);
    Ok(())
}

fn set<'t>(
    thread: &'t Thread,
    field: Handle,
    target: OnStack<'t>,
    value: OnStack<'t>,
    _: QCallType,
    _: Option<QCallType>,
    is_initialized: ByRef<u32>,
) -> Result<()> {
    is_initialized.set(thread, initialize(thread, *field)?.into());
    store(thread, *field, value.get(), place(thread, *field, target.get())?)
}

fn store(thread: &Thread, field: Field, value: Option<Object>, to: Variable) -> Result<()> {
    // Compiled code may have the value built in, unless the static constructor is still running.
    let is_final = field.def.is_static() && field.def.flags.contains(FieldFlags::INIT_ONLY);
    if is_final && initialize(thread, field)? {
        let names = [field.def.name, &field.owner.to_string()];
        return Err(raise(
            Fault::FieldAccess,
            message(thread, "RFLCT_CannotSetInitonlyStaticField", &names)?,
        ));
    }
    // The library may have put a whole `Nullable<T>` in a box.
    match value.and_then(Object::unboxed).filter(|value| value.ty() == to.ty()) {
        Some(exact) => Ok(to.assign(thread, exact)?),
        None => access::store(thread, value, to),
    }
}

/// Where a field is in the variable that the `TypedReference` at `reference` refers to.
fn place_in_variable(thread: &Thread, field: Field, reference: Pointer) -> Result<Variable<'_>> {
    let handle =
        reference.of_type(thread.vm.loader.basics().typed_reference).known(dotnet::TypedReference::_type)?;
    // SAFETY: a typed reference has the handle of its variable's type.
    let ty = unsafe { thread.vm.type_of_handle(handle.get()) };
    let variable = reference.target().zip(ty).map(|(address, ty)| address.of_type(ty));
    match variable.filter(|_| !field.def.is_static()) {
        Some(variable) => access::place_within(thread, field, variable),
        None => place(thread, field, None),
    }
}

fn get_direct<'t>(
    thread: &'t Thread,
    field: Handle,
    reference: Pointer,
    _: QCallType,
    _: Option<QCallType>,
    result: OnStack<'t>,
) -> Result<()> {
    result.set(thread, load(thread, place_in_variable(thread, *field, reference)?)?);
    Ok(())
}

fn set_direct(thread: &Thread, field: Handle, reference: Pointer, value: OnStack) -> Result<()> {
    store(thread, *field, value.get(), place_in_variable(thread, *field, reference)?)
}
