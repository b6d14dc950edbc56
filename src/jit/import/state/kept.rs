//! Words from the prologue that the rest of the function needs.

use crate::ir::{Mem, Value};
use crate::jit::emitter::{Emitter, Place};

/// A word from the prologue that is available everywhere, handlers included.
#[derive(Clone, Copy)]
pub enum Kept {
    Value(Value),
    InFrame(Place),
}

impl Kept {
    /// No value is live into a handler, so a function that has one keeps the word in its frame.
    pub fn new(ir: &mut Emitter<'_>, value: Value, has_handlers: bool) -> Self {
        if has_handlers { Kept::InFrame(ir.variable(value)) } else { Kept::Value(value) }
    }

    pub fn fetch(self, ir: &mut Emitter<'_>) -> Value {
        match self {
            Kept::Value(value) => value,
            Kept::InFrame(place) => ir.read(Mem::WORD, place),
        }
    }
}
