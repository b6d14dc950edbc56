//! Exception blocks, and the ways out of a method.
//!
//! A block has parts: what it protects, and each handler. The builder emits every `leave` itself.

use super::{Code, is_class};
use crate::api::link::Step;
use crate::emit::{invalid, require};
use crate::loader::{Known, Member, Operand, Storage, Type, known};
use crate::metadata::cil::{Clause, ClauseKind, OpCode};

#[derive(Default)]
pub struct Regions {
    /// Outermost first.
    open: Vec<Block>,
    /// Where a `ret` inside a block goes, and the local that holds its result on the way.
    exit: Option<(usize, Option<u16>)>,
}

struct Block {
    start: u32,
    /// Where the first handler starts.
    protected_end: Option<u32>,
    part: Part,
    /// The label after the block.
    end: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Part {
    start: u32,
    handler: Option<ClauseKind>,
}

/// The parts that an instruction is in, outermost first.
#[derive(Clone)]
pub struct Path(Vec<Part>);

impl Regions {
    pub(super) fn path(&self) -> Path {
        Path(self.open.iter().map(|block| block.part).collect())
    }
}

impl Path {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a branch from here to `target` leaves a block. It fails if there can be no such branch.
    pub fn leaves_for(&self, target: &Path) -> Step<bool> {
        let left = self.0.strip_prefix(&target.0[..]);
        let left = left.ok_or_else(|| invalid("no branch goes into an exception block"))?;
        let is_finally = |part: &Part| part.handler == Some(ClauseKind::Finally);
        require!(!left.iter().any(is_finally), "only its end, or a throw, leaves a finally block");
        Ok(!left.is_empty())
    }
}

impl Code {
    pub fn begin_try(&mut self) -> Step<()> {
        self.require_empty_stack()?;
        // A label just before the block is then outside it.
        let start = self.out.op(OpCode::Nop).offset();
        let block =
            Block { start, protected_end: None, part: Part { start, handler: None }, end: self.new_label() };
        self.regions.open.push(block);
        Ok(())
    }

    pub fn begin_catch(&mut self, ty: Type) -> Step<()> {
        require!(is_class(ty), "a '{ty}' cannot be caught");
        let class = self.definition.positional(Member::Type(ty))?;
        let kind = ClauseKind::Catch(self.out.token(Operand::Member(class)));
        self.begin_handler(kind)?;
        self.push(ty)
    }

    pub fn begin_finally(&mut self) -> Step<()> {
        self.begin_handler(ClauseKind::Finally)
    }

    fn begin_handler(&mut self, kind: ClauseKind) -> Step<()> {
        let block = self.end_part()?;
        require!(block.part.handler != Some(ClauseKind::Finally), "a finally block is the last handler");
        let part = Part { start: self.out.offset(), handler: Some(kind) };
        self.regions.open.push(Block {
            protected_end: block.protected_end.or(Some(part.start)),
            part,
            ..block
        });
        self.is_reachable = true;
        Ok(())
    }

    pub fn end_try(&mut self) -> Step<()> {
        let block = self.end_part()?;
        require!(block.part.handler.is_some(), "the block has no handler");
        if self.is_awaited(block.end) { self.place(block.end) } else { Ok(()) }
    }

    /// Ends the current part of the innermost block, and takes that off the list.
    fn end_part(&mut self) -> Step<Block> {
        self.require_empty_stack()?;
        let none = || invalid("no exception block is open");
        let &Block { part, end, .. } = self.regions.open.last().ok_or_else(none)?;
        if self.is_reachable && part.handler == Some(ClauseKind::Finally) {
            self.out.op(OpCode::Endfinally);
            self.end_path();
        }
        self.branch(end)?;
        let block = self.regions.open.pop().ok_or_else(none)?;
        if let Some(kind) = part.handler {
            // A `finally` also protects the handlers before it.
            let is_finally = kind == ClauseKind::Finally;
            let try_end = block.protected_end.filter(|_| !is_finally).unwrap_or(part.start);
            self.out.clauses.push(Clause {
                kind,
                try_offset: block.start,
                try_length: try_end - block.start,
                handler_offset: part.start,
                handler_length: self.out.offset() - part.start,
                raw_flags: if is_finally { 2 } else { 0 },
            });
        }
        Ok(block)
    }

    pub fn throw(&mut self) -> Step<()> {
        self.pop_as(known::Exception.resolve(self.result.loader)?, "what is thrown")?;
        self.out.op(OpCode::Throw);
        self.end_path();
        Ok(())
    }

    pub fn rethrow(&mut self) -> Step<()> {
        let handler = self.regions.open.iter().rev().find_map(|block| block.part.handler);
        require!(matches!(handler, Some(ClauseKind::Catch(_))), "this is no catch block");
        self.out.op(OpCode::Rethrow);
        self.end_path();
        Ok(())
    }

    pub fn ret(&mut self) -> Step<()> {
        let has_result = self.result.storage != Storage::Void;
        if has_result {
            self.pop_as(self.result, "the result")?;
        }
        self.require_empty_stack()?;
        if !self.regions.path().leaves_for(&Path(Vec::new()))? {
            self.out.op(OpCode::Ret);
            self.end_path();
            return Ok(());
        }
        let (label, local) = match self.regions.exit {
            Some(exit) => exit,
            None => (self.new_label(), has_result.then(|| self.bag.fresh(self.result)).transpose()?),
        };
        self.regions.exit = Some((label, local));
        if let Some(local) = local {
            self.out.variable(OpCode::Stloc, local);
        }
        self.branch(label)
    }

    /// Checks that the code ends properly, and adds the `ret` for those inside blocks.
    pub(super) fn close_regions(&mut self) -> Step<()> {
        require!(self.regions.open.is_empty(), "an exception block is still open");
        require!(!self.is_reached(), "the last instruction does not return, throw or branch");
        self.end_path();
        if let Some((label, local)) = self.regions.exit {
            self.place(label)?;
            if let Some(local) = local {
                self.out.variable(OpCode::Ldloc, local);
            }
            self.out.op(OpCode::Ret);
        }
        Ok(())
    }
}
