//! Edges: takes the stack from one block to another, through a [`Join`].

use crate::ir::{Block, BlockId, Terminator};
use crate::jit::emitter::{Emitter, Place};
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::Item;
use crate::jit::import::state::join::{Join, LoopHead, Mover};
use crate::loader::{Basics, Result, Type};

impl<'a> Mover<'a> for Importer<'a> {
    fn ir(&mut self) -> &mut Emitter<'a> {
        &mut self.ir
    }

    fn basics(&self) -> &'a Basics {
        self.basics
    }

    fn materialize(&mut self, item: Item) -> Result<Item> {
        Importer::materialize(self, item)
    }

    fn store(&mut self, place: Place, ty: Type, item: Item) -> Result<()> {
        Importer::store(self, place, ty, item)
    }
}

impl<'a> Importer<'a> {
    /// Ends the current block with a jump to the instruction at `offset`.
    pub fn go_to(&mut self, offset: u32) -> Result<()> {
        let index = self.successor(offset)?;
        self.arrive(index)
    }

    /// The block at `offset`, if a branch may go there.
    pub fn successor(&mut self, offset: u32) -> Result<usize> {
        self.cursor.clauses.check_branch(self.cursor.offset(), offset)?;
        let index = self.blocks.successor(&mut self.ir, offset)?;
        if self.cursor.heads_brief_loop(index) {
            let site = self.ir.site;
            self.ir.function.brief_loops.push(site);
        }
        Ok(index)
    }

    /// Ends the current block with a jump to block `index`.
    pub fn arrive(&mut self, index: usize) -> Result<()> {
        self.blocks.end_path();
        let (mut join, stack, head) =
            (self.blocks.take_join(index), self.stack.take(), self.loop_head(index));
        let outcome = join.arrive(self, stack, head);
        self.blocks.put_back(index, join);
        outcome
    }

    /// A block of the IR that leads to block `index` with the current stack, for one arm of a branch.
    pub fn edge_to(&mut self, index: usize) -> Result<BlockId> {
        let edge = self.plain_edge_to(index)?;
        if !self.cursor.is_unlikely(index) {
            return Ok(edge);
        }
        let marked = Block { terminator: Terminator::Jump(edge), unlikely: true, ..Block::default() };
        Ok(self.ir.function.add_block(marked))
    }

    fn plain_edge_to(&mut self, index: usize) -> Result<BlockId> {
        if let Some(start) = self.blocks.shortcut(&mut self.ir, index, &self.stack) {
            return Ok(start);
        }
        let (from, stack) = (self.ir.block, self.stack.clone());
        let edge = self.ir.new_block();
        self.ir.block = edge;
        self.arrive(index)?;
        (self.ir.block, self.stack) = (from, stack);
        Ok(edge)
    }

    /// Starts on block `index`, unless no edge reaches it.
    pub fn enter_block(&mut self, index: usize) -> Result<bool> {
        let head = self.cursor.flow.blocks[index].is_loop_header.then(|| self.loop_head(index));
        let mut join = self.blocks.take_join(index);
        let entered = self.enter(&mut join, head)?;
        self.blocks.put_back(index, join);
        Ok(entered)
    }

    /// Goes on where the edges of `join` meet, unless there are none.
    pub fn enter(&mut self, join: &mut Join, head: Option<LoopHead<'_>>) -> Result<bool> {
        let Some(stack) = join.enter(self, head)? else {
            self.blocks.end_path();
            return Ok(false);
        };
        let block = self.ir.block;
        self.blocks.resume(&mut self.ir, block);
        self.stack = stack;
        Ok(true)
    }

    fn loop_head(&self, block: usize) -> LoopHead<'a> {
        LoopHead { widenings: self.widenings, method: self.cursor.method, block }
    }
}
