//! The targets.

mod spill;

pub use spill::with_spilled_registers;
