//! What every instruction does with its operands: pop them, coerce them, load and store them.

mod coercions;
mod measures;
mod memory;
mod operands;
