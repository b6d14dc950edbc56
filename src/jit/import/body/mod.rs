//! What can be learnt from a body before any IR is made.

pub mod clauses;
pub mod flow;
pub mod operands;
pub mod typing;
