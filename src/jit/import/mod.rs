//! The importer: CIL to IR.
//!
//! It compiles a shape exactly as it does an exact method. Whatever it needs to know about a type at run time
//! it asks of [`Importer::handle`], which answers with a constant or a lookup, so no opcode has a shared and
//! an unshared implementation. An inlined callee's tokens are rewritten in the root method's holes.
//!
//! An instruction that needs something which cannot be loaded becomes a throw. Invalid CIL fails the method.

mod body;
mod calls;
mod driver;
mod finals;
mod intrinsics;
mod opcodes;
mod state;
mod values;

use std::cell::Cell;

pub use calls::natives::supplies;
use driver::edges::Widenings;
pub use finals::Finals;
use state::cursor::Cursor;
use state::item::{Deferred, Item, Items, KnownClass};

use super::code::{Inlined, Position, Protection};
use super::emitter::{Emitter, Place};
use super::{Compiler, Continuation, Host};
use crate::ir::{BlockId, Function, Level, Value};
use crate::loader::{Basics, LoadError, LoadErrorKind, Method, Result};
use crate::metadata::cil::Instruction;
use crate::sharing::{Need, Owner, Refusal, SlotKey};

/// A method as IR.
pub struct Imported {
    pub function: Function,
    /// What each [`LookupKey`](crate::ir::LookupKey) asks for.
    pub keys: Vec<SlotKey>,
    /// Where each [`Site`](crate::ir::Site) is.
    pub positions: Vec<Position>,
    pub inlined: Vec<Inlined>,
    /// The addresses in these are still indexes into the function's handlers.
    pub regions: Vec<Protection>,
    /// Whether a call would go elsewhere, or be direct, if the holes were filled.
    pub depends_on_shape: bool,
    /// Whether the method is not worth optimising yet.
    pub is_quick: bool,
    pub has_loop: bool,
}

struct Importer<'a> {
    compiler: &'a Compiler,
    basics: &'a Basics,
    ir: Emitter<'a>,
    root: driver::root::Root,
    /// The method whose CIL is being read.
    cursor: Cursor,
    /// Whether control can reach the end of the current block.
    reachable: bool,
    may_inline: bool,
    depends_on_shape: bool,
    is_quick: bool,
    /// Set in quick code that has a loop.
    handover: Option<driver::continuations::Handover>,
    /// Whether the address of a variable has become an unmanaged pointer, which may be kept anywhere.
    has_raw_addresses: bool,
    keys: Vec<SlotKey>,
    /// For each key, its latest lookup and the block of that. Quick code has no pass that would merge them.
    looked_up: Vec<(Value, BlockId)>,
    positions: Vec<Position>,
    inlined: Vec<Inlined>,
    regions: opcodes::exceptions::Regions,
    /// Why the shape cannot be compiled, once that is known.
    refusal: &'a Cell<Option<Refusal>>,
    widenings: &'a Widenings,
}

/// Imports an exact method or a shape. `None` means that the shape has been refused, which is on record.
pub fn import(
    compiler: &Compiler,
    host: &dyn Host,
    method: Method,
    may_be_quick: bool,
) -> Result<Option<Imported>> {
    let refusal = Cell::new(None);
    let attempt = |may_inline| {
        Widenings::settle(|widenings| {
            Importer::new(compiler, host, method, may_inline, &refusal, widenings)?.import_root(may_be_quick)
        })
    };
    let first = attempt(compiler.options.level == Level::Full);
    let failed = first.is_err().then(|| Owner::of(method).first_value_hole()).flatten();
    let failure = failed.map(|hole| Refusal { hole, need: Need::Error, within: method.def });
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
    Importer::new(compiler, host, shape, false, &Cell::new(None), &Widenings::default())?.import_forwarder()
}

/// Imports what remains of a call that is in one of its loops.
pub fn import_continuation(
    compiler: &Compiler,
    host: &dyn Host,
    method: Method,
    from: Continuation,
) -> Result<Imported> {
    let attempt = |may_inline| {
        let refusal = Cell::new(None);
        let imported = Widenings::settle(|widenings| {
            Importer::new(compiler, host, method, may_inline, &refusal, widenings)?.import_continuation(from)
        })?;
        refusal.get().map_or(Ok(imported), |_| Err(invalid("a loop needs its exact types")))
    };
    // The quick code has shown that the method itself can be compiled for this shape.
    attempt(true).or_else(|_| attempt(false))
}

/// Whether an error fails the whole method, and not only the instruction that meets it.
fn is_fatal(error: &LoadError) -> bool {
    matches!(error.kind(), LoadErrorKind::InvalidProgram | LoadErrorKind::OutOfMemory)
}

fn invalid(why: impl Into<String>) -> LoadError {
    LoadError::invalid_program(why)
}

fn invalid_in(method: Method, why: &LoadError) -> LoadError {
    invalid(format!("Invalid IL in {method}: {why}."))
}

fn invalid_at(instruction: &Instruction, why: &LoadError) -> LoadError {
    let (offset, name) = (instruction.offset, instruction.opcode.name());
    invalid(format!("IL_{offset:04x}: {name}: {why}"))
}
