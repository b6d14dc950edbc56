//! The importer: CIL to IR.
//!
//! It compiles a shape exactly as it does an exact method. Whatever it needs to know about a type at run time
//! it asks of `Sharing`, which answers with a constant or a lookup, so no opcode has a shared and an unshared
//! implementation. An inlined callee's tokens are rewritten in the root method's holes.
//!
//! An instruction that needs something which cannot be loaded becomes a throw. Invalid CIL fails the method.
//!
//! | folder | job |
//! | --- | --- |
//! | `body` | what a body says before any IR is made: its blocks, its clauses, and the types on its stack |
//! | `state` | the owners of the importer's state. They know nothing of the importer |
//! | `importer.rs` | the `Importer`, which has one of each. The folders below are its methods |
//! | `driver` | the prologue, the walk over the blocks, and the edges between them |
//! | `values` | popping, coercing, loading and storing |
//! | `opcodes` | the translation of each instruction |
//! | `calls` | that of calls: direct, virtual, guessed, inlined |
//! | `intrinsics` | the methods of the class library that are translated as instructions are |

mod body;
mod calls;
mod driver;
mod errors;
mod importer;
mod intrinsics;
mod opcodes;
mod state;
mod values;

use std::cell::Cell;

pub use calls::c_functions::can_call_c;
pub use calls::natives::supplies;
use driver::root;
use errors::{invalid_in, is_fatal};
use importer::Attempt;
pub use importer::Imported;
use state::join::Widenings;

use crate::ir::Level;
use crate::jit::{Compiler, Continuation, Host};
use crate::loader::{LoadError, LoadErrorKind, Method, Result, restraint};
use crate::sharing::{Heat, Need, Owner, Refusal};

/// The kind of code to make of a body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// Cold and not optimised, unless the method could get stuck in such code.
    Quick,
    Optimized(Heat),
}

/// Imports an exact method or a shape. `None` means that the shape has been refused, which is on record.
pub fn import(compiler: &Compiler, host: &dyn Host, method: Method, goal: Goal) -> Result<Option<Imported>> {
    let is_debugged = host.probes(method.def).is_some();
    let goal = if is_debugged { Goal::Optimized(Heat::Cold) } else { goal };
    let (refusal, heat) =
        (&Cell::new(None), if let Goal::Optimized(heat) = goal { heat } else { Heat::Cold });
    let attempt = |may_inline| {
        Widenings::settle(|widenings| {
            let attempt = Attempt { compiler, host, method, heat, may_inline, refusal, widenings };
            root::method(attempt, goal == Goal::Quick)
        })
    };
    let first = attempt(compiler.options.level == Level::Full && !is_debugged);
    restraint::check()?;
    if let Some(refusal) = refusal.get().or_else(|| refusal_for(method, first.as_ref().err()?)) {
        compiler.contexts.refuse(method, heat, refusal);
        return Ok(None);
    }
    match first {
        // The fault may be a callee's, which must not fail until it is called.
        Err(error) if is_fatal(&error) => attempt(false).map_err(|error| match error.kind() {
            LoadErrorKind::InvalidProgram => invalid_in(method, &error),
            _ => error,
        }),
        result => result,
    }
    .map(Some)
}

/// Why a shape whose import has failed is refused, if it has a hole that could know more.
fn refusal_for(shape: Method, error: &LoadError) -> Option<Refusal> {
    let (hole, need) = match error.unknown_hole() {
        Some(hole) => (hole, Need::Layout),
        None => (Owner::of(shape).vaguest_hole()?, Need::Error),
    };
    Some(Refusal { hole, need, within: shape.def, offset: None })
}

/// The code for the entry of a shape that has been refused.
pub fn import_forwarder(compiler: &Compiler, host: &dyn Host, shape: Method) -> Result<Imported> {
    let (heat, refusal, widenings) = (Heat::Cold, &Cell::new(None), &Widenings::default());
    root::forwarder(Attempt { compiler, host, method: shape, heat, may_inline: false, refusal, widenings })
}

/// Imports what remains of a call that is in one of its loops. `None` is as for [`import`], and only for hot code.
pub fn import_continuation(
    compiler: &Compiler,
    host: &dyn Host,
    method: Method,
    heat: Heat,
    from: Continuation,
) -> Result<Option<Imported>> {
    let refusal = &Cell::new(None);
    let attempt = |may_inline| {
        Widenings::settle(|widenings| {
            root::continuation(Attempt { compiler, host, method, heat, may_inline, refusal, widenings }, from)
        })
    };
    if heat == Heat::Hot {
        let first = attempt(true);
        restraint::check()?;
        if let Some(refusal) = refusal.get().or_else(|| refusal_for(method, first.as_ref().err()?)) {
            compiler.contexts.refuse(method, heat, refusal);
            return Ok(None);
        } else if first.is_ok() {
            return first.map(Some);
        }
    }
    // The quick code has shown that the method itself can be compiled.
    attempt(false).map(Some)
}
