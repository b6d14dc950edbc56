//! The few methods of Mono's core library that would lose data or a result, and what takes their place.
//!
//! A correction names members and not offsets, so it fits every version of the library that is accepted.

use super::known::{Delegate, FileStream, SafeHandle};
use crate::loader::description::Replacement;
use crate::loader::{Body, Known, MethodDef, Result};
use crate::metadata::Token;
use crate::metadata::cil::ClauseKind;

pub fn replacement(method: &MethodDef) -> Option<Replacement> {
    Some(match (method.owner.name, method.name) {
        ("UnexceptionalStreamWriter" | "CStreamWriter", _) => Replacement::Cil(pass_on_errors),
        ("FileStream", "Dispose") => Replacement::Cil(dispose_of_handle),
        ("Delegate", "CreateDelegate") if !method.flags.is_public() => Replacement::Cil(pass_on_refusal),
        // It would close its descriptor as a stream does, and the runtime has to tell the two apart.
        ("SafeFileHandle", "ReleaseHandle") => Replacement::Rust,
        // Mono's collector has neither regions nor modes.
        ("GC", "StartNoGCRegionWorker" | "EndNoGCRegion")
        | ("GCSettings", "get_LatencyMode" | "set_LatencyMode") => Replacement::Rust,
        _ => return None,
    })
}

/// The console's writers swallow every error, so a full disk would go unnoticed.
fn pass_on_errors(_: &MethodDef, body: &mut Body) -> Result<()> {
    body.clauses.retain(|clause| !matches!(clause.kind, ClauseKind::Catch(_)));
    Ok(())
}

/// A stream that was given a `SafeFileHandle` leaves it open, so the reader of a pipe would never see its end.
/// This adds `if (disposing && safeHandle != null && safeHandle._ownsHandle) safeHandle.Dispose();`.
fn dispose_of_handle(method: &MethodDef, body: &mut Body) -> Result<()> {
    const LDARG_0: u8 = 0x02;
    const LDARG_1: u8 = 0x03;
    const RET: u8 = 0x2a;
    const BRFALSE_S: u8 = 0x2c;
    const CALLVIRT: u8 = 0x6f;
    const LDFLD: u8 = 0x7b;
    let Some((&RET, start)) = body.code.split_last() else { return Ok(()) };
    let with = |opcode: u8, token: Token| [&[opcode][..], &token.0.to_le_bytes()].concat();
    let loader = method.owner.loader();
    let handle = [vec![LDARG_0], with(LDFLD, FileStream::safeHandle.resolve(loader)?.def.token)].concat();
    let owns_handle =
        [handle.clone(), with(LDFLD, SafeHandle::_ownsHandle.resolve(loader)?.def.token)].concat();

    let mut end = [handle.clone(), with(CALLVIRT, SafeHandle::Dispose.resolve(loader)?.def.token)].concat();
    for condition in [owns_handle, handle, vec![LDARG_1]] {
        end = [condition, vec![BRFALSE_S, end.len() as u8], end].concat();
    }
    body.code = loader.arena.alloc([start, &end, &[RET]].concat()).as_slice();
    Ok(())
}

/// When the runtime refuses to bind a delegate, the library stores into the null that it got. This returns that
/// null at once. No branch of the method leads past the call, so none has to change.
fn pass_on_refusal(method: &MethodDef, body: &mut Body) -> Result<()> {
    const CALL: u8 = 0x28;
    /// `dup; brtrue.s +1; ret`
    const RETURN_IF_NULL: [u8; 4] = [0x25, 0x2d, 1, 0x2a];
    let bind = Delegate::CreateDelegate_internal.resolve(method.owner.loader())?;
    let call = [&[CALL][..], &bind.def.token.0.to_le_bytes()].concat();
    let Some(start) = body.code.windows(call.len()).position(|bytes| bytes == call) else { return Ok(()) };
    let (before, after) = body.code.split_at(start + call.len());
    body.code = method.owner.loader().arena.alloc([before, &RETURN_IF_NULL, after].concat()).as_slice();
    Ok(())
}
