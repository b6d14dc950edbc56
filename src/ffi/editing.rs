//! What serves the author of a script: source lines, the debugger and reloading.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};

use super::pointers::{Fault, give, required, rgctx_text, slice};
use super::runtime::{change, rgctx_assembly, rgctx_config, rgctx_runtime};
use super::status::{guard, rgctx_status};
use crate::Error;
use crate::debug::Debugger;

/// Serves an editor, on a thread of its own. It does not keep its runtime alive.
pub struct rgctx_debugger(Debugger);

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

/// Whether a debugger may attach. The methods that have a PDB are then not optimised.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_config_debugging(config: Option<&mut rgctx_config>, allowed: bool) -> rgctx_status {
    guard(|| change(config, |config| config.debugging(allowed)))
}

/// Listens for editors on a Unix socket that only this user can connect to.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_runtime_debug_on_socket(
    runtime: Option<&rgctx_runtime>,
    path: rgctx_text,
    debugger: Option<&mut MaybeUninit<*mut rgctx_debugger>>,
) -> rgctx_status {
    guard(|| give(debugger, rgctx_debugger(required(runtime)?.0.debug_on_socket(path.get()?)?)))
}

/// # Safety
/// The descriptor is open, or negative.
unsafe fn duplicate(descriptor: i32) -> Result<OwnedFd, Fault> {
    // SAFETY: the caller's promise.
    let copy = (descriptor >= 0).then(|| unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned());
    copy.and_then(Result::ok).ok_or(Fault::Argument("A file descriptor cannot be duplicated."))
}

/// Serves one editor, whose requests come from `input`. The two file descriptors are duplicated, and stay yours.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_runtime_debug_on_streams(
    runtime: Option<&rgctx_runtime>,
    input: i32,
    output: i32,
    debugger: Option<&mut MaybeUninit<*mut rgctx_debugger>>,
) -> rgctx_status {
    guard(|| {
        // SAFETY: the caller passes open descriptors.
        let (input, output) = unsafe { (duplicate(input)?, duplicate(output)?) };
        give(debugger, rgctx_debugger(required(runtime)?.0.debug_on_streams(input, output)?))
    })
}

/// Waits until an editor has attached and set its breakpoints, or has gone again.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_debugger_wait_for_editor(debugger: Option<&rgctx_debugger>) -> rgctx_status {
    guard(|| required(debugger).map(|debugger| debugger.0.wait_for_editor()))
}

/// Ends the session, lets the program go on, and removes the socket.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_debugger_free(debugger: Option<Box<rgctx_debugger>>) {
    drop(debugger);
}

/// Whether the program's assemblies may be reloaded. Their methods are then not inlined.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_config_reloading(config: Option<&mut rgctx_config>, allowed: bool) -> rgctx_status {
    guard(|| change(config, |config| config.reloading(allowed)))
}

/// Reads an assembly's file again, and applies what has changed: objects, statics and handles stay. A change that
/// cannot apply fails with `RGCTX_STATUS_RELOAD`. A file that is half written is waited for, for up to two seconds.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_assembly_reload(assembly: Option<&rgctx_assembly>) -> rgctx_status {
    guard(|| Ok(required(assembly)?.0.reload().map(drop)?))
}

/// The same for a build in memory. `pdb_length` is zero if it has no PDB, or an embedded one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_assembly_reload_bytes(
    assembly: Option<&rgctx_assembly>,
    bytes: *const c_void,
    length: usize,
    pdb: *const c_void,
    pdb_length: usize,
) -> rgctx_status {
    guard(|| {
        // SAFETY: the caller passes that many.
        let (bytes, pdb) =
            unsafe { (slice(bytes.cast::<u8>(), length)?, slice(pdb.cast::<u8>(), pdb_length)?) };
        Ok(required(assembly)?.0.reload_bytes(bytes, Some(pdb)).map(drop)?)
    })
}

/// Reloads each of the program's assemblies whose file has been rebuilt since the last call, and never waits. The
/// status is that of the first which fails. `count`, unless it is null, gets the number of the others.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_runtime_reload_changed_files(
    runtime: Option<&rgctx_runtime>,
    count: Option<&mut MaybeUninit<usize>>,
) -> rgctx_status {
    guard(|| {
        let outcomes = required(runtime)?.0.reload_changed_files();
        if let Some(count) = count {
            count.write(outcomes.iter().flatten().count());
        }
        Ok(outcomes.into_iter().try_for_each(|outcome| outcome.map(drop))?)
    })
}
