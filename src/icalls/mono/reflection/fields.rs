//! Fields.

use super::invoke::convert;
use super::members::{field_object, field_of};
use super::modifiers;
use super::objects::{Fields, Info};
use crate::abi::object::FIELDS;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::records::Handle;
use crate::icalls::common::reflection::access::{load, place, place_within, store};
use crate::icalls::common::reflection::constants::Constant;
use crate::icalls::common::reflection::error::{Result, raise};
use crate::loader::{Field, Type, mono};
use crate::metadata::flags::FieldFlags;
use crate::metadata::signature;
use crate::vm::{Array, Fault, Object, Thread, Variable};

pub const BINDINGS: &[Class] = bindings! {
    "System.Reflection.FieldInfo" {
        "get_marshal_info()" => marshal_as,
        "internal_from_handle_type(nint, nint)" => from_handle,
    }
    "System.Reflection.RuntimeFieldInfo" {
        "get_metadata_token(RuntimeFieldInfo)" =>
            |_: &Thread, this: Object| field_of(this).map(|field| field.def.token.0),
        "GetFieldOffset()" => offset,
        "GetParentType(bool)" => parent_type,
        "GetRawConstantValue()" => raw_constant,
        "GetTypeModifiers(bool)" => type_modifiers,
        "GetValueInternal(object)" => get_value,
        "ResolveType()" => field_type,
        "SetValueInternal(FieldInfo, object, object)" => set_value,
        "UnsafeGetValue(object)" => get_value,
    }
    "System.RuntimeFieldHandle" {
        "GetValueDirect(RuntimeFieldInfo, RuntimeType, void*, RuntimeType)" => get_direct,
        "SetValueDirect(RuntimeFieldInfo, RuntimeType, void*, object, RuntimeType)" => set_direct,
        "SetValueInternal(FieldInfo, object, object)" => set_value,
    }
};

/// Null if the type has no such field.
fn from_handle(
    thread: &Thread,
    Handle(field): Handle<Field>,
    reflected: Option<Type>,
) -> Result<Option<Object<'_>>> {
    let reflected = reflected.unwrap_or(field.owner);
    let owner = reflected.as_instance_of(field.def.owner)?;
    owner.map(|owner| field_object(thread, Field { owner, def: field.def }, reflected)).transpose()
}

fn field_type(_: &Thread, this: Object) -> Result<Info<Type>> {
    Ok(Info(field_of(this)?.ty()?))
}

fn parent_type(thread: &Thread, this: Object, declaring: bool) -> Result<Info<Option<Type>>> {
    Ok(Info(if declaring {
        Some(field_of(this)?.owner)
    } else {
        this.get(thread, mono::RuntimeFieldInfo::klass)?
    }))
}

/// Counted from the first field.
fn offset(_: &Thread, this: Object) -> Result<u32> {
    let field = field_of(this)?;
    let header = if field.owner.is_reference() { FIELDS as u32 } else { 0 };
    Ok(field.offset()?.saturating_sub(header))
}

fn marshal_as<'t>(thread: &'t Thread, this: Object<'t>) -> Result<Option<Object<'t>>> {
    let def = field_of(this)?.def;
    modifiers::marshal_as(thread, def.owner.assembly, def.token)
}

fn type_modifiers<'t>(thread: &'t Thread, this: Object<'t>, optional: bool) -> Result<Option<Array<'t>>> {
    let def = field_of(this)?.def;
    modifiers::array(thread, def.owner.assembly, &signature::field(def.signature_blob()?)?, optional)
}

fn constant(field: Field) -> Result<Constant> {
    let constant = Constant::of(field.def.owner.assembly, field.def.token)?;
    constant.ok_or_else(|| raise(Fault::InvalidOperation, format!("'{field}' is not a constant.")))
}

fn raw_constant<'t>(thread: &'t Thread, this: Object<'t>) -> Result<Option<Object<'t>>> {
    constant(field_of(this)?)?.boxed(thread, None)
}

fn get_value<'t>(
    thread: &'t Thread,
    this: Object<'t>,
    target: Option<Object<'t>>,
) -> Result<Option<Object<'t>>> {
    let field = field_of(this)?;
    if field.def.flags.contains(FieldFlags::LITERAL) {
        return constant(field)?.boxed(thread, Some(field.ty()?).filter(|ty| ty.is_closed()));
    }
    load(thread, place(thread, field, target)?)
}

fn set_value(thread: &Thread, this: Object, target: Option<Object>, value: Option<Object>) -> Result<()> {
    let field = field_of(this)?;
    if field.def.flags.contains(FieldFlags::LITERAL) {
        return Err(raise(Fault::FieldAccess, "Cannot set a constant field"));
    }
    let place = place(thread, field, target)?;
    // Compiled code may have the value built in, unless the static constructor is still running.
    let is_final = field.def.is_static() && field.def.flags.contains(FieldFlags::INIT_ONLY);
    if is_final && thread.vm.initializers.run(thread, field.owner)? {
        return Err(raise(
            Fault::FieldAccess,
            format!("'{field}' is read-only once its class is initialised."),
        ));
    }
    store(thread, value, place)
}

/// Where a field is in the variable that the `TypedReference` at `reference` refers to.
fn place_in_variable(thread: &Thread, field: Field, reference: Pointer) -> Result<Variable<'_>> {
    let reference = Fields::of_value(thread, reference.of_type(thread.vm.loader.basics().typed_reference));
    let Some(ty) = reference.get(mono::TypedReference::ty)? else { return place(thread, field, None) };
    // SAFETY: a typed reference has the address of a variable of its type.
    let variable = unsafe { Variable::at(ty, reference.get(mono::TypedReference::Value)?) };
    place_within(thread, field, variable)
}

fn get_direct<'t>(
    thread: &'t Thread,
    this: Object<'t>,
    _: Option<Object<'t>>,
    reference: Pointer,
) -> Result<Option<Object<'t>>> {
    let field = field_of(this)?;
    if field.def.is_static() {
        return get_value(thread, this, None);
    }
    load(thread, place_in_variable(thread, field, reference)?)
}

fn set_direct(
    thread: &Thread,
    this: Object,
    _: Option<Object>,
    reference: Pointer,
    value: Option<Object>,
) -> Result<()> {
    let field = field_of(this)?;
    let value = convert(thread, field.ty()?, value)?;
    if field.def.is_static() {
        return set_value(thread, this, None, value);
    }
    store(thread, value, place_in_variable(thread, field, reference)?)
}
