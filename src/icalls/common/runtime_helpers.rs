//! What `RuntimeHelpers` does for compilers.

use crate::abi::WORD;
use crate::loader::{Field, Storage, Type};
use crate::vm::{Array, Fault, Object, Result, Thread, values};

/// What an average method needs.
pub const SUFFICIENT_STACK: usize = 16 * 1024 * WORD;

pub fn initialize_array(thread: &Thread, array: Array, field: &'static Field) -> Result<()> {
    let data = thread.load(field.def.initial_data())?.unwrap_or_default();
    let copied = array.with_bytes(|bytes| data.get(..bytes.len()).map(|data| bytes.copy_from_slice(data)));
    copied
        .flatten()
        .ok_or_else(|| thread.throw(Fault::Argument, &format!("'{field}' cannot initialise this array.")))
}

/// A copy of a boxed struct, as an assignment would make; anything else as it is.
pub fn object_value<'t>(thread: &'t Thread, object: Option<Object<'t>>) -> Result<Option<Object<'t>>> {
    match object {
        Some(boxed) if boxed.ty().storage == Storage::Struct => values::clone_object(thread, boxed).map(Some),
        other => Ok(other),
    }
}

pub fn run_class_constructor(thread: &Thread, ty: Type) -> Result<()> {
    if ty.is_closed() { thread.vm.initializers.run(thread, ty).map(drop) } else { Ok(()) }
}
