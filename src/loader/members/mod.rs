//! Methods and fields of instantiations, and which method a virtual or an interface call reaches.

pub mod delegates;
pub mod dispatch;
pub mod member;
pub mod slots;
pub mod unit;
mod virtuals;
