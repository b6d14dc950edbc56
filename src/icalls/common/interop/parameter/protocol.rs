//! The steps that an argument goes through, and the plainest kind of parameter.

use crate::arch::CType;
use crate::icalls::common::interop::convert::converter::Converter;
use crate::icalls::common::interop::convert::handles::handle_class;
use crate::icalls::common::interop::crossing::Crossing;
use crate::icalls::common::interop::directive::Directive;
use crate::icalls::common::interop::refusal::{Planned, unsupported};
use crate::icalls::common::pointer::Pointer;
use crate::loader::Type;
use crate::vm::Result;

/// Where one argument of a call is.
#[derive(Clone, Copy)]
pub struct Argument {
    /// The argument as managed code has it.
    pub managed: Pointer,
    /// The argument as C has it. In a call of C it starts as zeros.
    pub native: Pointer,
    /// The managed argument that [`Parameter::counter`] names.
    pub counter: Option<Pointer>,
}

/// A call of C runs `prepare`, `copy_back` and `release`. A callback runs `receive` and `reply`.
pub trait Parameter: Send + Sync {
    fn c_type(&self) -> CType {
        CType::POINTER
    }

    /// Whether C gets the very bytes of the managed argument, so that no step has anything to do.
    fn is_blittable(&self) -> bool {
        false
    }

    /// Whether C gets those bytes, or the address of a vector's own elements.
    fn is_direct(&self) -> bool {
        self.is_blittable()
    }

    /// The index of the parameter that says how long this array is.
    fn counter(&self) -> Option<usize> {
        None
    }

    /// Makes the argument for C. `release` follows even if this fails.
    fn prepare(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()>;

    /// Brings back what C has changed.
    fn copy_back(&self, _cx: &Crossing<'_>, _argument: Argument) -> Result<()> {
        Ok(())
    }

    fn release(&self, _cx: &Crossing<'_>, _argument: Argument) -> Result<()> {
        Ok(())
    }

    /// The bytes that a callback needs for the managed argument, and for a variable that it points to.
    fn callback_size(&self, ty: Type) -> Planned<usize> {
        unsupported(ty, "a callback cannot take one")
    }

    /// Makes the managed argument, in zeroed bytes of [`Parameter::callback_size`].
    fn receive(&self, _cx: &Crossing<'_>, _argument: Argument) -> Result<()> {
        Ok(())
    }

    /// Hands over what managed code has changed.
    fn reply(&self, _cx: &Crossing<'_>, _argument: Argument) -> Result<()> {
        Ok(())
    }
}

/// The directions in which a copy is made.
#[derive(Clone, Copy)]
pub struct Flow {
    pub inward: bool,
    pub outward: bool,
}

impl Flow {
    pub fn of(directive: Directive, is_out_by_default: bool) -> Self {
        let outward = directive.is_out || !directive.is_in && is_out_by_default;
        Self { inward: directive.is_in || !directive.is_out, outward }
    }
}

/// In a callback, the distance from a `ref` argument to the variable that stands in for C's.
pub const STAND_IN: usize = size_of::<u64>();

impl Argument {
    /// In a callback, makes a `ref` argument point to the variable after it, and returns that.
    pub fn stand_in(self, cx: &Crossing<'_>) -> Pointer {
        let variable = self.managed.plus(STAND_IN);
        self.managed.set(cx, variable.address());
        variable
    }
}

/// C gets a converted copy.
pub struct Value(pub Box<dyn Converter>);

impl Parameter for Value {
    fn c_type(&self) -> CType {
        self.0.c_type()
    }

    fn is_blittable(&self) -> bool {
        self.0.is_blittable()
    }

    fn prepare(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        self.0.to_native(cx, argument.managed, argument.native)
    }

    fn release(&self, _: &Crossing<'_>, argument: Argument) -> Result<()> {
        self.0.release(argument.native);
        Ok(())
    }

    fn callback_size(&self, ty: Type) -> Planned<usize> {
        if ty.is_reference() && handle_class(ty)?.is_some() {
            return unsupported(ty, "a callback does not own the handles that it gets");
        }
        Ok(ty.size()? as usize)
    }

    fn receive(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        self.0.to_managed(cx, argument.native, argument.managed)
    }
}
