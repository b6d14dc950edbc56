//! One value, from its managed form to C's and back.
//!
//! A type and its directive choose a [`Converter`](converter::Converter). Whatever C's form points to comes from
//! C's allocator, so either side may free it.

pub mod arrays;
pub mod choice;
pub mod converter;
pub mod custom;
mod delegates;
pub mod handles;
mod ole;
mod scalars;
pub mod structs;
pub mod text;
pub mod verbatim;
