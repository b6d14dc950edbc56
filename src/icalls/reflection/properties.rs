//! Properties and events. The loader has no use for them, so their records are kept here.

use super::constants::Constant;
use super::native::{Handle, handle_of};
use super::objects::{Fields, method_object, own_field, record, unique, vector};
use super::{Reflect, Result, modifiers, raise};
use crate::icalls::{Class, bindings};
use crate::loader::{Assembly, Method, Type, TypeDef, mono};
use crate::metadata::{TableId, Token, signature};
use crate::vm::{Array, ByRef, Fault, Object, Thread};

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

/// What a method does for a property or an event (ECMA-335 II.23.1.12).
pub const SETTER: u16 = 0x1;
pub const GETTER: u16 = 0x2;
const OTHER: u16 = 0x4;
const ADDER: u16 = 0x8;
const REMOVER: u16 = 0x10;
const RAISER: u16 = 0x20;

/// A property or an event of one instantiation of its class.
pub struct Accessors {
    pub owner: Type,
    pub assembly: &'static Assembly,
    pub token: Token,
    pub name: &'static str,
    flags: u16,
    /// Each with its role.
    pub methods: Vec<(u16, Method)>,
}

struct Declared {
    properties: Vec<Accessors>,
    events: Vec<Accessors>,
}

/// The properties or the events that `owner` itself declares.
pub fn declared_by(thread: &Thread, owner: Type, table: TableId) -> Result<&'static [Accessors]> {
    let Some(def) = owner.def() else { return Ok(&[]) };
    let declared = record(thread, owner.address(), || {
        let image = &def.assembly.image;
        let (properties, events) = (image.properties_of(def.token)?, image.events_of(def.token)?);
        let read = |table, rows: std::ops::Range<u32>| {
            rows.map(|row| Accessors::read(owner, def, Token::new(table, row))).collect::<Result<_>>()
        };
        Ok(Declared {
            properties: read(TableId::Property, properties)?,
            events: read(TableId::Event, events)?,
        })
    })?;
    Ok(if table == TableId::Property { &declared.properties } else { &declared.events })
}

impl Accessors {
    fn read(owner: Type, class: &TypeDef, token: Token) -> Result<Self> {
        let assembly = class.assembly;
        let (association, mut methods) = (assembly.image.association(token)?, Vec::new());
        for row in assembly.image.accessors_of(token)? {
            let row = row?;
            let def = assembly.method_def(row.method)?;
            if let Some(owner) = owner.as_instance_of(def.owner)? {
                methods.push((row.semantics, def.on(owner)?));
            }
        }
        Ok(Self { owner, assembly, token, name: association.name, flags: association.flags, methods })
    }

    /// The record that a `PropertyInfo` or an `EventInfo` stands for.
    pub fn of(object: Object) -> Result<&'static Self> {
        super::objects::record_in(
            object,
            own_field(object, [mono::RuntimeEventInfo::handle, mono::RuntimePropertyInfo::prop]),
        )
    }

    pub fn method(&self, role: u16) -> Option<Method> {
        self.methods.iter().find(|&&(own, _)| own == role).map(|&(_, method)| method)
    }

    /// The type of a property's value, after those of its indexes.
    pub fn types(&self) -> Option<crate::loader::Types> {
        let getter = self.method(GETTER);
        let signature = getter.or(self.method(SETTER))?.signature().ok()?;
        Some(signature.params.iter().copied().chain(getter.map(|_| signature.ret)).collect())
    }

    /// Whether this property hides one of an ancestor.
    pub fn hides(&self, other: &Self) -> bool {
        self.name == other.name && self.owner != other.owner && self.types() == other.types()
    }

    pub fn object(&'static self, thread: &Thread, reflected: Type) -> Result<Object> {
        let (handle, class) = match self.token.table() {
            Some(TableId::Property) => (mono::RuntimePropertyInfo::prop, mono::RuntimePropertyInfo::klass),
            _ => (mono::RuntimeEventInfo::handle, mono::RuntimeEventInfo::klass),
        };
        unique(thread, handle.class, handle_of(self), Some(reflected), |object| {
            object.set(thread, class, Some(reflected))?;
            Ok(object.set(thread, handle, handle_of(self))?)
        })
    }

    fn accessor(&self, thread: &Thread, role: u16, reflected: Type) -> Result<Option<Object>> {
        const PRIVATE: u16 = 0x1;
        let is_visible =
            |method: &Method| method.owner == reflected || method.def.flags.bits() & 0x7 != PRIVATE;
        self.method(role)
            .filter(is_visible)
            .map(|method| method_object(thread, method, reflected))
            .transpose()
    }
}

fn from_handle(
    thread: &Thread,
    Handle(member): Handle<Accessors>,
    reflected: Option<Type>,
) -> Result<Object> {
    member.object(thread, reflected.unwrap_or(member.owner))
}

fn token(_: &Thread, this: Object) -> Result<u32> {
    Ok(Accessors::of(this)?.token.0)
}

fn reflected_type(thread: &Thread, this: Object, member: &Accessors) -> Result<Type> {
    let field = own_field(this, [mono::RuntimePropertyInfo::klass, mono::RuntimeEventInfo::klass]);
    Ok(this.get::<Option<Type>>(thread, field)?.unwrap_or(member.owner))
}

/// Fills in everything, whichever parts are asked for.
fn property_info(thread: &Thread, this: Object, info: ByRef<()>) -> Result<()> {
    let property = Accessors::of(this)?;
    let reflected = reflected_type(thread, this, property)?;
    let info = Fields::of_struct(thread, mono::MonoPropertyInfo, info)?;
    info.reflect(mono::MonoPropertyInfo::parent, reflected)?;
    info.reflect(mono::MonoPropertyInfo::declaring_type, property.owner)?;
    info.reflect(mono::MonoPropertyInfo::name, property.name)?;
    info.set(mono::MonoPropertyInfo::get_method, property.accessor(thread, GETTER, reflected)?)?;
    info.set(mono::MonoPropertyInfo::set_method, property.accessor(thread, SETTER, reflected)?)?;
    info.set(mono::MonoPropertyInfo::attrs, u32::from(property.flags))
}

fn event_info(thread: &Thread, this: Object, info: ByRef<()>) -> Result<()> {
    let event = Accessors::of(this)?;
    let reflected = reflected_type(thread, this, event)?;
    let info = Fields::of_struct(thread, mono::MonoEventInfo, info)?;
    info.reflect(mono::MonoEventInfo::reflected_type, reflected)?;
    info.reflect(mono::MonoEventInfo::declaring_type, event.owner)?;
    info.reflect(mono::MonoEventInfo::name, event.name)?;
    for (field, role) in [
        (mono::MonoEventInfo::add_method, ADDER),
        (mono::MonoEventInfo::remove_method, REMOVER),
        (mono::MonoEventInfo::raise_method, RAISER),
    ] {
        info.set(field, event.accessor(thread, role, reflected)?)?;
    }
    let others: Vec<_> = event.methods.iter().filter(|&&(role, _)| role == OTHER).collect();
    let class = thread.known(mono::MethodInfo)?;
    info.set(
        mono::MonoEventInfo::other_methods,
        Some(vector(thread, class, others, |&(_, method)| method.reflect(thread))?),
    )?;
    info.set(mono::MonoEventInfo::attrs, u32::from(event.flags))
}

fn default_value(thread: &Thread, this: Object) -> Result<Option<Object>> {
    let property = Accessors::of(this)?;
    let constant = Constant::of(property.assembly, property.token)?;
    let constant =
        constant.ok_or_else(|| raise(Fault::InvalidOperation, "The property has no default value."))?;
    constant.boxed(thread, None)
}

fn type_modifiers(thread: &Thread, this: Object, optional: bool) -> Result<Option<Array>> {
    let Accessors { assembly, token, .. } = Accessors::of(this)?;
    let blob = assembly.image.signature(*token)?;
    modifiers::array(thread, assembly, &signature::property(blob)?.ret, optional)
}
