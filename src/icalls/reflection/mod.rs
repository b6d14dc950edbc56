//! Reflection: the loader's assemblies, types and members as managed objects.
//!
//! A handle in managed code is the address of the loader's record. Each record has one object, or one for each
//! type that it is reflected from, which lasts as long as the runtime: the library compares them by reference.

mod array_methods;
pub mod assemblies;
mod attribute_values;
pub mod attributes;
mod constants;
pub mod delegates;
pub mod domain;
pub mod dynamic_methods;
pub mod enums;
mod error;
pub mod fields;
pub mod generics;
pub mod identity;
pub mod invoke;
pub mod loading;
pub mod lookup;
pub mod methods;
mod modifiers;
pub mod modules;
pub mod native;
pub mod objects;
pub mod parameters;
pub mod properties;
pub mod traces;
pub mod type_names;
pub mod type_parser;
pub mod types;

use error::{Result, raise};
use objects::{Info, Reflect};
