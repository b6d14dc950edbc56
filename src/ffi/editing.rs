//! What serves the author of a script: source lines.

use std::ffi::c_void;

use super::pointers::{required, slice};
use super::runtime::rgctx_assembly;
use super::status::{guard, rgctx_status};
use crate::Error;

/// Gives an assembly a copy of its portable PDB, for the lines of stack traces. One that is beside the assembly's
/// file, or embedded in it, is found without this. That of another build fails with `RGCTX_STATUS_LOAD`, and is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_assembly_load_symbols(
    assembly: Option<&rgctx_assembly>,
    bytes: *const c_void,
    length: usize,
) -> rgctx_status {
    guard(|| {
        // SAFETY: the caller passes that many.
        let bytes = unsafe { slice(bytes.cast::<u8>(), length) }?;
        if required(assembly)?.0.load_symbols(bytes)? {
            return Ok(());
        }
        Err(Error::Load("The bytes are not the portable PDB of this build of the assembly.".into()).into())
    })
}
