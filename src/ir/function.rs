//! A function: its instructions, blocks, frame slots and exception handlers.
//!
//! # Handlers
//!
//! A handler's first block is a further root of the control-flow graph: no edge leads to it, and no value is
//! live into it. What a handler, or the code after it, needs from before the exception is in frame slots.
//! Any instruction that can throw may transfer control to any handler.

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use super::{BlockId, FrameSlotId, Op, Site, Terminator, Ty, Value};

/// The types that a function takes and returns, besides the hidden argument.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    pub params: SmallVec<[Ty; 16]>,
    /// At most [`Signature::MAX_RESULTS`]: a small struct is returned as its fields.
    pub results: SmallVec<[Ty; 4]>,
}

impl Signature {
    pub const MAX_RESULTS: usize = 4;
}

/// An instruction.
#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    /// The type of the result, if there is one.
    pub ty: Option<Ty>,
    pub site: Site,
}

/// A basic block.
#[derive(Clone, Debug, Default)]
pub struct Block {
    /// Phis come first.
    pub insts: Vec<Value>,
    pub terminator: Terminator,
    /// Whether the block is expected to run rarely.
    pub cold: bool,
    /// Whether the branch that leads here has never been seen to. This says nothing once that branch is decided.
    pub unlikely: bool,
}

/// A piece of the frame, aligned for any scalar. It starts with undefined contents.
#[derive(Clone, Copy, Debug)]
pub struct FrameSlot {
    pub size: u32,
    /// Every store to the slot really happens, so that the collector sees it until it is overwritten.
    pub pinned: bool,
    /// The slot is a temporary: it is written before it is read each time that control reaches its first use,
    /// and no call keeps or returns its address. Other slots may take its place after its last use.
    pub transient: bool,
}

/// How a handler is entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HandlerKind {
    /// By a jump, once the stack has been cut back to this frame.
    Landing,
    /// By a call, on top of the throwing frames, with this frame's frame pointer. The blocks that it reaches
    /// belong to it alone, and end in [`Terminator::EndFilter`].
    Filter,
}

/// A root of the control-flow graph other than the entry.
#[derive(Clone, Copy, Debug)]
pub struct Handler {
    pub block: BlockId,
    pub kind: HandlerKind,
}

/// An incoming argument that the frame keeps, so that a stack walk can find the exact instantiation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeptContext {
    Hidden,
    FirstParam,
}

/// A function.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub signature: Signature,
    /// Every instruction ever made. Only those that a reachable block lists are part of the function.
    pub insts: Vec<Inst>,
    pub blocks: Vec<Block>,
    pub slots: Vec<FrameSlot>,
    /// Passes keep these in order, and remove all of them or none.
    pub handlers: Vec<Handler>,
    /// The sites of the polls whose loops have been seen to end after a trip or two. Preparing for more would not pay.
    pub brief_loops: Vec<Site>,
    pub kept_context: Option<KeptContext>,
}

impl Index<Value> for Function {
    type Output = Inst;
    fn index(&self, value: Value) -> &Inst {
        &self.insts[value.index()]
    }
}

impl IndexMut<Value> for Function {
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.insts[value.index()]
    }
}

impl Index<BlockId> for Function {
    type Output = Block;
    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.index()]
    }
}

impl IndexMut<BlockId> for Function {
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.index()]
    }
}

impl Function {
    /// Makes an instruction, which no block lists yet.
    pub fn add_inst(&mut self, inst: Inst) -> Value {
        self.insts.push(inst);
        Value::new(self.insts.len() - 1)
    }

    pub fn add_block(&mut self, block: Block) -> BlockId {
        self.blocks.push(block);
        BlockId::new(self.blocks.len() - 1)
    }

    /// Whether some blocks have the poll of a [brief loop](Self::brief_loops).
    pub fn is_brief_loop(&self, body: &[BlockId]) -> bool {
        let mut insts = body.iter().flat_map(|&block| &self[block].insts).map(|&inst| &self[inst]);
        !self.brief_loops.is_empty()
            && insts.any(|inst| inst.op == Op::Poll && self.brief_loops.contains(&inst.site))
    }

    /// The slot that an operation writes from end to end.
    pub fn overwritten_slot(&self, op: &Op) -> Option<FrameSlotId> {
        let (to, size) = match *op {
            Op::Zero { to, size } | Op::Copy { to, size, .. } => (to, size),
            Op::Store(mem, to, ..) => (to, mem.size()),
            _ => return None,
        };
        to.frame_slot()
            .filter(|&slot| to == super::Address::slot(slot) && size >= self.slots[slot.index()].size)
    }

    pub fn add_slot(&mut self, size: u32) -> FrameSlotId {
        self.slots.push(FrameSlot { size, pinned: false, transient: false });
        FrameSlotId::new(self.slots.len() - 1)
    }

    /// The phis that a block starts with.
    pub fn phis(&self, block: BlockId) -> &[Value] {
        let insts = &self[block].insts;
        &insts[..insts.iter().take_while(|&&value| matches!(self[value].op, Op::Phi(_))).count()]
    }

    /// What `value` takes from a predecessor, if it is a phi.
    pub fn phi_input(&self, value: Value, from: BlockId) -> Option<Value> {
        let Op::Phi(inputs) = &self[value].op else { return None };
        inputs.iter().find(|input| input.0 == from).map(|input| input.1)
    }

    /// The value of an integer constant, sign-extended.
    pub fn as_const(&self, value: Value) -> Option<i64> {
        match self[value] {
            Inst { op: Op::Const(bits), ty: Some(Ty::I32 | Ty::I64), .. } => Some(bits),
            _ => None,
        }
    }

    /// The value of an integer constant or of a symbol. It is for comparing and encoding: a constant that was
    /// computed from it could hide an address.
    pub fn as_literal(&self, value: Value) -> Option<i64> {
        match self[value].op {
            Op::Symbol(symbol) => Some(symbol.bits()),
            _ => self.as_const(value),
        }
    }
}
