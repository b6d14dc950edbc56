//! What can be learnt from a body before any IR is made.

pub mod flow;
pub mod typing;
