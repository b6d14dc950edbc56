//! Reflection on the loader's records: names, attributes, invoking. Which object stands for a record is the
//! library's business.

pub mod access;
pub mod accessors;
pub mod array_methods;
pub mod attribute_values;
pub mod attributes;
pub mod caches;
pub mod callers;
pub mod constants;
pub mod delegates;
pub mod display_names;
pub mod error;
pub mod generics;
pub mod invoke;
pub mod modules;
pub mod search;
pub mod type_names;
pub mod type_parser;
pub mod types;
