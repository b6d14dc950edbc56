//! Reflection: the loader's assemblies, types and members as managed objects.
//!
//! A handle in managed code is the address of the loader's record. Each record has one object, or one for each
//! type that it is reflected from, which lasts as long as the runtime: the library compares them by reference.

pub mod assemblies;
pub mod attributes;
pub mod delegates;
pub mod domain;
pub mod dynamic_methods;
pub mod enums;
pub mod events;
pub mod fields;
pub mod generics;
pub mod identity;
pub mod invoke;
pub mod loading;
pub mod lookup;
pub mod members;
pub mod methods;
mod modifiers;
pub mod modules;
pub mod names;
pub mod native;
mod objects;
pub mod parameters;
pub mod properties;
mod setup;
pub mod traces;
pub mod type_search;
pub mod types;
