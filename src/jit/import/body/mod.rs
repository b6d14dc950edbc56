//! What can be learnt from a body before any IR is made.

pub mod clauses;
pub mod counts;
pub mod flow;
pub mod operands;
pub mod typing;
