//! The Rust interface. Nothing that it hands out reads a runtime's memory, except through [`link`].

pub(crate) mod access;
mod advice;
mod attributes;
pub(crate) mod callback;
mod collector;
mod config;
pub(crate) mod convert;
mod discovery;
mod error;
mod fields;
mod handles;
mod hooks;
mod host_objects;
pub(crate) mod invoke;
mod lease;
pub(crate) mod link;
pub(crate) mod members;
mod method;
pub(crate) mod natives;
pub(crate) mod object;
mod owned;
mod panics;
mod program;
mod recent;
mod reloading;
mod runtime;
pub(crate) mod scope;
mod signals;
mod statistics;
mod symbols;
mod terminal;
pub(crate) mod types;
mod watching;

pub use attributes::Attribute;
pub use callback::Callback;
pub use config::{ClassLibrary, Config, Stress};
pub use convert::{Argument, Arguments, Blittable, Parameters, Ref, Struct, Value};
pub use error::{Error, Exception, Result};
pub use fields::{Field, Property};
pub use handles::{Method, Object, Type, WeakObject};
pub use method::Function;
pub use reloading::Reloaded;
pub use runtime::{Assembly, InterruptHandle, Runtime};
pub use signals::{SignalHandle, SignalRequest};
pub use statistics::Statistics;
pub use terminal::TerminalHandle;

/// Calls a macro for each length of tuple, with an index and two type names for each member.
macro_rules! for_each_arity {
    ($each:ident) => {
        $crate::api::for_each_arity!($each []
            0 A A1 1 B B1 2 C C1 3 D D1 4 E E1 5 F F1 6 G G1 7 H H1 8 I I1 9 J J1 10 K K1 11 L L1);
    };
    ($each:ident [$($done:tt)*]) => {
        $each!($($done)*);
    };
    ($each:ident [$($done:tt)*] $index:tt $name:ident $other:ident $($rest:tt)*) => {
        $each!($($done)*);
        $crate::api::for_each_arity!($each [$($done)* $index $name $other] $($rest)*);
    };
}
use for_each_arity;
