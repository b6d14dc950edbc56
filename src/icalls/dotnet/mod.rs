//! The bindings of .NET's class library. They adapt its signatures and its objects to the common room.
//!
//! The library calls its runtime in two ways. An *FCall* is an internal call, and is bound by its class and
//! signature. A *QCall* is a platform invoke of the library `QCall`, and is bound by its entry point, as are the
//! functions of the native shims that the runtime takes over.

mod arguments;
mod array;
mod casts;
mod debugger;
mod delegates;
mod emit;
mod exceptions;
mod gc;
mod gc_handles;
mod interop;
mod loading;
mod math;
mod memory_info;
pub mod method_table;
mod object;
mod program;
mod reflection;
mod refusals;
mod shims;
#[cfg(test)]
mod tests;
mod threading;
mod variables;

pub use shims::signals::{SignalWish, Signals};

use super::binding::{Class, Room};
use super::common;

pub const ROOM: Room = Room {
    // The library is refused on other processors, so they need not compile its bindings.
    tables: if cfg!(target_arch = "x86_64") { TABLES } else { &[] },
    unlisted: |method| {
        interop::structures::implementation(method)
            .or_else(|| delegates::implementation(method))
            .or_else(|| emit::implementation(method))
    },
    refused: refusals::feature_of,
    failed_cast: casts::message,
    start: Some(program::start),
};

#[rustfmt::skip]
const TABLES: &[&[Class]] = &[
    common::math::FUNCTIONS,
    common::math::INVERSE_HYPERBOLIC,
    array::BINDINGS,
    casts::BINDINGS,
    debugger::BINDINGS,
    delegates::BINDINGS,
    emit::assemblies::BINDINGS,
    emit::dynamic_methods::BINDINGS,
    exceptions::BINDINGS,
    gc::BINDINGS,
    gc_handles::BINDINGS,
    interop::libraries::BINDINGS,
    interop::marshal::BINDINGS,
    loading::components::BINDINGS,
    loading::contexts::BINDINGS,
    math::BINDINGS,
    method_table::BINDINGS,
    object::BINDINGS,
    program::BINDINGS,
    reflection::activation::BINDINGS,
    reflection::assemblies::BINDINGS,
    reflection::attributes::BINDINGS,
    reflection::bodies::BINDINGS,
    reflection::delegates::BINDINGS,
    reflection::enums::BINDINGS,
    reflection::fields::BINDINGS,
    reflection::generics::BINDINGS,
    reflection::import::BINDINGS,
    reflection::invoke::BINDINGS,
    reflection::marshal_as::BINDINGS,
    reflection::methods::BINDINGS,
    reflection::modules::BINDINGS,
    reflection::signatures::BINDINGS,
    reflection::types::BINDINGS,
    refusals::BINDINGS,
    shims::children::BINDINGS,
    shims::descriptors::BINDINGS,
    shims::errors::BINDINGS,
    shims::icu::BINDINGS,
    shims::low_level_monitor::BINDINGS,
    shims::paths::BINDINGS,
    shims::signals::BINDINGS,
    shims::sockets::BINDINGS,
    shims::streams::BINDINGS,
    shims::terminal::BINDINGS,
    threading::lock::BINDINGS,
    threading::monitor::BINDINGS,
    threading::thread::BINDINGS,
    threading::wait_handle::BINDINGS,
    variables::BINDINGS,
];
