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

pub use calls::natives::supplies;
use driver::root;
use errors::{invalid, invalid_in, is_fatal};
use importer::Attempt;
pub use importer::Imported;
use state::join::Widenings;

use crate::ir::Level;
use crate::jit::{Compiler, Continuation, Host};
use crate::loader::{LoadErrorKind, Method, Result};
use crate::sharing::{Need, Owner, Refusal};

/// Imports an exact method or a shape. `None` means that the shape has been refused, which is on record.
pub fn import(
    compiler: &Compiler,
    host: &dyn Host,
    method: Method,
    may_be_quick: bool,
) -> Result<Option<Imported>> {
    let refusal = &Cell::new(None);
    let attempt = |may_inline| {
        Widenings::settle(|widenings| {
            root::method(Attempt { compiler, host, method, may_inline, refusal, widenings }, may_be_quick)
        })
    };
    let first = attempt(compiler.options.level == Level::Full);
    let failed = if first.is_err() { Owner::of(method).first_value_hole() } else { None };
    let failure = failed.map(|hole| Refusal { hole, need: Need::Error, within: method.def, offset: None });
    if let Some(refusal) = refusal.get().or(failure) {
        compiler.contexts.refuse(method, refusal);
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

/// The code for the entry of a shape that has been refused.
pub fn import_forwarder(compiler: &Compiler, host: &dyn Host, shape: Method) -> Result<Imported> {
    let (refusal, widenings) = (&Cell::new(None), &Widenings::default());
    root::forwarder(Attempt { compiler, host, method: shape, may_inline: false, refusal, widenings })
}

/// Imports what remains of a call that is in one of its loops.
pub fn import_continuation(
    compiler: &Compiler,
    host: &dyn Host,
    method: Method,
    from: Continuation,
) -> Result<Imported> {
    let attempt = |may_inline| {
        let refusal = &Cell::new(None);
        let imported = Widenings::settle(|widenings| {
            root::continuation(Attempt { compiler, host, method, may_inline, refusal, widenings }, from)
        })?;
        refusal.get().map_or(Ok(imported), |_| Err(invalid("a loop needs its exact types")))
    };
    // The quick code has shown that the method itself can be compiled for this shape.
    attempt(true).or_else(|_| attempt(false))
}
