//! Handles to fields and properties, which are found once and then used on any object.

use std::fmt;
use std::sync::Arc;

use super::access::is_visible;
use super::convert::{Argument, Load, Scratch, Store, Value, Variable};
use super::link::{Call, Step};
use super::types::closed;
use super::{Error, Method, Object, Result, Type, members};
use crate::icalls::reflection::accessors::{self, Accessors, GETTER, SETTER};
use crate::icalls::reflection::constants::Constant;
use crate::loader;
use crate::metadata::flags::{FieldFlags, MethodFlags};
use crate::metadata::{TableId, Token};

/// A field of one instantiation of its class.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Field {
    owner: Type,
    /// Its position among the fields that the owner defines.
    index: usize,
    name: Arc<str>,
}

/// A property of one instantiation of its class.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Property {
    owner: Type,
    pub(super) token: Token,
    name: Arc<str>,
    getter: Option<Method>,
    setter: Option<Method>,
}

impl Type {
    /// The nearest field of this name, which may be inherited.
    pub fn field(&self, name: &str) -> Result<Field> {
        self.0.enter(|call, ty| Ok(Field::new(call, members::field(ty, name)?)))
    }

    /// All its fields, static ones too: those of its base classes first, and each class's as they are declared.
    pub fn fields(&self) -> Result<Vec<Field>> {
        self.0.enter(|call, ty| {
            let mut fields = Vec::new();
            for &owner in ty.ancestors()?.iter().chain([&ty]) {
                let visible = owner.own_fields()?.filter(|it| is_visible(it.def.owner, it.def.flags.bits()));
                fields.extend(visible.map(|field| Field::new(call, field)));
            }
            Ok(fields)
        })
    }

    /// The nearest property of this name, which may be inherited.
    pub fn property(&self, name: &str) -> Result<Property> {
        let found = self.properties()?.into_iter().rfind(|property| property.name() == name);
        found.ok_or_else(|| Error::NotFound(format!("Property not found: '{self}.{name}'.")))
    }

    /// All its properties, in the order of [`Type::fields`], without those that another overrides or hides.
    pub fn properties(&self) -> Result<Vec<Property>> {
        self.0.enter(|call, ty| {
            let inherited = if ty.is_interface() { ty.interfaces()? } else { ty.ancestors()? };
            let mut all = Vec::<(&Accessors, Property)>::new();
            for &owner in inherited.iter().chain([&ty]) {
                for own in call.reflect(accessors::declared_by(call.thread, owner, TableId::Property))? {
                    let mut property = Property::new(call, own);
                    // An override may leave out an accessor, and then has the one that it inherits.
                    let is_override = |it: &loader::Method| {
                        it.def.is_virtual() && !it.def.flags.contains(MethodFlags::NEW_SLOT)
                    };
                    for (_, hidden) in all.extract_if(.., |(other, _)| own.hides(other)) {
                        if own.methods.iter().all(|(_, method)| is_override(method)) {
                            property.getter = property.getter.or(hidden.getter);
                            property.setter = property.setter.or(hidden.setter);
                        }
                    }
                    if property.getter.is_some() || property.setter.is_some() {
                        all.push((own, property));
                    }
                }
            }
            Ok(all.into_iter().map(|(_, property)| property).collect())
        })
    }
}

impl Field {
    fn new(call: Call<'_>, field: loader::Field) -> Self {
        Self { owner: Type(call.link(field.owner)), index: field.def.index, name: field.def.name.into() }
    }

    pub(crate) fn enter<R>(&self, work: impl FnOnce(Call<'_>, loader::Field) -> Step<R>) -> Result<R> {
        self.owner.0.enter(|call, owner| {
            let defs = owner.def().map(|def| def.fields()).transpose()?.unwrap_or_default();
            let def =
                defs.get(self.index).ok_or_else(|| Error::NotFound(format!("Field not found: '{self}'.")))?;
            work(call, loader::Field { owner, def })
        })
    }

    /// Its name alone.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type that defines it.
    pub fn declaring_type(&self) -> &Type {
        &self.owner
    }

    /// The type of its value.
    pub fn value_type(&self) -> Result<Type> {
        self.enter(|call, field| Ok(Type(call.link(field.ty()?))))
    }

    /// Whether it belongs to no object, as a constant does not either.
    pub fn is_static(&self) -> Result<bool> {
        self.enter(|_, field| Ok(field.def.is_static()))
    }

    /// Whether it is declared `public`.
    pub fn is_public(&self) -> Result<bool> {
        // Fields and methods spell their access alike.
        self.enter(|_, field| Ok(MethodFlags::from_bits_retain(field.def.flags.bits()).is_public()))
    }

    /// Reads it in an object or a box, or with `None` if it is static or a constant.
    pub fn get<'a, T: Value>(&self, object: impl Into<Option<&'a Object>>) -> Result<T> {
        self.load(object.into())
    }

    /// Writes it in an object or a box, or with `None` if it is static and not read-only.
    pub fn set<'a, T: Value>(
        &self,
        object: impl Into<Option<&'a Object>>,
        value: impl Argument<T>,
    ) -> Result<()> {
        self.store(object.into(), &value)
    }

    pub(crate) fn load<T: Load>(&self, object: Option<&Object>) -> Result<T> {
        self.enter(|call, field| {
            if object.is_some() || !field.def.flags.contains(FieldFlags::LITERAL) {
                return T::load(call, call.field_variable(field, object)?);
            }
            let (ty, mut room) = (closed(field.ty()?)?, Scratch::EMPTY);
            let constant = call.reflect(Constant::of(field.def.owner.assembly, field.def.token))?;
            let value = call.reflect(constant.map_or(Ok(None), |it| it.boxed(call.thread, Some(ty))))?;
            let variable = Variable::temporary(call, ty, &mut room)?;
            variable.set_object(call, value)?;
            T::load(call, variable)
        })
    }

    pub(crate) fn store(&self, object: Option<&Object>, value: &dyn Store) -> Result<()> {
        self.enter(|call, field| call.set_field(field, object, value))
    }
}

impl<'t> Call<'t> {
    /// The variable of an instance field in `object`, or with `None` that of a static field.
    pub(crate) fn field_variable(self, field: loader::Field, object: Option<&Object>) -> Step<Variable<'t>> {
        closed(field.owner)?;
        match object {
            Some(object) => Variable::field_of(self.object(object)?, field),
            None if field.def.is_static() => Variable::static_field(self, field),
            None => Err(Error::Mismatch(format!("'{field}' is not static.")).into()),
        }
    }

    pub(crate) fn set_field(
        self,
        field: loader::Field,
        object: Option<&Object>,
        value: &dyn Store,
    ) -> Step<()> {
        // Compiled code may have the value built in.
        if field.def.is_static() && field.def.flags.intersects(FieldFlags::INIT_ONLY | FieldFlags::LITERAL) {
            return Err(Error::Mismatch(format!("'{field}' is read-only.")).into());
        }
        self.assign(self.field_variable(field, object)?, value)
    }
}

impl Property {
    fn new(call: Call<'_>, own: &Accessors) -> Self {
        let accessor = |role| {
            let method = own.method(role).filter(|it| is_visible(it.def.owner, it.def.flags.bits()))?;
            Some(Method(call.link(method)))
        };
        Self {
            owner: Type(call.link(own.owner)),
            token: own.token,
            name: own.name.into(),
            getter: accessor(GETTER),
            setter: accessor(SETTER),
        }
    }

    /// Its name alone. That of an indexer is usually `Item`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type that defines it.
    pub fn declaring_type(&self) -> &Type {
        &self.owner
    }

    /// The type of its value.
    pub fn value_type(&self) -> Result<Type> {
        if let Some(getter) = &self.getter {
            return getter.return_type();
        }
        self.accessor(&self.setter, "read")?.parameter_types()?.pop().ok_or_else(|| self.lacks("written"))
    }

    /// The method that reads it. To read often, or with an index, make that a [`Function`](super::Function).
    pub fn getter(&self) -> Option<&Method> {
        self.getter.as_ref()
    }

    /// The method that writes it.
    pub fn setter(&self) -> Option<&Method> {
        self.setter.as_ref()
    }

    /// Reads it in an object or a box, or with `None` if it is static.
    pub fn get<'a, T: Value>(&self, object: impl Into<Option<&'a Object>>) -> Result<T> {
        self.load(object.into())
    }

    /// Writes it in an object or a box, or with `None` if it is static.
    pub fn set<'a, T: Value>(
        &self,
        object: impl Into<Option<&'a Object>>,
        value: impl Argument<T>,
    ) -> Result<()> {
        self.store(object.into(), &value)
    }

    pub(crate) fn load<T: Load>(&self, object: Option<&Object>) -> Result<T> {
        let this = object.map(|object| object as &dyn Store);
        self.accessor(&self.getter, "read")?
            .0
            .enter(|call, getter| call.invoke_dynamic(getter, this.as_slice()))
    }

    pub(crate) fn store(&self, object: Option<&Object>, value: &dyn Store) -> Result<()> {
        self.accessor(&self.setter, "written")?.0.enter(|call, setter| match object {
            Some(object) => call.invoke_dynamic(setter, &[object, value]),
            None => call.invoke_dynamic(setter, &[value]),
        })
    }

    fn accessor<'a>(&self, accessor: &'a Option<Method>, purpose: &str) -> Result<&'a Method> {
        accessor.as_ref().ok_or_else(|| self.lacks(purpose))
    }

    fn lacks(&self, purpose: &str) -> Error {
        Error::Mismatch(format!("'{self}' cannot be {purpose}."))
    }
}

macro_rules! named_by_owner {
    ($($member:ty),*) => {$(
        /// Its class and its name.
        impl fmt::Display for $member {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}.{}", self.owner, self.name)
            }
        }

        impl fmt::Debug for $member {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    )*};
}

named_by_owner!(Field, Property);
