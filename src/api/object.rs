//! Objects that the host holds.

use std::fmt;
use std::sync::Arc;

use super::convert::{Argument, Arguments, Load, Parameters, Scratch, Store, Value, Variable};
use super::invoke::Receiver;
use super::link::{Call, Link, Step};
use super::{Result, Type, members};
use crate::gc::{Handle, HandleKind};
use crate::vm;

/// A reference to an object or a box. It is never null, and keeps the object from being collected.
///
/// A clone refers to the same object, and `==` compares identity.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Object(Arc<Rooted>);

struct Rooted(Link<vm::Object>, Handle);

impl Object {
    pub(crate) fn enter<R>(&self, work: impl FnOnce(Call<'_>, vm::Object) -> Step<R>) -> Result<R> {
        self.0.0.enter(work)
    }

    /// Its exact type.
    pub fn get_type(&self) -> Result<Type> {
        self.enter(|call, object| Ok(Type(call.link(object.ty()))))
    }

    /// Its contents as a Rust value: a string's text, an array's elements, or the value in a box.
    pub fn to<T: Value>(&self) -> Result<T> {
        self.enter(|call, object| call.contents(object))
    }

    /// Reads an instance field.
    pub fn get<T: Value>(&self, field: &str) -> Result<T> {
        self.enter(|call, object| T::load(call, instance_field(object, field)?))
    }

    /// Writes an instance field.
    pub fn set<T: Value>(&self, field: &str, value: impl Argument<T>) -> Result<()> {
        self.enter(|call, object| call.assign(instance_field(object, field)?, &value))
    }

    /// Calls the instance method that suits the Rust types best; for a delegate, that is `Invoke`. To call it
    /// often, keep a [`Type::function`].
    pub fn call<P: Parameters, R: Value>(&self, method: &str, arguments: impl Arguments<P>) -> Result<R> {
        self.enter(|call, object| {
            let method = members::choose_typed::<P, R>(object.ty(), method, true)?;
            arguments.lend(|args, room| call.invoke(method, Receiver::Given(self), args, room))
        })
    }
}

pub(crate) fn instance_field(object: vm::Object, name: &str) -> Step<Variable<'static>> {
    Variable::field_of(object, members::field(object.ty(), name)?)
}

impl Call<'_> {
    pub(crate) fn root(self, object: vm::Object) -> Step<Object> {
        let heap = &self.thread.vm.heap;
        let handle = heap.new_handle(HandleKind::Strong, Some(object.0));
        heap.handle_target(handle).ok_or_else(|| self.thread.out_of_memory())?;
        Ok(Object(Arc::new(Rooted(self.link(object), handle))))
    }

    /// The object, if it is of this runtime.
    #[inline]
    pub(crate) fn object(self, object: &Object) -> Step<vm::Object> {
        self.follow(&object.0.0)
    }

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

impl Drop for Rooted {
    fn drop(&mut self) {
        if let Some(machine) = self.0.machine.upgrade() {
            machine.vm().heap.free_handle(self.1);
        }
    }
}

impl PartialEq for Rooted {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for Rooted {}

impl std::hash::Hash for Rooted {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.0.show(f, |object| format!("Object({})", object.ty()))
    }
}
