//! The bindings of Mono's class library and of the built-in core. They adapt its signatures and its objects to the
//! common room, and do themselves only what no other library would ask for.

mod array;
mod buffer;
mod compiler_services;
mod console;
mod culture;
mod debugger;
mod encoding;
mod environment;
mod gc;
mod io;
mod machine;
mod marshal;
mod math;
mod object;
mod process;
mod reflection;
mod string;
mod threading;
mod time;
mod variables;

use super::binding::{Class, Room};
use super::common;

pub const ROOM: Room = Room {
    tables: TABLES,
    unlisted: threading::async_call::find,
    refused: |_| None,
    failed_cast: |_, _| None,
    start: None,
};

#[rustfmt::skip]
const TABLES: &[&[Class]] = &[
    common::math::FUNCTIONS,
    common::math::INVERSE_HYPERBOLIC,
    array::BINDINGS,
    buffer::BINDINGS,
    compiler_services::BINDINGS,
    console::BINDINGS,
    culture::BINDINGS,
    debugger::BINDINGS,
    encoding::BINDINGS,
    environment::BINDINGS,
    gc::BINDINGS,
    io::directories::BINDINGS,
    io::errors::BINDINGS,
    io::files::BINDINGS,
    io::key_store::BINDINGS,
    io::paths::BINDINGS,
    io::pipes::BINDINGS,
    io::status::BINDINGS,
    io::terminal::BINDINGS,
    machine::BINDINGS,
    marshal::BINDINGS,
    math::BINDINGS,
    object::BINDINGS,
    process::handles::BINDINGS,
    process::start::BINDINGS,
    reflection::assemblies::BINDINGS,
    reflection::attributes::BINDINGS,
    reflection::delegates::BINDINGS,
    reflection::domain::BINDINGS,
    reflection::dynamic_methods::BINDINGS,
    reflection::enums::BINDINGS,
    reflection::fields::BINDINGS,
    reflection::generics::BINDINGS,
    reflection::identity::BINDINGS,
    reflection::invoke::BINDINGS,
    reflection::loading::BINDINGS,
    reflection::lookup::BINDINGS,
    reflection::methods::BINDINGS,
    reflection::modules::BINDINGS,
    reflection::names::BINDINGS,
    reflection::native::BINDINGS,
    reflection::parameters::BINDINGS,
    reflection::properties::BINDINGS,
    reflection::traces::BINDINGS,
    reflection::type_search::BINDINGS,
    reflection::types::BINDINGS,
    string::BINDINGS,
    threading::async_call::BINDINGS,
    threading::monitor::BINDINGS,
    threading::pool::BINDINGS,
    threading::thread::BINDINGS,
    threading::wait_handle::BINDINGS,
    time::BINDINGS,
    variables::BINDINGS,
];
