//! The control flow of one body: what has arrived at each block, and whether the current path goes on.

use std::rc::Rc;

use crate::ir::{BlockId, Op};
use crate::jit::emitter::Emitter;
use crate::jit::import::body::flow::Flow;
use crate::jit::import::state::join::Join;
use crate::jit::import::state::stack::Stack;
use crate::loader::Result;

/// The blocks of the root method, or of a callee that is being inlined.
pub struct Blocks {
    flow: Rc<Flow>,
    /// What has arrived at each block.
    joins: Vec<Join>,
    /// What has arrived at the end of an inlined callee.
    exit: Join,
    is_reachable: bool,
}

impl Blocks {
    pub fn new(flow: Rc<Flow>) -> Self {
        let joins = flow.blocks.iter().map(|_| Join::default()).collect();
        Self { flow, joins, exit: Join::default(), is_reachable: true }
    }

    /// Whether control can reach the end of the current block of the IR.
    pub fn is_reachable(&self) -> bool {
        self.is_reachable
    }

    /// Notes that the current block of the IR has ended, or waits at a join.
    pub fn end_path(&mut self) {
        self.is_reachable = false;
    }

    /// Goes on in a block of the IR.
    pub fn resume(&mut self, ir: &mut Emitter<'_>, block: BlockId) {
        (ir.block, self.is_reachable) = (block, true);
    }

    /// Goes on in a block that nothing reaches, for what is left of an instruction whose path has ended.
    pub fn resume_nowhere(&mut self, ir: &mut Emitter<'_>) {
        let nowhere = ir.new_block();
        self.resume(ir, nowhere);
    }

    /// The block at `offset`, which the current instruction may go to. A back edge gets its safepoint here.
    pub fn successor(&self, ir: &mut Emitter<'_>, offset: u32) -> Result<usize> {
        let index = self.flow.block_at(offset)?;
        if self.joins[index].is_entered() {
            ir.effect(Op::Poll);
        }
        Ok(index)
    }

    /// Ends the current block of the IR with a jump to `offset`, for an edge that brings no item.
    pub fn jump_to(&mut self, ir: &mut Emitter<'_>, offset: u32) -> Result<()> {
        let target = self.joins[self.flow.block_at(offset)?].target(ir);
        ir.jump(target);
        Ok(())
    }

    /// The start of block `index` in the IR, if an edge with this stack can go straight there.
    pub fn shortcut(&mut self, ir: &mut Emitter<'_>, index: usize, stack: &Stack) -> Option<BlockId> {
        let join = &mut self.joins[index];
        (join.is_bare() && stack.is_empty() && self.flow.blocks[index].predecessors > 1)
            .then(|| join.target(ir))
    }

    /// Takes out the join of a block, for work that needs the whole importer. It must be put back.
    pub fn take_join(&mut self, index: usize) -> Join {
        std::mem::take(&mut self.joins[index])
    }

    pub fn put_back(&mut self, index: usize, join: Join) {
        self.joins[index] = join;
    }

    /// Ends the path with a return from an inlined callee. The stack has its result.
    pub fn leave_callee(&mut self, ir: &Emitter<'_>, stack: Stack) {
        self.exit.wait(ir.block, stack);
        self.end_path();
    }

    /// Where the returns of an inlined callee meet.
    pub fn take_exit(&mut self) -> Join {
        std::mem::take(&mut self.exit)
    }
}
