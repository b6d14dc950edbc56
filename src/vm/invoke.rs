//! Calls from Rust into managed code. Each is an activation: no exception unwinds past its start.

use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use super::glue::{FromCell, IntoCell};
use super::threading::stack::Activation;
use super::{Fault, Object, Result, Thread, Thrown, Variable, constructions, unwind};
use crate::abi::{Cell, Entry};
use crate::jit::{Prototype, Stub};
use crate::loader::{Known, Method, Storage, Type, known};

impl Thread {
    /// Calls exactly `method`. `list` has the address of each argument, `this` first, and then that of the
    /// result. The `this` of a value type's method is itself a pointer.
    ///
    /// # Safety
    /// Each address is that of a variable of the right type, which the collector can see.
    #[inline(always)]
    pub unsafe fn invoke(&self, method: Method, list: &[usize]) -> Result<()> {
        let stub = match method.data().invoker.get() {
            Some(stub) => stub,
            None => self.make_invoker(method)?,
        };
        let trampolines = &self.vm.compiler.trampolines;
        // SAFETY: the stub takes an entry of its prototype and such a list.
        let enter =
            || unsafe { trampolines.enter(&self.state, stub, method.address(), list.as_ptr() as usize) };
        if self.activate(enter) { Ok(()) } else { Err(unwind::take_escaped(self)) }
    }

    #[cold]
    fn make_invoker(&self, method: Method) -> Result<&'static Entry> {
        let stub = || Ok(self.vm.stub(Stub::Invoke, Prototype::of(method.signature()?)?));
        self.load(method.data().invoker.get_or_try_init(stub))
    }

    /// Runs `enter`, which goes into managed code, and lets a stack walk find the frames that are above it.
    #[inline(always)]
    pub(super) fn activate<R>(&self, enter: impl FnOnce() -> R) -> R {
        let outer = Activation {
            exit_frame: self.state.exit_frame.load(Relaxed),
            boundary: self.state.boundary.load(Relaxed),
            outer: self.suspended.get(),
        };
        self.suspended.set(&raw const outer);
        self.holds_nothing.set(false);
        let result = enter();
        self.suspended.set(outer.outer);
        result
    }

    /// A well-known type, field or method of the class library.
    pub fn known<K: Known>(&self, known: K) -> Result<K::Record> {
        self.load(known.resolve(self.vm.loader))
    }

    /// The method that a virtual call of `declared` runs on exactly `ty`.
    pub fn resolve_virtual(&self, ty: Type, declared: Method) -> Result<Method> {
        self.load(ty.require_virtual(declared))
    }

    /// The method that runs when an instance method is called on an object of exactly `class`, which may be a box. `None`
    /// if that has no such method. The answer is remembered.
    #[inline(always)]
    pub fn receiving(&self, class: Type, declared: Method) -> Result<Option<Method>> {
        if class == declared.owner && !declared.def.is_virtual() {
            return Ok(Some(declared));
        }
        let find = || Ok(self.find_receiving(class, declared)?.map_or(0, |method| method.address()));
        let address = self.vm.receivers.get::<Thrown>([class.address(), declared.address()], find)?;
        // SAFETY: the answer is the address of a method, and only static ones are ever freed.
        Ok((address != 0).then(|| unsafe { Method::from_address(address) }))
    }

    #[cold]
    fn find_receiving(&self, class: Type, declared: Method) -> Result<Option<Method>> {
        if declared.owner.is_value_type() {
            return Ok(class.unboxes_as(declared.owner).then_some(declared));
        } else if !self.load(class.is_subtype_of(declared.owner))? {
            return Ok(None);
        }
        Ok(Some(if declared.def.is_virtual() { self.resolve_virtual(class, declared)? } else { declared }))
    }

    /// Calls a static method whose arguments and result each fit a cell. Their types are checked.
    pub fn call<'t, R: FromCell<'t>>(&'t self, method: Method, args: &[&dyn IntoCell]) -> Result<R> {
        self.call_with(method, None, args)
    }

    /// `this` is an instance of the method's class, or a pointer to one of its struct.
    fn call_with<'t, R: FromCell<'t>>(
        &'t self,
        method: Method,
        this: Option<usize>,
        args: &[&dyn IntoCell],
    ) -> Result<R> {
        const MAX_CELLS: usize = 16;
        let signature = self.load(method.signature())?;
        let fits = |ty: &Type| {
            ty.storage != Storage::Struct || ty.size().is_ok_and(|size| size as usize <= size_of::<Cell>())
        };
        let count = args.len() + usize::from(this.is_some());
        let is_expected = signature.has_this == this.is_some()
            && signature.params.len() == args.len()
            && count < MAX_CELLS
            && signature.params.iter().chain([&signature.ret]).all(fits)
            && args.iter().zip(&signature.params).all(|(arg, &param)| arg.suits(param))
            && R::KIND.takes(signature.ret);
        if !is_expected {
            return Err(self.unexpected(method));
        }
        let mut cells = [0; MAX_CELLS];
        let values = this.iter().map(IntoCell::cell).chain(args.iter().map(|arg| arg.cell()));
        for (cell, value) in cells.iter_mut().zip(values) {
            *cell = value;
        }
        let list: SmallVec<[usize; MAX_CELLS]> =
            cells[..=count].iter_mut().map(|cell| std::ptr::from_mut(cell).expose_provenance()).collect();
        // SAFETY: each value suits its parameter and fits its cell, in the low bytes. So does the result.
        let result = unsafe { self.invoke(method, &list).map(|()| R::from_cell(cells[count])) }?;
        result.ok_or_else(|| self.fault(Fault::NullReference))
    }

    #[cold]
    fn unexpected(&self, method: Method) -> Thrown {
        self.throw(Fault::MissingMethod, &format!("'{method}' is not what the runtime expects."))
    }

    /// Calls a method of a struct on a variable of that struct.
    pub fn call_on_value<'t, R: FromCell<'t>>(
        &'t self,
        method: Method,
        this: Variable,
        args: &[&dyn IntoCell],
    ) -> Result<R> {
        if this.ty() != method.owner || method.owner.is_reference() {
            return Err(self.unexpected(method));
        }
        self.call_with(method, Some(this.address()), args)
    }

    /// Calls what `declared` runs on `this`.
    pub fn call_virtual<'t, R: FromCell<'t>>(
        &'t self,
        declared: Method,
        this: Object,
        args: &[&dyn IntoCell],
    ) -> Result<R> {
        let method = self.resolve_virtual(this.ty(), declared)?;
        self.call_on(method, this, args)
    }

    /// Calls exactly `method` on an object, which may be a box.
    pub fn call_on<'t, R: FromCell<'t>>(
        &'t self,
        method: Method,
        this: Object,
        args: &[&dyn IntoCell],
    ) -> Result<R> {
        if !self.load(this.ty().is_subtype_of(method.owner))? {
            return Err(self.unexpected(method));
        }
        let this = if method.owner.is_value_type() { this.value() } else { this.start() };
        self.call_with(method, Some(this.address()), args)
    }

    /// A new object, or a box, on which `constructor` has run.
    pub fn construct(&self, constructor: Method, args: &[&dyn IntoCell]) -> Result<Object<'_>> {
        let object = self.new_object(constructor.owner)?;
        if let Err(thrown) = self.call_on::<()>(constructor, object, args) {
            constructions::abandon(self, object, thrown);
            return Err(thrown);
        }
        Ok(object)
    }

    pub fn call_delegate<'t, R: FromCell<'t>>(
        &'t self,
        delegate: Object,
        args: &[&dyn IntoCell],
    ) -> Result<R> {
        self.call_on(self.load(delegate.ty().delegate_invoke())?, delegate, args)
    }

    /// What the object's `ToString` says.
    pub fn display(&self, object: Object) -> Result<String> {
        let method = self.known(known::Object::ToString)?;
        Ok(self
            .call_virtual::<Option<super::Str>>(method, object, &[])?
            .map(|text| text.to_string())
            .unwrap_or_default())
    }
}
