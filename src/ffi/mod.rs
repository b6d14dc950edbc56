//! The C interface. `scripts/generate-header` makes include/rgctx.h from these files, comments included.
//!
//! A pointer from C arrives as an `Option` of a reference or a box, so a null one is an error and most of the
//! code is safe. No panic leaves a function.

#![allow(non_camel_case_types, reason = "these are the names that C sees")]

mod callbacks;
mod collector;
mod control;
mod discovery;
mod editing;
mod fields;
mod functions;
mod handles;
mod host_objects;
mod lists;
mod members;
mod objects;
mod pointers;
mod runtime;
mod signature;
mod status;
mod tasks;
mod typed_callbacks;
mod value;
