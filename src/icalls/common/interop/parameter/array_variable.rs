//! An array that is passed by reference. C gets the address of a pointer to a copy, and may replace the copy.

use super::length::Length;
use super::protocol::{Argument, Flow, Parameter, STAND_IN};
use crate::abi::WORD;
use crate::icalls::common::interop::convert::arrays::Elements;
use crate::icalls::common::interop::convert::converter::Position;
use crate::icalls::common::interop::crossing::Crossing;
use crate::icalls::common::interop::directive::Directive;
use crate::icalls::common::interop::refusal::{Planned, unsupported};
use crate::icalls::common::pointer::{Pointer, allocate};
use crate::loader::Type;
use crate::vm::{Array, Fault, Result};

pub struct ArrayVariable {
    ty: Type,
    elements: Elements,
    length: Length,
    /// Whether the directive gives a length.
    is_counted: bool,
    flow: Flow,
}

/// In a call of C, what the argument points to.
#[derive(Clone, Copy)]
struct Slot(Pointer);

impl Slot {
    const SIZE: usize = 3 * WORD;

    /// The only part that C knows: the pointer to the elements.
    fn current(self) -> Pointer {
        self.0
    }

    /// The address of the elements that C got.
    fn given(self) -> Pointer {
        self.0.plus(WORD)
    }

    /// How many of those there are.
    fn count(self) -> Pointer {
        self.0.plus(2 * WORD)
    }
}

impl ArrayVariable {
    pub fn new(ty: Type, element: Type, directive: Directive, all: &[Type]) -> Planned<Self> {
        let Some(length) = Length::of(directive, all) else { return unsupported(ty, Length::INVALID) };
        let elements = Elements::new(element, directive.of_elements(), Position::Argument)?;
        let is_counted = directive.count_param.is_some() || directive.count != 0;
        Ok(Self { ty, elements, length, is_counted, flow: Flow::of(directive, true) })
    }

    /// Points `native` to a copy of the array in `variable`, and returns its length.
    fn allocate(&self, cx: &Crossing<'_>, variable: Pointer, native: Pointer) -> Result<usize> {
        let Some(array) = variable.get::<Option<Array>>() else {
            native.set(cx, 0usize);
            return Ok(0);
        };
        // SAFETY: the block has room for C's form of each element.
        let copy = unsafe { allocate(cx, array.len().saturating_mul(self.elements.native_size)) }?;
        native.set(cx, copy.address());
        // SAFETY: the array has that many elements.
        self.elements.to_native(cx, unsafe { Pointer::to_elements(array) }, copy, array.len())?;
        Ok(array.len())
    }

    /// Stores a new array in `variable`, of the elements that `native` points to.
    fn read(
        &self,
        cx: &Crossing<'_>,
        native: Pointer,
        variable: Pointer,
        count: impl FnOnce() -> Result<usize>,
    ) -> Result<()> {
        let Some(elements) = native.target() else {
            variable.set(cx, None::<Array>);
            return Ok(());
        };
        let array = self.elements.new_array(cx, self.ty, count()?)?;
        variable.set(cx, Some(array));
        // SAFETY: the array has that many elements.
        self.elements.to_managed(cx, elements, unsafe { Pointer::to_elements(array) }, array.len())
    }

    /// How many elements C has left, or `None` if its counter is out of range.
    fn count_left(&self, slot: Slot, counter: Option<Pointer>) -> Option<usize> {
        let is_same = slot.current().get::<usize>() == slot.given().get::<usize>();
        if is_same && !self.is_counted {
            return Some(slot.count().get());
        }
        self.length.checked(counter)
    }
}

impl Parameter for ArrayVariable {
    fn counter(&self) -> Option<usize> {
        self.length.counter()
    }

    fn prepare(&self, cx: &Crossing<'_>, Argument { managed, native, .. }: Argument) -> Result<()> {
        let Some(variable) = managed.target() else { return Ok(()) };
        // SAFETY: the block has the size of a slot.
        let slot = Slot(unsafe { allocate(cx, Slot::SIZE) }?);
        native.set(cx, slot.current().address());
        if !self.flow.inward {
            return Ok(());
        }
        let count = self.allocate(cx, variable, slot.current());
        slot.given().set(cx, slot.current().get::<usize>());
        slot.count().set(cx, count?);
        Ok(())
    }

    fn copy_back(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        let Some((variable, slot)) = argument.managed.target().zip(argument.native.target().map(Slot)) else {
            return Ok(());
        };
        if !self.flow.outward {
            return Ok(());
        }
        let count = || self.count_left(slot, argument.counter).ok_or_else(|| cx.fault(Fault::Overflow));
        self.read(cx, slot.current(), variable, count)?;
        // From here on, the slot describes what C has left.
        slot.given().set(cx, slot.current().get::<usize>());
        slot.count().set(cx, variable.get::<Option<Array>>().map_or(0, Array::len));
        Ok(())
    }

    /// If the call has failed after C replaced the elements, their number is unknown, and only the block is freed.
    fn release(&self, _: &Crossing<'_>, argument: Argument) -> Result<()> {
        let Some(slot) = argument.native.target().map(Slot) else { return Ok(()) };
        if let Some(elements) = slot.current().target()
            && elements.address() == slot.given().get::<usize>()
        {
            self.elements.release(elements, slot.count().get());
        }
        slot.current().free_target();
        argument.native.free_target();
        Ok(())
    }

    fn callback_size(&self, _: Type) -> Planned<usize> {
        Ok(STAND_IN + WORD)
    }

    fn receive(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        let Some(original) = argument.native.target() else { return Ok(()) };
        let variable = argument.stand_in(cx);
        if !self.flow.inward {
            return Ok(());
        }
        self.read(cx, original, variable, || self.length.get(cx, argument.counter))
    }

    fn reply(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        match argument.managed.target().zip(argument.native.target()) {
            Some((variable, original)) if self.flow.outward => {
                self.allocate(cx, variable, original).map(drop)
            }
            _ => Ok(()),
        }
    }
}
