//! What the rows, tokens and signatures of an assembly mean, before any instantiation.
//!
//! The types in a definition mention its generic parameters by position, as [`Var`](super::TypeKind::Var) and
//! [`MethodVar`](super::TypeKind::MethodVar).

pub mod field_def;
pub mod matching;
pub mod method_def;
pub mod operands;
pub mod params;
mod revised;
pub mod scope;
mod synthesized;
pub mod token_cache;
mod tokens;
pub mod type_def;
