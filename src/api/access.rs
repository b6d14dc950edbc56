//! Which members the host may use.

use crate::loader::{Convention, Method, TypeDef};
use crate::metadata::flags::MethodFlags;

/// Whether the host may use a member. The core library's private members hold the runtime together.
pub fn is_visible(owner: &TypeDef, flags: u16) -> bool {
    // Fields and methods spell their access alike.
    !owner.assembly.is_core || MethodFlags::from_bits_retain(flags).is_public()
}

/// Whether a method has all its type arguments, and a fixed list of parameters. The constructor of a delegate is
/// not for the host to call: it takes any number for the address of code.
pub fn is_callable(method: Method) -> bool {
    method.is_closed()
        && !(method.def.name == ".ctor" && method.owner.is_delegate())
        && method.signature().is_ok_and(|signature| signature.convention == Convention::Managed)
}
