//! What the rows, tokens and signatures of an assembly mean, before any instantiation.

pub mod definition;
pub mod matching;
pub mod operands;
pub mod scope;
