//! The instructions of exception handling, and the starts and ends of protected regions (ECMA-335 I.12.4.2).

use crate::abi::thread;
use crate::ir::{HandlerKind, Terminator};
use crate::jit::Service;
use crate::jit::code::{Position, Protection, Selector};
use crate::jit::import::body::clauses::{filter_range, handler_range, is_unwinding, try_range};
use crate::jit::import::errors::{invalid, is_fatal};
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::{Item, KnownClass};
use crate::jit::import::state::regions::{Region, in_flight, resume_unwinding, start_handler};
use crate::loader::{Primitive, Result, Storage};
use crate::metadata::cil::{Clause, ClauseKind};

impl Importer<'_> {
    pub fn require_outside_regions(&self) -> Result<()> {
        self.cursor.clauses.require_outside_regions(self.cursor.offset())
    }

    /// Makes the handlers of the regions that control enters here, unless they have been made.
    pub fn open_regions(&mut self, is_entered: impl Fn(&Clause) -> bool) -> Result<()> {
        let (block, offset) = (self.ir.block, self.cursor.offset());
        for (index, clause) in self.cursor.clauses.all().iter().enumerate() {
            if !is_entered(clause) || self.regions.is_open(index) {
                continue;
            }
            if !self.stack.is_empty() {
                return Err(invalid(format!(
                    "the stack is not empty at the protected block at IL_{offset:04x}"
                )));
            }
            let region = self.open_region(clause)?;
            self.regions.open(index, region);
            self.blocks.resume(&mut self.ir, block);
        }
        Ok(())
    }

    fn open_region(&mut self, clause: &Clause) -> Result<Region> {
        let mut region = Region::new(&mut self.ir);
        let (selector, class) = match clause.kind {
            ClauseKind::Catch(token) => match self.cursor.ty(token) {
                Ok(ty) => (Selector::Catch(ty), KnownClass::AtLeast(ty)),
                Err(error) if is_fatal(&error) => return Err(error),
                Err(_) => return Ok(region),
            },
            ClauseKind::Filter { filter_offset } => {
                let filter = start_handler(&mut self.ir, HandlerKind::Filter);
                let exception = self.ir.thread_word(thread::EXCEPTION);
                self.run_handler(filter_offset, Item::Ref(exception, KnownClass::Unknown))?;
                (Selector::Filter(filter), KnownClass::Unknown)
            }
            _ => (Selector::Unwind, KnownClass::Unknown),
        };
        let exception = region.land(&mut self.ir, clause, selector);
        if is_unwinding(clause) {
            self.blocks.jump_to(&mut self.ir, clause.handler_offset)?;
        } else {
            self.run_handler(clause.handler_offset, Item::Ref(exception, class))?;
        }
        Ok(region)
    }

    fn run_handler(&mut self, offset: u32, exception: Item) -> Result<()> {
        self.stack.push(exception);
        self.arrive(self.cursor.flow.block_at(offset)?)
    }

    pub fn leave(&mut self, to: u32) -> Result<()> {
        let (clauses, from) = (self.cursor.clauses, self.cursor.offset());
        clauses.check_leave(from, to)?;
        self.stack.clear();
        let target = self.blocks.successor(&mut self.ir, to)?;
        for (index, clause) in clauses.all().iter().enumerate() {
            let protected = try_range(clause);
            if clause.kind == ClauseKind::Finally && protected.contains(&from) && !protected.contains(&to) {
                let sequel = self.ir.new_block();
                self.regions.get(index)?.choose_sequel(&mut self.ir, sequel);
                self.blocks.jump_to(&mut self.ir, clause.handler_offset)?;
                self.ir.block = sequel;
            }
        }
        self.arrive(target)
    }

    pub fn end_finally(&mut self) -> Result<()> {
        let index = self.cursor.clauses.enclosing_handler(self.cursor.offset(), |_| true);
        let exit = self.regions.get(index.ok_or_else(|| invalid("it is outside any handler"))?)?.exit()?;
        self.ir.jump(exit);
        self.blocks.end_path();
        Ok(())
    }

    pub fn end_filter(&mut self) -> Result<()> {
        let (clauses, offset) = (self.cursor.clauses, self.cursor.offset());
        let filter =
            clauses.enclosing_handler(offset, |_| true).map(|index| filter_range(&clauses.all()[index]));
        let filter = filter.filter(|filter| filter.contains(&offset));
        if self.cursor.instruction().end != filter.ok_or_else(|| invalid("it is outside any filter"))?.end {
            return Err(invalid("it is not the last instruction of its filter"));
        }
        let verdict = self.pop_scalar(Storage::Primitive(Primitive::I4))?;
        self.stack.require_empty()?;
        self.ir.terminate(Terminator::EndFilter(verdict));
        self.blocks.end_path();
        Ok(())
    }

    pub fn throw(&mut self) -> Result<()> {
        let (exception, _) = self.pop_ref()?;
        self.ir.raise(Service::Throw, &[exception]);
        self.blocks.end_path();
        Ok(())
    }

    pub fn rethrow(&mut self) -> Result<()> {
        let (clauses, offset) = (self.cursor.clauses, self.cursor.offset());
        let index = clauses.enclosing_handler(offset, |clause| !is_unwinding(clause));
        let index = index.filter(|&index| handler_range(&clauses.all()[index]).contains(&offset));
        let region = self.regions.get(index.ok_or_else(|| invalid("it is outside any catch"))?)?;
        let exception = region.exception(&mut self.ir);
        self.ir.raise(Service::Rethrow, &[exception]);
        self.blocks.end_path();
        Ok(())
    }

    /// Ends each `finally`, and returns the regions that can be entered. The lock of a synchronised method is one.
    pub fn close_regions(&mut self) -> Vec<Protection> {
        let mut protections = Vec::new();
        for mut region in self.regions.take() {
            let Some(protection) = region.protection().cloned() else { continue };
            if region.close(&mut self.ir) {
                self.move_to(protection.range.start);
                let words = region.saved_in_flight(&mut self.ir);
                resume_unwinding(&mut self.ir, words, protections.len() + 1);
            }
            protections.push(protection);
        }
        if self.root.is_synchronized() {
            let landing = start_handler(&mut self.ir, HandlerKind::Landing);
            self.move_to(Position::PROLOGUE.offset);
            let words = in_flight(&mut self.ir);
            self.root.release_monitor(&mut self.ir);
            resume_unwinding(&mut self.ir, words, protections.len() + 1);
            protections.push(Protection {
                range: 0..Position::PROLOGUE.offset,
                selector: Selector::Unwind,
                landing,
            });
        }
        protections
    }
}
