//! The record of a definition's virtual slots.

use crate::loader::{Method, MethodDef};

/// The virtual methods of a definition.
#[derive(Default)]
pub(in crate::loader) struct Virtuals {
    pub(super) slots: Vec<Slot>,
    /// The interface methods that the definition implements explicitly, and with what.
    pub(in crate::loader) explicit: Vec<(Method, &'static MethodDef)>,
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    /// The last method that took the slot by name and signature.
    pub(super) named: &'static MethodDef,
    /// The method that a call runs.
    pub(super) runs: &'static MethodDef,
    /// Whether an explicit override of the slot also takes the other slots that ran the same method.
    pub(super) takes_others: bool,
}
