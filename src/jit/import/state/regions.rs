//! The handlers of the root method's protected regions.
//!
//! A `finally` is ordinary code of the function. Whoever enters it sets a variable that says where to go
//! afterwards: on to the target of a `leave`, or back to the virtual machine to unwind further.

use crate::abi::{WORD, thread};
use crate::ir::{BlockId, Handler, HandlerKind, Mem, Terminator, Value};
use crate::jit::Service;
use crate::jit::code::{Protection, Selector};
use crate::jit::emitter::{Emitter, Place};
use crate::jit::import::body::clauses::{Clauses, is_unwinding, try_range};
use crate::jit::import::errors::invalid;
use crate::loader::Result;
use crate::metadata::cil::Clause;

/// The words of the thread's state that say what is being unwound, and to where.
const IN_FLIGHT: [i32; 3] = [thread::EXCEPTION, thread::CATCHING_FRAME, thread::CATCHING_CLAUSE];

/// For each clause of the root method, its state once its protected block has been reached.
#[derive(Default)]
pub struct Regions(Vec<Option<Region>>);

/// A protected region that control has entered.
pub struct Region {
    /// `None` for a `catch` of a type that does not exist, and so is never thrown.
    protection: Option<Protection>,
    /// Where the handler keeps the words of [`IN_FLIGHT`].
    saved: Place,
    finally: Option<Finally>,
}

struct Finally {
    /// The index in `sequels` of where to go afterwards. Any other number means unwinding.
    choice: Place,
    sequels: Vec<BlockId>,
    /// Where each `endfinally` goes.
    exit: BlockId,
}

impl Regions {
    pub fn new(clauses: Clauses) -> Self {
        Self(clauses.all().iter().map(|_| None).collect())
    }

    pub fn is_open(&self, index: usize) -> bool {
        self.0[index].is_some()
    }

    pub fn open(&mut self, index: usize, region: Region) {
        self.0[index] = Some(region);
    }

    pub fn get(&mut self, index: usize) -> Result<&mut Region> {
        self.0[index].as_mut().ok_or_else(|| invalid("its protected block was never entered"))
    }

    /// Removes the regions that were opened, and returns them, inner ones first.
    pub fn take(&mut self) -> impl Iterator<Item = Region> + use<> {
        std::mem::take(&mut self.0).into_iter().flatten()
    }
}

impl Region {
    /// A region that has no handler yet.
    pub fn new(ir: &mut Emitter<'_>) -> Self {
        Self { protection: None, saved: ir.temporary((IN_FLIGHT.len() * WORD) as u32), finally: None }
    }

    /// Starts the handler of `clause` in a new block, and returns the exception.
    pub fn land(&mut self, ir: &mut Emitter<'_>, clause: &Clause, selector: Selector) -> Value {
        let landing = start_handler(ir, HandlerKind::Landing);
        let words = in_flight(ir);
        let needed = if is_unwinding(clause) { words.len() } else { 1 };
        for (index, &word) in words[..needed].iter().enumerate() {
            ir.assign(self.saved.plus((index * WORD) as i32), word);
        }
        if is_unwinding(clause) {
            let unwinding = ir.i32(-1);
            self.finally =
                Some(Finally { choice: ir.variable(unwinding), sequels: Vec::new(), exit: ir.new_block() });
        }
        self.protection = Some(Protection { range: try_range(clause), selector, landing });
        words[0]
    }

    pub fn protection(&self) -> Option<&Protection> {
        self.protection.as_ref()
    }

    /// The exception that the handler is running for.
    pub fn exception(&self, ir: &mut Emitter<'_>) -> Value {
        ir.read(Mem::WORD, self.saved)
    }

    /// Before a jump to a `finally`: has it go on in `sequel` afterwards.
    pub fn choose_sequel(&mut self, ir: &mut Emitter<'_>, sequel: BlockId) {
        if let Some(finally) = &mut self.finally {
            let number = ir.i32(finally.sequels.len() as i32);
            ir.assign(finally.choice, number);
            finally.sequels.push(sequel);
        }
    }

    /// Where `endfinally` goes.
    pub fn exit(&self) -> Result<BlockId> {
        Ok(self.finally.as_ref().ok_or_else(|| invalid("its handler is no finally or fault"))?.exit)
    }

    /// Ends a `finally` with a switch to its sequels, and goes on in the block for unwinding. False for any other
    /// handler.
    pub fn close(&mut self, ir: &mut Emitter<'_>) -> bool {
        let Some(Finally { choice, sequels, exit }) = self.finally.take() else { return false };
        let default = ir.new_cold_block();
        ir.block = exit;
        let index = ir.read(Mem::I32, choice);
        ir.terminate(Terminator::Switch { index, targets: sequels.into(), default });
        ir.block = default;
        true
    }

    /// What was being unwound when the `finally` was entered.
    pub fn saved_in_flight(&self, ir: &mut Emitter<'_>) -> [Value; 3] {
        [0, 1, 2].map(|index| ir.read(Mem::WORD, self.saved.plus(index * WORD as i32)))
    }
}

/// Starts a new root of the graph, and returns its index.
pub fn start_handler(ir: &mut Emitter<'_>, kind: HandlerKind) -> usize {
    let block = ir.new_cold_block();
    ir.block = block;
    ir.function.handlers.push(Handler { block, kind });
    ir.function.handlers.len() - 1
}

/// What is being unwound, at the start of a handler.
pub fn in_flight(ir: &mut Emitter<'_>) -> [Value; 3] {
    IN_FLIGHT.map(|offset| ir.thread_word(offset))
}

/// Ends the block by going on with the unwinding, from the clause with this index.
pub fn resume_unwinding(ir: &mut Emitter<'_>, [exception, frame, clause]: [Value; 3], next_clause: usize) {
    let next_clause = ir.word(next_clause);
    ir.raise(Service::ResumeUnwinding, &[exception, frame, clause, next_clause]);
}
