//! The rules that make a type or a method invalid. [`validity`] says when they are checked.

pub mod constraints;
mod definitions;
mod expansion;
mod overrides;
mod validity;
mod variance;
