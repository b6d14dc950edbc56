//! Protected regions and their handlers (ECMA-335 I.12.4.2). Only the root method has any.
//!
//! A `finally` is ordinary code of the function. Whoever enters it sets a variable that says where to go
//! afterwards: on to the target of a `leave`, or back to the virtual machine to unwind further.

use std::ops::Range;

use crate::abi::{WORD, thread};
use crate::ir::{BlockId, Handler, HandlerKind, Mem, Terminator, Value};
use crate::jit::import::body::flow::{filter_range, handler_range, try_range};
use crate::jit::import::{Importer, Item, KnownClass, Place, Position, Protection, invalid, is_fatal};
use crate::jit::{Selector, Service};
use crate::loader::{Body, Primitive, Result, Storage};
use crate::metadata::cil::{Clause, ClauseKind};

/// The words of the thread's state that say what is being unwound, and to where.
const IN_FLIGHT: [i32; 3] = [thread::EXCEPTION, thread::CATCHING_FRAME, thread::CATCHING_CLAUSE];

/// The clauses of the root method.
#[derive(Default)]
pub struct Regions {
    clauses: &'static [Clause],
    /// For each clause, its state once its protected block has been reached.
    opened: Vec<Option<Opened>>,
}

struct Opened {
    /// `None` for a `catch` of a type that does not exist, and so is never thrown.
    protection: Option<Protection>,
    /// Where the handler keeps the words of [`IN_FLIGHT`].
    saved: Place,
    finally: Option<Finally>,
}

struct Finally {
    /// The index of the continuation to take. Any other number means unwinding.
    choice: Place,
    continuations: Vec<BlockId>,
    /// Where each `endfinally` goes.
    exit: BlockId,
}

fn is_unwinding(clause: &Clause) -> bool {
    matches!(clause.kind, ClauseKind::Finally | ClauseKind::Fault)
}

fn ranges(clause: &Clause) -> [Range<u32>; 3] {
    [try_range(clause), handler_range(clause), filter_range(clause)]
}

fn overlap(a: &Range<u32>, b: &Range<u32>) -> bool {
    a.start < b.end && b.start < a.end
}

fn encloses(outer: &Range<u32>, inner: &Range<u32>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

impl Regions {
    pub fn new(body: &'static Body) -> Result<Self> {
        for (index, clause) in body.clauses.iter().enumerate() {
            let [protected, handler, filter] = ranges(clause);
            let lacks_filter = matches!(clause.kind, ClauseKind::Filter { .. }) && filter.is_empty();
            let is_empty = protected.is_empty() || handler.is_empty() || lacks_filter;
            let is_entry = handler.start == 0 || filter.contains(&0);
            // A later clause is beside this one, protects the same block, or has all of it in one of its blocks.
            let fits = |later: &Clause| {
                let own = ranges(clause).into_iter().filter(|range| !range.is_empty());
                ranges(later).iter().enumerate().all(|(part, other)| {
                    own.clone().all(|range| !overlap(&range, other))
                        || own.clone().all(|range| encloses(other, &range))
                        || part == 0 && *other == protected
                        || encloses(&handler, other)
                })
            };
            let is_in_filter =
                body.clauses.iter().any(|outer| filter_range(outer).contains(&protected.start));
            if is_empty
                || is_in_filter
                || is_entry
                || overlap(&protected, &handler)
                || overlap(&protected, &filter)
                || !body.clauses[index + 1..].iter().all(fits)
            {
                return Err(invalid(format!(
                    "the blocks of exception clause {index} are empty or badly nested"
                )));
            }
        }
        Ok(Self { clauses: &body.clauses, opened: body.clauses.iter().map(|_| None).collect() })
    }
}

impl Importer<'_> {
    /// The clauses of the current frame.
    fn clauses(&self) -> &'static [Clause] {
        if self.cursor.depth == 0 { self.regions.clauses } else { &[] }
    }

    /// Checks that a branch enters a region only at the start of a protected block, and leaves none.
    pub fn check_edge(&self, to: u32) -> Result<()> {
        self.check_transfer(to, |_, _| false)
    }

    fn check_transfer(&self, to: u32, may_leave: impl Fn(&Clause, usize) -> bool) -> Result<()> {
        let from = self.cursor.offset;
        for clause in self.clauses() {
            for (part, range) in ranges(clause).iter().enumerate() {
                let is_allowed = match (range.contains(&from), range.contains(&to)) {
                    (true, false) => may_leave(clause, part),
                    // A `catch` may go back into the block that it protects.
                    (false, true) => {
                        part == 0 && (to == range.start || handler_range(clause).contains(&from))
                    }
                    _ => true,
                };
                if !is_allowed {
                    return Err(invalid(format!(
                        "going to IL_{to:04x} crosses the edge of a protected region"
                    )));
                }
            }
        }
        Ok(())
    }

    pub fn require_outside_regions(&self) -> Result<()> {
        let inside = self.clauses().iter().flat_map(ranges).any(|range| range.contains(&self.cursor.offset));
        if inside { Err(invalid("it is inside a protected region or a handler")) } else { Ok(()) }
    }

    pub fn require_outside_handlers(&self) -> Result<()> {
        self.enclosing_handler(|_| true).map_or(Ok(()), |_| Err(invalid("it is inside a handler")))
    }

    /// The clause of the innermost handler or filter around the current instruction that `accept` takes.
    fn enclosing_handler(&self, accept: impl Fn(&Clause) -> bool) -> Option<usize> {
        let around = self.clauses().iter().enumerate().filter(|(_, clause)| accept(clause));
        let around = around.flat_map(|(index, c)| [(index, handler_range(c)), (index, filter_range(c))]);
        let around = around.filter(|(_, range)| range.contains(&self.cursor.offset));
        around.min_by_key(|(_, range)| range.len()).map(|(index, _)| index)
    }

    fn opened(&mut self, index: usize) -> Result<&mut Opened> {
        self.regions.opened[index].as_mut().ok_or_else(|| invalid("its protected block was never entered"))
    }

    /// Makes the handlers of the regions that control enters here, unless they have been made.
    pub fn open_regions(&mut self, is_entered: impl Fn(&Clause) -> bool) -> Result<()> {
        let (resume, offset) = (self.ir.block, self.cursor.offset);
        for (index, clause) in self.clauses().iter().enumerate().filter(|(_, clause)| is_entered(clause)) {
            if self.regions.opened[index].is_some() {
                continue;
            }
            if !self.cursor.stack.is_empty() {
                return Err(invalid(format!(
                    "the stack is not empty at the protected block at IL_{offset:04x}"
                )));
            }
            self.regions.opened[index] = Some(self.open_region(clause)?);
            (self.ir.block, self.reachable) = (resume, true);
        }
        Ok(())
    }

    fn open_region(&mut self, clause: &Clause) -> Result<Opened> {
        let saved = self.ir.temporary((IN_FLIGHT.len() * WORD) as u32);
        let (selector, class) = match clause.kind {
            ClauseKind::Catch(token) => match self.cursor.ty(token) {
                Ok(ty) => (Selector::Catch(ty), KnownClass::AtLeast(ty)),
                Err(error) if is_fatal(&error) => return Err(error),
                Err(_) => return Ok(Opened { protection: None, saved, finally: None }),
            },
            ClauseKind::Filter { filter_offset } => {
                let filter = self.start_handler(HandlerKind::Filter);
                let exception = self.ir.thread_word(thread::EXCEPTION);
                self.run_handler(filter_offset, Some(Item::Ref(exception, KnownClass::Unknown)))?;
                (Selector::Filter(filter), KnownClass::Unknown)
            }
            _ => (Selector::Unwind, KnownClass::Unknown),
        };
        let landing = self.start_handler(HandlerKind::Landing);
        let words = IN_FLIGHT.map(|offset| self.ir.thread_word(offset));
        for (index, &word) in
            words.iter().enumerate().take(if is_unwinding(clause) { words.len() } else { 1 })
        {
            self.ir.assign(saved.plus((index * WORD) as i32), word);
        }
        let finally = is_unwinding(clause).then(|| {
            let unwinding = self.ir.i32(-1);
            Finally {
                choice: self.ir.variable(unwinding),
                continuations: Vec::new(),
                exit: self.ir.new_block(),
            }
        });
        if finally.is_some() {
            self.jump_to_finally(clause)?;
        } else {
            self.run_handler(clause.handler_offset, Some(Item::Ref(words[0], class)))?;
        }
        Ok(Opened {
            protection: Some(Protection { range: try_range(clause), selector, landing }),
            saved,
            finally,
        })
    }

    /// Starts a new root of the graph, and returns its index.
    fn start_handler(&mut self, kind: HandlerKind) -> usize {
        let block = self.ir.new_cold_block();
        self.ir.block = block;
        self.ir.function.handlers.push(Handler { block, kind });
        self.ir.function.handlers.len() - 1
    }

    fn run_handler(&mut self, offset: u32, exception: Option<Item>) -> Result<()> {
        self.cursor.stack.extend(exception);
        self.arrive(self.cursor.flow.block_at(offset)?)
    }

    fn jump_to_finally(&mut self, clause: &Clause) -> Result<()> {
        let target = self.direct_target(self.cursor.flow.block_at(clause.handler_offset)?);
        self.ir.jump(target);
        Ok(())
    }

    pub fn leave(&mut self, to: u32) -> Result<()> {
        self.check_transfer(to, |clause, part| part == 0 || part == 1 && !is_unwinding(clause))?;
        self.cursor.stack.clear();
        let (from, target) = (self.cursor.offset, self.successor_unchecked(to)?);
        for (index, clause) in self.clauses().iter().enumerate() {
            let protected = try_range(clause);
            if clause.kind != ClauseKind::Finally || !protected.contains(&from) || protected.contains(&to) {
                continue;
            }
            let next = self.ir.new_block();
            let Some(finally) = &mut self.opened(index)?.finally else { continue };
            finally.continuations.push(next);
            let (choice, number) = (finally.choice, finally.continuations.len() - 1);
            let number = self.ir.i32(number as i32);
            self.ir.assign(choice, number);
            self.jump_to_finally(clause)?;
            self.ir.block = next;
        }
        self.arrive(target)
    }

    pub fn end_finally(&mut self) -> Result<()> {
        let index = self.enclosing_handler(|_| true).ok_or_else(|| invalid("it is outside any handler"))?;
        let finally = self.opened(index)?.finally.as_ref();
        let exit = finally.ok_or_else(|| invalid("its handler is no finally or fault"))?.exit;
        self.ir.jump(exit);
        self.reachable = false;
        Ok(())
    }

    pub fn end_filter(&mut self) -> Result<()> {
        let clause = self.enclosing_handler(|_| true).map(|index| &self.clauses()[index]);
        let filter = clause.map(filter_range).filter(|filter| filter.contains(&self.cursor.offset));
        let filter = filter.ok_or_else(|| invalid("it is outside any filter"))?;
        if self.cursor.flow.instructions[self.cursor.instruction].end != filter.end {
            return Err(invalid("it is not the last instruction of its filter"));
        }
        let verdict = self.pop_scalar(Storage::Primitive(Primitive::I4))?;
        if !self.cursor.stack.is_empty() {
            return Err(invalid("values are left on the stack"));
        }
        self.ir.terminate(Terminator::EndFilter(verdict));
        self.reachable = false;
        Ok(())
    }

    pub fn throw(&mut self) -> Result<()> {
        let (exception, _) = self.pop_ref()?;
        self.ir.raise(Service::Throw, &[exception]);
        self.reachable = false;
        Ok(())
    }

    pub fn rethrow(&mut self) -> Result<()> {
        let index = self.enclosing_handler(|clause| !is_unwinding(clause));
        let index =
            index.filter(|&index| handler_range(&self.clauses()[index]).contains(&self.cursor.offset));
        let saved = self.opened(index.ok_or_else(|| invalid("it is outside any catch"))?)?.saved;
        let exception = self.ir.read(Mem::WORD, saved);
        self.ir.raise(Service::Rethrow, &[exception]);
        self.reachable = false;
        Ok(())
    }

    /// Ends each `finally`, and returns the regions that can be entered.
    pub fn close_regions(&mut self) -> Result<Vec<Protection>> {
        let mut protections = Vec::new();
        for opened in std::mem::take(&mut self.regions.opened).into_iter().flatten() {
            let Some(protection) = opened.protection else { continue };
            if let Some(Finally { choice, continuations, exit }) = opened.finally {
                let default = self.ir.new_cold_block();
                self.ir.block = exit;
                let index = self.ir.read(Mem::I32, choice);
                self.ir.terminate(Terminator::Switch { index, targets: continuations.into(), default });
                self.ir.block = default;
                self.move_to(protection.range.start);
                let words =
                    [0, 1, 2].map(|index| self.ir.read(Mem::WORD, opened.saved.plus(index * WORD as i32)));
                self.resume_unwinding(words, protections.len() + 1);
            }
            protections.push(protection);
        }
        if self.is_synchronized() {
            let landing = self.start_handler(HandlerKind::Landing);
            self.move_to(Position::PROLOGUE.offset);
            let words = IN_FLIGHT.map(|offset| self.ir.thread_word(offset));
            self.release_monitor();
            self.resume_unwinding(words, protections.len() + 1);
            protections.push(Protection {
                range: 0..Position::PROLOGUE.offset,
                selector: Selector::Unwind,
                landing,
            });
        }
        Ok(protections)
    }

    fn resume_unwinding(&mut self, [exception, frame, clause]: [Value; 3], next_clause: usize) {
        let next_clause = self.ir.word(next_clause);
        self.ir.raise(Service::ResumeUnwinding, &[exception, frame, clause, next_clause]);
    }
}
