//! Values that the program converts itself, with an `ICustomMarshaler`. It is never asked about null.

use once_cell::sync::OnceCell;

use super::converter::Converter;
use crate::gc::{Handle, HandleKind};
use crate::icalls::common::interop::crossing::Crossing;
use crate::icalls::common::interop::directive::MarshalerName;
use crate::icalls::common::interop::refusal::{Planned, unsupported};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::reflection::type_parser;
use crate::loader::{KnownMethod, Type, known};
use crate::vm::glue::{FromCell, IntoCell};
use crate::vm::{Fault, Object, Result, Thread};

/// A reference of type `ty`. As a [`Converter`] it is a result, which changes owner as it crosses.
pub struct Custom {
    ty: Type,
    name: MarshalerName,
    marshaler: OnceCell<Handle>,
}

impl Custom {
    pub fn new(ty: Type, name: MarshalerName) -> Planned<Self> {
        if !ty.is_reference() {
            return unsupported(ty, "only a reference type can have a custom marshaler");
        }
        Ok(Self { ty, name, marshaler: OnceCell::new() })
    }

    /// The library keeps one for each class and cookie.
    pub fn marshaler<'t>(&self, thread: &'t Thread) -> Result<Object<'t>> {
        let heap = &thread.vm.heap;
        if let Some(known) = self.marshaler.get().and_then(|&handle| Object::of_handle(thread, handle)) {
            return Ok(known);
        }
        let MarshalerName { home, class, cookie } = self.name;
        let class = type_parser::named(thread, home, class).map_err(|error| error.into_thrown(thread))?;
        let cookie = thread.new_string(cookie)?;
        let found: Object = match thread.vm.loader.library.interop.custom_marshaler {
            Some(find) => thread.call(thread.known(find)?, &[&thread.type_object(class)?, &cookie])?,
            None => thread.call(thread.load(class.method("GetInstance", 1))?, &[&cookie])?,
        };
        self.marshaler.get_or_init(|| heap.new_handle(HandleKind::Strong, Some(found.0)));
        Ok(found)
    }

    fn ask<'t, R: FromCell<'t>>(
        &self,
        thread: &'t Thread,
        method: KnownMethod,
        argument: &dyn IntoCell,
    ) -> Result<R> {
        thread.call_virtual(thread.known(method)?, self.marshaler(thread)?, &[argument])
    }

    pub fn make_native(&self, thread: &Thread, object: Option<Object>) -> Result<usize> {
        object.map_or(Ok(0), |object| {
            self.ask(thread, known::ICustomMarshaler::MarshalManagedToNative, &object)
        })
    }

    pub fn make_managed<'t>(&self, thread: &'t Thread, native: usize) -> Result<Option<Object<'t>>> {
        if native == 0 {
            return Ok(None);
        }
        match self.ask::<Option<Object>>(thread, known::ICustomMarshaler::MarshalNativeToManaged, &native)? {
            Some(object) if !thread.load(object.is_instance_of(self.ty))? => {
                Err(thread.fault(Fault::InvalidCast))
            }
            made => Ok(made),
        }
    }

    pub fn clean_native(&self, thread: &Thread, native: usize) -> Result<()> {
        if native == 0 {
            Ok(())
        } else {
            self.ask(thread, known::ICustomMarshaler::CleanUpNativeData, &native)
        }
    }

    pub fn clean_managed(&self, thread: &Thread, object: Option<Object>) -> Result<()> {
        object.map_or(Ok(()), |object| self.ask(thread, known::ICustomMarshaler::CleanUpManagedData, &object))
    }
}

impl Converter for Custom {
    fn to_native(&self, cx: &Crossing<'_>, managed: Pointer, native: Pointer) -> Result<()> {
        native.set(cx, self.make_native(cx, managed.get())?);
        Ok(())
    }

    fn dismiss(&self, cx: &Crossing<'_>, managed: Pointer) -> Result<()> {
        self.clean_managed(cx, managed.get())
    }

    fn expect(&self, cx: &Crossing<'_>, _: Pointer) -> Result<()> {
        self.marshaler(cx).map(drop)
    }

    fn to_managed(&self, cx: &Crossing<'_>, native: Pointer, managed: Pointer) -> Result<()> {
        let made = self.make_managed(cx, native.get()).map(|object| managed.set(cx, object));
        made.and(self.clean_native(cx, native.get()))
    }
}
