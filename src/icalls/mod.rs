//! The class library's internal calls: one set of bindings for Mono's library and for the built-in core.
//!
//! A binding is a safe function and a row in a table. See [`crate::vm::glue`] for the types that it may have.

mod binding;

mod array;
mod buffer;
mod compiler_services;
mod console;
mod culture;
mod debugger;
mod encoding;
mod environment;
mod gc;
mod interop;
mod io;
mod machine;
mod math;
mod object;
mod pointer;
mod process;
mod reflection;
mod string;
#[cfg(test)]
mod tests;
mod threading;
mod time;
mod variables;

use binding::{Class, bindings};
pub use console::{Console, Sink};
pub use environment::Program;
pub use interop::PlatformInvoke;
pub use io::terminal::Terminal;
pub use io::unclosed;
pub use process::Runner;

use crate::jit::Native;
use crate::loader::{self, Family, LoadError, LoadErrorKind, Method, Signature};
use crate::metadata::flags::MethodFlags;
use crate::vm::{Natives, Vm};

/// Every table of bindings.
#[rustfmt::skip]
const TABLES: &[&[Class]] = &[
    array::BINDINGS,
    buffer::BINDINGS,
    compiler_services::BINDINGS,
    console::BINDINGS,
    culture::BINDINGS,
    debugger::BINDINGS,
    encoding::BINDINGS,
    environment::BINDINGS,
    gc::BINDINGS,
    interop::last_error::BINDINGS,
    interop::marshal::BINDINGS,
    io::current_directory::BINDINGS,
    io::directories::BINDINGS,
    io::errors::BINDINGS,
    io::files::BINDINGS,
    io::key_store::BINDINGS,
    io::paths::BINDINGS,
    io::pipes::BINDINGS,
    io::status::BINDINGS,
    io::terminal::BINDINGS,
    machine::BINDINGS,
    math::BINDINGS,
    math::FUNCTIONS,
    object::BINDINGS,
    process::BINDINGS,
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
    reflection::native::BINDINGS,
    reflection::parameters::BINDINGS,
    reflection::properties::BINDINGS,
    reflection::traces::BINDINGS,
    reflection::type_names::BINDINGS,
    reflection::type_parser::BINDINGS,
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

/// The native methods of the class library.
pub struct Bindings;

impl Natives for Bindings {
    fn find(&self, vm: &'static Vm, method: Method) -> loader::Result<Native> {
        let Family::Mono = vm.loader.library.family;
        if let Some(native) = threading::async_call::find(method) {
            return Ok(native);
        }
        let is_library = method.def.owner.assembly.is_library;
        let binding = if is_library { binding::find(TABLES, method)? } else { None };
        if binding.is_none() && method.def.flags.contains(MethodFlags::PINVOKE) {
            return Ok(interop::platform_invoke(vm, method));
        }
        let binding = binding.ok_or_else(|| {
            let (def, params) = (method.def, binding::spell_params(method).unwrap_or_default());
            missing(format!("rgctx does not implement the internal call '{def}({params})'."))
        })?;
        Ok(Native::Direct(binding.function))
    }

    fn unmanaged_call(
        &self,
        vm: &'static Vm,
        caller: Method,
        signature: &Signature,
    ) -> loader::Result<Native> {
        Ok(interop::indirect_call(vm, caller.def.owner.assembly, signature))
    }

    fn unmanaged_entry(&self, vm: &'static Vm, method: Method) -> loader::Result<usize> {
        interop::function_of_method(vm, method)
    }
}

fn missing(message: String) -> LoadError {
    LoadError::new(LoadErrorKind::MissingMethod, message)
}
