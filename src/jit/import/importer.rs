//! The importer itself: the owners of its state, put together.

use std::cell::Cell;

use crate::ir;
use crate::ir::{Function, Value};
use crate::jit::code::{Inlined, Position, Protection};
use crate::jit::emitter::Emitter;
use crate::jit::import::state::blocks::Blocks;
use crate::jit::import::state::cursor::Cursor;
use crate::jit::import::state::handover::Handover;
use crate::jit::import::state::inliner::Inliner;
use crate::jit::import::state::join::Widenings;
use crate::jit::import::state::pins::Pins;
use crate::jit::import::state::regions::Regions;
use crate::jit::import::state::root::Root;
use crate::jit::import::state::sharing::Sharing;
use crate::jit::import::state::stack::Stack;
use crate::jit::import::state::variables::Variables;
use crate::jit::probes::Debugged;
use crate::jit::{Compiler, Host};
use crate::loader::{Basics, Body, LoadError, Method, Result, Type};
use crate::sharing::{Heat, Refusal, SlotKey};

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
    pub debugged: Option<Debugged>,
    /// The first of the method's own instructions that has become a throw: its offset, and why.
    pub failure: Option<(u32, &'static LoadError)>,
}

/// One try at importing a method. What it learns for the next is in `refusal` and `widenings`.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub compiler: &'a Compiler,
    pub host: &'a dyn Host,
    pub method: Method,
    pub heat: Heat,
    pub may_inline: bool,
    pub refusal: &'a Cell<Option<Refusal>>,
    pub widenings: &'a Widenings,
}

/// A function that is being made from CIL.
pub struct Importer<'a> {
    pub compiler: &'a Compiler,
    pub basics: &'a Basics,
    pub ir: Emitter<'a>,

    // The body that is being read. An inlined callee has its own of these.
    pub cursor: Cursor,
    pub stack: Stack,
    pub blocks: Blocks,
    pub variables: Variables,

    // The whole function.
    pub root: Root,
    pub sharing: Sharing<'a>,
    pub inliner: Inliner,
    pub regions: Regions,
    pub pins: Pins<'a>,
    pub widenings: &'a Widenings,
    /// Set in quick code that has a loop.
    pub handover: Option<Handover>,
    /// Where each [`Site`](crate::ir::Site) is.
    pub positions: Vec<Position>,
    pub is_quick: bool,
    pub is_continuation: bool,
    pub debugged: Option<Debugged>,
    pub failure: Option<(u32, &'static LoadError)>,
}

impl<'a> Importer<'a> {
    /// Starts in the prologue of a function that will have this signature, and run this body if any.
    pub fn new(attempt: Attempt<'a>, signature: ir::Signature, body: Option<&Body>) -> Self {
        let Attempt { compiler, host, method, heat, may_inline, refusal, widenings } = attempt;
        let (mut ir, root, cursor) =
            (Emitter::new(host, signature), Root::new(method, body), Cursor::prologue(method));
        Self {
            compiler,
            basics: compiler.loader.basics(),
            sharing: Sharing::new(&mut ir, &root, heat, refusal),
            ir,
            stack: Stack::default(),
            blocks: Blocks::new(cursor.flow.clone()),
            variables: Variables::default(),
            cursor,
            root,
            inliner: Inliner::new(method, may_inline),
            regions: Regions::default(),
            pins: Pins::new(&compiler.pins_references),
            widenings,
            handover: None,
            positions: vec![Position::PROLOGUE],
            is_quick: false,
            is_continuation: false,
            debugged: None,
            failure: None,
        }
    }

    /// The word that `key` stands for in the instantiation that is running.
    pub fn handle(&mut self, key: SlotKey) -> Result<Value> {
        self.sharing.handle(&mut self.ir, key)
    }

    pub fn vtable(&mut self, ty: Type) -> Result<Value> {
        self.handle(SlotKey::VTable(ty))
    }
}
