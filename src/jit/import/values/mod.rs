//! What every instruction does with its operands: pop them, coerce them, load and store them.

pub mod coercions;
pub mod memory;
