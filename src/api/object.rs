//! What the host can do with an object: read it, write it and call its methods.

use super::convert::{Argument, Arguments, Load, Parameters, Scratch, Store, Value, Variable};
use super::link::{Call, Step};
use super::{Object, Result, Type, members};
use crate::vm;

impl Object {
    /// Its exact type.
    pub fn get_type(&self) -> Result<Type> {
        self.enter(|call, object| Ok(Type(call.link(object.ty()))))
    }

    /// Its contents as a Rust value: a string's text, an array's elements, or the value in a box.
    pub fn to<T: Value>(&self) -> Result<T> {
        self.enter(|call, object| call.contents(object))
    }

    /// Reads an instance field. To do that often, keep a [`Type::field`].
    pub fn get<T: Value>(&self, field: &str) -> Result<T> {
        self.enter(|call, object| T::load(call, instance_field(object, field)?))
    }

    /// Writes an instance field.
    pub fn set<T: Value>(&self, field: &str, value: impl Argument<T>) -> Result<()> {
        self.enter(|call, object| call.assign(instance_field(object, field)?, &value))
    }

    /// Calls the instance method that suits the Rust types best; for a delegate, that is `Invoke`. To call it
    /// often, keep a [`Type::function`].
    pub fn call<P: Parameters, R: Value>(&self, method: &str, mut arguments: impl Arguments<P>) -> Result<R> {
        self.enter(|call, object| {
            let method = members::choose_typed::<P, R>(object.ty(), method, true)?;
            // SAFETY: the types suit what was chosen for them.
            unsafe { arguments.pass(call, method, Some(self)) }
        })
    }
}

pub(crate) fn instance_field<'t>(object: vm::Object<'t>, name: &str) -> Step<Variable<'t>> {
    Variable::field_of(object, members::field(object.ty(), name)?)
}

impl Call<'_> {
    pub(crate) fn contents<T: Load>(self, object: vm::Object) -> Step<T> {
        let mut room = Scratch::EMPTY;
        let variable = Variable::temporary(self, object.ty(), &mut room)?;
        variable.set_object(self, Some(object))?;
        T::load(self, variable)
    }

    /// Stores a value whole, or not at all.
    pub(crate) fn assign(self, to: Variable<'_>, value: &dyn Store) -> Step<()> {
        let mut room = Scratch::EMPTY;
        let converted = Variable::temporary(self, to.ty(), &mut room)?;
        value.store(self, converted)?;
        to.assign(self, converted)
    }
}
