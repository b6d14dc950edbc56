//! The handles that a host holds. Each is a [`Link`], and that of an object also pins it.

use std::fmt;
use std::sync::Arc;

use super::Result;
use super::link::{AnyObject, Call, Link, Step};
use crate::gc::{Handle, HandleKind};
use crate::{loader, vm};

/// A managed type.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Type(pub(crate) Link<loader::Type>);

/// A method or a constructor of one instantiation of its class.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Method(pub(crate) Link<loader::Method>);

/// A reference to an object or a box. It is never null, and keeps the object from being collected.
///
/// A clone refers to the same object, and `==` compares identity.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Object(Arc<Rooted>);

struct Rooted(Link<AnyObject>, Handle);

impl Object {
    pub(crate) fn enter<R>(
        &self,
        work: impl for<'t> FnOnce(Call<'t>, vm::Object<'t>) -> Step<R>,
    ) -> Result<R> {
        self.0.0.enter(work)
    }
}

impl<'t> Call<'t> {
    pub(crate) fn root(self, object: vm::Object) -> Step<Object> {
        let heap = &self.thread.vm.heap;
        let handle = heap.new_handle(HandleKind::Pinned, Some(object.0));
        vm::Object::of_handle(self.thread, handle).ok_or_else(|| self.thread.out_of_memory())?;
        Ok(Object(Arc::new(Rooted(self.link(object), handle))))
    }

    /// The object, if it is of this runtime.
    #[inline]
    pub(crate) fn object(self, object: &Object) -> Step<vm::Object<'t>> {
        self.follow(&object.0.0)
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
