//! The class library's internal calls, in rooms: `common` has the work that any library needs, and each family of
//! libraries has a room of bindings beside it. A room may use `common`, and no other.
//!
//! A binding is a safe function and a row in a table. See [`crate::vm::glue`] for the types that it may have.

mod binding;
mod common;
mod dotnet;
mod mono;
#[cfg(test)]
mod tests;

use binding::Room;
pub use common::interop::libraries;
use common::interop::{callbacks, imports};
pub use common::io::console::{Console, Sink};
pub use common::io::pipes::without_signal;
pub use common::io::terminal::Terminal;
pub use common::io::unclosed;
pub use common::permission::PlatformInvoke;
pub use common::process::command::Runner;
pub use common::program::Program;
pub use common::reflection;
pub use dotnet::{SignalWish, Signals};

use crate::jit::Native;
use crate::loader::{self, Family, LoadError, LoadErrorKind, Method, Signature};
use crate::metadata::flags::MethodFlags;
use crate::vm::{self, Natives, Thread, Vm};

fn room(family: Family) -> Room {
    match family {
        Family::Mono => mono::ROOM,
        Family::Dotnet => dotnet::ROOM,
    }
}

/// What readies the class library before any other managed code runs, if it needs that.
pub fn starter(vm: &Vm) -> Option<fn(&Thread) -> vm::Result<()>> {
    room(vm.loader.library.family).start
}

/// The native methods of the class library.
pub struct Bindings;

impl Natives for Bindings {
    fn find(&self, vm: &'static Vm, method: Method) -> loader::Result<Native> {
        let room = room(vm.loader.library.family);
        if let Some(native) = (room.unlisted)(method) {
            return Ok(native);
        }
        let is_library = method.def.owner.assembly.is_library;
        let binding = if is_library { binding::find(room.tables, method)? } else { None };
        if binding.is_none()
            && is_library
            && let Some(feature) = (room.refused)(method)
        {
            return Err(LoadError::new(
                LoadErrorKind::PlatformNotSupported,
                format!("rgctx does not support {feature}."),
            ));
        }
        if binding.is_none() && method.def.flags.contains(MethodFlags::PINVOKE) {
            return Ok(imports::platform_invoke(vm, method));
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
        Ok(imports::indirect_call(vm, caller.def.owner.assembly, signature))
    }

    fn unmanaged_entry(&self, vm: &'static Vm, method: Method) -> loader::Result<usize> {
        callbacks::function_of_method(vm, method)
    }

    fn failed_cast_message(&self, class: loader::Type, target: loader::Type) -> Option<String> {
        (room(class.loader.library.family).failed_cast)(class, target)
    }

    fn type_record(&self, vm: &Vm, ty: loader::Type) -> loader::Result<usize> {
        dotnet::method_table::make(vm, ty)
    }
}

fn missing(message: String) -> LoadError {
    LoadError::new(LoadErrorKind::MissingMethod, message)
}
