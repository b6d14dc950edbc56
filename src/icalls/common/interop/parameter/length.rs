//! How many elements an array from C has: `SizeConst` plus the argument that `SizeParamIndex` names, or else one.

use crate::icalls::common::interop::directive::Directive;
use crate::icalls::common::pointer::Pointer;
use crate::loader::{Primitive, Storage, Type, TypeKind};
use crate::vm::{Fault, Result, Thread};

#[derive(Clone, Copy)]
pub struct Length {
    constant: usize,
    counter: Option<Counter>,
}

#[derive(Clone, Copy)]
struct Counter {
    index: usize,
    primitive: Primitive,
    is_by_ref: bool,
}

impl Length {
    /// Why a directive has no length.
    pub const INVALID: &str = "its SizeParamIndex does not name an integer";

    /// In a function that takes `all`.
    pub fn of(directive: Directive, all: &[Type]) -> Option<Self> {
        use Primitive::{Bool, Char, R4, R8};
        let Some(index) = directive.count_param else {
            return Some(Self { constant: directive.count.max(1), counter: None });
        };
        let ty = *all.get(index)?;
        let (ty, is_by_ref) =
            if let TypeKind::ByRef(target) = ty.kind { (target, true) } else { (ty, false) };
        match ty.storage {
            Storage::Primitive(primitive) if !matches!(primitive, Bool | Char | R4 | R8) => Some(Self {
                constant: directive.count,
                counter: Some(Counter { index, primitive, is_by_ref }),
            }),
            _ => None,
        }
    }

    pub fn counter(self) -> Option<usize> {
        self.counter.map(|counter| counter.index)
    }

    /// The length, if the managed argument of [`Length::counter`] is at `argument`. `None` if no array has it.
    pub fn checked(self, argument: Option<Pointer>) -> Option<usize> {
        use Primitive::{I, I1, I2, I4, I8};
        let Some((counter, argument)) = self.counter.zip(argument) else { return Some(self.constant) };
        let variable = if counter.is_by_ref { argument.target()? } else { argument };
        let bytes = variable.bytes(counter.primitive.size() as usize);
        let bits = bytes.iter().rev().fold(0u64, |bits, &byte| bits << 8 | u64::from(byte));
        let is_signed = matches!(counter.primitive, I1 | I2 | I4 | I8 | I);
        if is_signed && bits >> (8 * counter.primitive.size() - 1) != 0 {
            return None;
        }
        let length = i32::try_from(bits.checked_add(self.constant as u64)?).ok()?;
        Some(length as usize)
    }

    pub fn get(self, thread: &Thread, argument: Option<Pointer>) -> Result<usize> {
        self.checked(argument).ok_or_else(|| thread.fault(Fault::Overflow))
    }
}
