//! A custom attribute, and making its object.

use super::accessors::SETTER;
use super::attribute_values::{Decoder, Target};
use super::error::{Result, raise, vector};
use super::{access, invoke};
use crate::loader::{Assembly, Method, Scope, Type};
use crate::vm::{Fault, Object, Thread, loader_events};

/// A row of an assembly's table of attributes.
#[derive(Clone, Copy)]
pub struct Attribute {
    pub assembly: &'static Assembly,
    pub row: u32,
}

impl Attribute {
    pub fn constructor(self) -> Result<Method> {
        Ok(self.assembly.method(self.assembly.image.attribute_at(self.row)?.constructor)?)
    }

    /// An attribute whose class cannot be loaded is of no class that someone can ask for.
    pub fn is(self, thread: &Thread, class: Type) -> Result<bool> {
        match self.constructor().and_then(|constructor| Ok(constructor.owner.is_subtype_of(class)?)) {
            Err(_) if loader_events::ask_for_assemblies(thread)? => self.is(thread, class),
            answer => Ok(answer.unwrap_or(false)),
        }
    }

    pub fn decoder(self, thread: &Thread) -> Result<Decoder<'_>> {
        Ok(Decoder::new(thread, self.assembly, self.assembly.image.attribute_at(self.row)?.value))
    }
}

pub fn instantiate(thread: &Thread, attribute: Attribute, base: Type) -> Result<Option<Object<'_>>> {
    let (constructor, mut decoder) = (attribute.constructor()?, attribute.decoder(thread)?);
    if constructor.def.name != ".ctor" || !constructor.owner.is_subtype_of(base)? {
        return Err(raise(
            Fault::CustomAttributeFormat,
            format!("'{constructor}' does not make an attribute."),
        ));
    }
    let any = thread.vm.loader.basics().object;
    let args = vector(thread, any, &constructor.signature()?.params, |&ty| decoder.value(ty))?;
    let object = invoke::construct(thread, constructor, Some(args))?;
    for _ in 0..decoder.named_count()? {
        let (target, value) = decoder.named(constructor.owner)?;
        match target {
            Target::Field(field) => access::store(thread, value, access::place(thread, field, object)?)?,
            Target::Property(property) => {
                let setter = property.method(SETTER).filter(|setter| !setter.def.is_static());
                let setter = setter.ok_or_else(|| {
                    raise(
                        Fault::CustomAttributeFormat,
                        format!("The property '{}' cannot be set.", property.name),
                    )
                })?;
                let args = vector(thread, any, [value], Ok)?;
                invoke::dispatch(thread, setter, object, Some(args))?;
            }
        }
    }
    Ok(object)
}
