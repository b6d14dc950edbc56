//! Properties and events.

use super::members::{accessors_object, accessors_of, method_object};
use super::modifiers;
use super::objects::{Fields, Reflect, own_field};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Referent;
use crate::icalls::common::records::Handle;
use crate::icalls::common::reflection::accessors::{
    ADDER, Accessors, GETTER, OTHER, RAISER, REMOVER, SETTER,
};
use crate::icalls::common::reflection::constants::Constant;
use crate::icalls::common::reflection::error::{Result, raise, vector};
use crate::loader::{Method, Type, mono};
use crate::metadata::signature;
use crate::vm::{Array, Fault, Object, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Reflection.RuntimePropertyInfo" {
        "get_default_value(RuntimePropertyInfo)" => default_value,
        "get_metadata_token(RuntimePropertyInfo)" => token,
        "get_property_info(RuntimePropertyInfo, MonoPropertyInfo&, PInfo)" => property_info,
        "GetTypeModifiers(RuntimePropertyInfo, bool)" => type_modifiers,
        "internal_from_handle_type(nint, nint)" => from_handle,
    }
    "System.Reflection.EventInfo" {
        "internal_from_handle_type(nint, nint)" => from_handle,
    }
    "System.Reflection.RuntimeEventInfo" {
        "get_event_info(RuntimeEventInfo, MonoEventInfo&)" => event_info,
        "get_metadata_token(RuntimeEventInfo)" => token,
    }
};

fn accessor<'t>(
    thread: &'t Thread,
    member: &Accessors,
    role: u16,
    reflected: Type,
) -> Result<Option<Object<'t>>> {
    const PRIVATE: u16 = 0x1;
    let is_visible = |method: &Method| method.owner == reflected || method.def.flags.bits() & 0x7 != PRIVATE;
    member.method(role).filter(is_visible).map(|method| method_object(thread, method, reflected)).transpose()
}

fn from_handle(
    thread: &Thread,
    Handle(member): Handle<Accessors>,
    reflected: Option<Type>,
) -> Result<Object<'_>> {
    accessors_object(thread, member, reflected.unwrap_or(member.owner))
}

fn token(_: &Thread, this: Object) -> Result<u32> {
    Ok(accessors_of(this)?.token.0)
}

fn reflected_from(thread: &Thread, this: Object, member: &Accessors) -> Result<Type> {
    let field = own_field(this, [mono::RuntimePropertyInfo::klass, mono::RuntimeEventInfo::klass]);
    Ok(this.get::<Option<Type>>(thread, field)?.unwrap_or(member.owner))
}

/// Fills in everything, whichever parts are asked for.
fn property_info(thread: &Thread, this: Object, info: Referent) -> Result<()> {
    let property = accessors_of(this)?;
    let reflected = reflected_from(thread, this, property)?;
    let info = Fields::of_struct(thread, mono::MonoPropertyInfo, info)?;
    info.reflect(mono::MonoPropertyInfo::parent, reflected)?;
    info.reflect(mono::MonoPropertyInfo::declaring_type, property.owner)?;
    info.reflect(mono::MonoPropertyInfo::name, property.name)?;
    info.set(mono::MonoPropertyInfo::get_method, accessor(thread, property, GETTER, reflected)?)?;
    info.set(mono::MonoPropertyInfo::set_method, accessor(thread, property, SETTER, reflected)?)?;
    info.set(mono::MonoPropertyInfo::attrs, u32::from(property.flags))
}

fn event_info(thread: &Thread, this: Object, info: Referent) -> Result<()> {
    let event = accessors_of(this)?;
    let reflected = reflected_from(thread, this, event)?;
    let info = Fields::of_struct(thread, mono::MonoEventInfo, info)?;
    info.reflect(mono::MonoEventInfo::reflected_type, reflected)?;
    info.reflect(mono::MonoEventInfo::declaring_type, event.owner)?;
    info.reflect(mono::MonoEventInfo::name, event.name)?;
    for (field, role) in [
        (mono::MonoEventInfo::add_method, ADDER),
        (mono::MonoEventInfo::remove_method, REMOVER),
        (mono::MonoEventInfo::raise_method, RAISER),
    ] {
        info.set(field, accessor(thread, event, role, reflected)?)?;
    }
    let others: Vec<_> = event.methods.iter().filter(|&&(role, _)| role == OTHER).collect();
    let class = thread.known(mono::MethodInfo)?;
    info.set(
        mono::MonoEventInfo::other_methods,
        Some(vector(thread, class, others, |&(_, method)| method.reflect(thread))?),
    )?;
    info.set(mono::MonoEventInfo::attrs, u32::from(event.flags))
}

fn default_value<'t>(thread: &'t Thread, this: Object<'t>) -> Result<Option<Object<'t>>> {
    let property = accessors_of(this)?;
    let constant = Constant::of(property.assembly, property.token)?;
    let constant =
        constant.ok_or_else(|| raise(Fault::InvalidOperation, "The property has no default value."))?;
    constant.boxed(thread, None)
}

fn type_modifiers<'t>(thread: &'t Thread, this: Object<'t>, optional: bool) -> Result<Option<Array<'t>>> {
    let Accessors { assembly, token, .. } = accessors_of(this)?;
    let blob = assembly.image.signature(*token)?;
    modifiers::array(thread, assembly, &signature::property(blob)?.ret, optional)
}
