//! Host objects: managed objects that own a value of the host's.

use std::any::{Any, type_name};
use std::sync::Arc;

use super::access::is_visible;
use super::convert::{Fit, Load, Store, Variable, not_null};
use super::link::{Call, Step};
use super::owned::Owned;
use super::types::closed;
use super::{Error, Object, Result, panics};
use crate::loader::Type;
use crate::vm::{self, Thread};

type Data = Arc<dyn Any + Send + Sync>;

fn table(thread: &Thread) -> &'static Owned<Data> {
    thread.vm.state()
}

impl Object {
    /// Makes the object own `value`, in place of any other. A closure then takes the object as an `Arc<T>`.
    ///
    /// The runtime lets go of the value when it is dropped, or else on the finalisers' thread once the object has been
    /// collected. The collector cannot see into the value: if that refers to its own object, let it hold a
    /// [`WeakObject`](super::WeakObject).
    ///
    /// ```
    /// # use std::sync::Arc;
    /// # use rgctx::{ClassLibrary, Config, Object, Runtime};
    /// # let runtime = Runtime::new(Config::new().class_library(ClassLibrary::Builtin))?;
    /// struct Texture {
    ///     width: u32,
    /// }
    ///
    /// let object = runtime.type_of::<Object>()?.new_object(())?;
    /// object.set_data(Arc::new(Texture { width: 256 }))?;
    /// assert_eq!(object.data::<Texture>()?.width, 256);
    /// # Ok::<(), rgctx::Error>(())
    /// ```
    pub fn set_data<T: Send + Sync + 'static>(&self, value: Arc<T>) -> Result<()> {
        self.enter(|call, object| call.give_data(object, value))
    }

    /// The value that the object owns. It is an error if that is no `T`, or if there is none.
    pub fn data<T: Send + Sync + 'static>(&self) -> Result<Arc<T>> {
        self.enter(|call, object| call.data_of(object))
    }

    /// Takes the object's value away, if that is a `T`, as for a `Dispose`.
    pub fn take_data<T: Send + Sync + 'static>(&self) -> Result<Option<Arc<T>>> {
        self.enter(|call, object| {
            let taken = table(call.thread).remove(call.thread, object, |value| (**value).is::<T>());
            Ok(taken.and_then(|value| value.downcast().ok()))
        })
    }
}

impl Call<'_> {
    fn give_data(self, object: vm::Object, value: Data) -> Step<()> {
        self.thread.vm.finalizer.after_each_collection(release);
        // The second reference keeps a failure from dropping the value while the thread counts as running.
        let previous = table(self.thread).insert(self.thread, object, value.clone());
        self.discard(value);
        previous.map(|previous| self.discard(previous))
    }

    pub(crate) fn data_of<T: Send + Sync + 'static>(self, object: vm::Object) -> Step<Arc<T>> {
        let read = |value: &Data| if (**value).is::<T>() { value.clone().downcast().ok() } else { None };
        let lacking = || {
            let name = type_name::<T>().rsplit("::").next().unwrap_or_default();
            Error::Mismatch(format!(
                "The '{}' owns no {name}, or owns it no longer.",
                object.ty().short_name()
            ))
        };
        Ok(table(self.thread).with(self.thread, object, read).flatten().ok_or_else(lacking)?)
    }
}

/// Lets go of what the objects that have been collected owned.
fn release(thread: &Thread) {
    for value in table(thread).sweep(thread) {
        panics::shielded(thread, || drop(value));
    }
}

impl<T: Send + Sync + 'static> Load for Arc<T> {
    fn fit(ty: Type) -> Option<Fit> {
        let is_class = ty.is_reference() && ty.def().is_some() && ty != ty.loader.basics().string;
        is_class.then_some(Fit::Loose)
    }

    fn load(call: Call<'_>, from: Variable<'_>) -> Step<Self> {
        call.data_of(not_null(call, from)?)
    }
}

impl<T: Send + Sync + 'static> Store for Arc<T> {
    fn store(&self, call: Call<'_>, to: Variable<'_>) -> Step<()> {
        let class = closed(to.ty())?;
        let constructor =
            class.constructor(&[]).ok().filter(|it| is_visible(it.def.owner, it.def.flags.bits()));
        let Some(constructor) = constructor.filter(|_| class.is_reference() && !class.is_abstract()) else {
            let name = class.short_name();
            let message =
                format!("To own a value of the host's, '{name}' needs a constructor without parameters.");
            return Err(Error::Mismatch(message).into());
        };
        // The constructor may already use the value.
        let object = call.thread.new_object(class)?;
        call.give_data(object, self.clone())?;
        if let Err(thrown) = call.thread.call_on::<()>(constructor, object, &[]) {
            vm::constructions::abandon(call.thread, object, thrown);
            return Err(thrown.into());
        }
        to.set_object(call, Some(object))
    }
}
