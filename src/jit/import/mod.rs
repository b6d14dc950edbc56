//! The importer: CIL to IR.
//!
//! It compiles a shape exactly as it does an exact method. Whatever it needs to know about a type at run time
//! it asks of [`Importer::handle`], which answers with a constant or a lookup, so no opcode has a shared and
//! an unshared implementation. An inlined callee's tokens are rewritten in the root method's holes.
//!
//! An instruction that needs something which cannot be loaded becomes a throw. Invalid CIL fails the method.

mod arithmetic;
mod arrays;
mod boxes;
mod branches;
mod calls;
mod casts;
mod conversions;
mod delegates;
mod dispatch;
mod fields;
mod flow;
mod frame;
mod handles;
mod inline;
mod intrinsics;
mod items;
mod joins;
mod memory;
mod natives;
mod objects;
mod opcodes;
mod regions;
mod root;
mod variables;

use frame::Frame;
use items::{Class, Deferred, Item, Items};

use super::code::{Inlined, Position, Protection};
use super::emitter::{Emitter, Place};
use super::{Compiler, Host};
use crate::ir::{Function, Level};
use crate::loader::{Basics, LoadError, LoadErrorKind, Method, Result};
use crate::sharing::SlotKey;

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
}

struct Importer<'a> {
    compiler: &'a Compiler,
    basics: &'a Basics,
    ir: Emitter<'a>,
    root: root::Root,
    /// The method whose CIL is being read.
    frame: Frame,
    /// Whether control can reach the end of the current block.
    reachable: bool,
    may_inline: bool,
    depends_on_shape: bool,
    is_quick: bool,
    keys: Vec<SlotKey>,
    positions: Vec<Position>,
    inlined: Vec<Inlined>,
    regions: regions::Regions,
}

pub fn import(compiler: &Compiler, host: &dyn Host, method: Method) -> Result<Imported> {
    let attempt = |may_inline| Importer::new(compiler, host, method, may_inline)?.import_root();
    match attempt(compiler.options.level == Level::Full) {
        // The fault may be a callee's, which must not fail until it is called.
        Err(error) if is_fatal(&error) => attempt(false).map_err(|error| match error.kind() {
            LoadErrorKind::InvalidProgram => invalid(format!("Invalid IL in {method}: {error}.")),
            _ => error,
        }),
        result => result,
    }
}

/// Whether an error fails the whole method, and not only the instruction that meets it.
fn is_fatal(error: &LoadError) -> bool {
    matches!(error.kind(), LoadErrorKind::InvalidProgram | LoadErrorKind::OutOfMemory)
}

fn invalid(why: impl Into<String>) -> LoadError {
    LoadError::invalid_program(why)
}
