//! The handles that a host holds. Each is a [`Link`], and that of an object also pins it.

use std::fmt;
use std::sync::{Arc, Weak};

use super::Result;
use super::lease::Alive;
use super::link::{self, AnyObject, Call, Link, Step};
use crate::gc::{Handle, HandleKind};
use crate::loader;
use crate::vm::{self, Machine};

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

/// A reference that does not keep its object from being collected, or from moving.
#[derive(Clone)]
pub struct WeakObject(Arc<Watched>);

struct Watched(Weak<Machine>, Handle);

impl WeakObject {
    /// The object, unless a collection has found it unreachable.
    pub fn upgrade(&self) -> Result<Option<Object>> {
        let Watched(machine, handle) = &*self.0;
        link::enter(machine, |call| {
            vm::Object::of_handle(call.thread, *handle).map(|it| call.root(it)).transpose()
        })
    }
}

impl Object {
    /// A weak reference to it.
    pub fn downgrade(&self) -> Result<WeakObject> {
        self.enter(|call, object| {
            Ok(WeakObject(Arc::new(Watched(call.machine.clone(), call.handle(HandleKind::Weak, object)?))))
        })
    }

    pub(crate) fn enter<R>(
        &self,
        work: impl for<'t> FnOnce(Call<'t>, vm::Object<'t>) -> Step<R>,
    ) -> Result<R> {
        self.0.0.enter(work)
    }
}

impl<'t> Call<'t> {
    fn handle(self, kind: HandleKind, object: vm::Object) -> Step<Handle> {
        let handle = self.thread.vm.heap.new_handle(kind, Some(object.0));
        vm::Object::of_handle(self.thread, handle).ok_or_else(|| self.thread.out_of_memory())?;
        Ok(handle)
    }

    pub(crate) fn root(self, object: vm::Object) -> Step<Object> {
        Ok(Object(Arc::new(Rooted(self.link(object), self.handle(HandleKind::Pinned, object)?))))
    }

    /// The object, if it is of this runtime.
    #[inline]
    pub(crate) fn object(self, object: &Object) -> Step<vm::Object<'t>> {
        self.follow(&object.0.0)
    }
}

fn free(machine: &Weak<Machine>, handle: Handle) {
    if let Some(alive) = Alive::new(machine) {
        alive.vm.heap.free_handle(handle);
    }
}

impl Drop for Rooted {
    fn drop(&mut self) {
        free(&self.0.machine, self.1);
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        free(&self.0, self.1);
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

impl fmt::Debug for WeakObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WeakObject").finish_non_exhaustive()
    }
}
