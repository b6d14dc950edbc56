//! The counting by which quick code knows when to hand a loop over to a continuation.

use crate::abi::WORD;
use crate::ir::{Alias, BinaryOp, BlockId, Cond, Mem, SymbolKind, Value};
use crate::jit::emitter::{Emitter, Place};
use crate::jit::import::body::flow::IlBlock;
use crate::loader::Method;

/// The turns after which an outermost loop is continued. They take about as long as the compiler then does.
const OUTER_TURNS: i32 = 20_000;
/// The same for an inner loop. Entering in the middle of a nest makes worse code, so the outer one is preferred.
const INNER_TURNS: i32 = 10 * OUTER_TURNS;
/// The turns after which a loop asks again for a continuation that was not ready.
const TURNS_MEANWHILE: i32 = 4000;
/// How much sooner a loop is continued when code heats quickly.
const STRESS_DIVISOR: i32 = 10_000;

/// What quick code with a loop needs to hand over.
pub struct Handover {
    turns: Place,
    loops: Vec<Exit>,
    heats_quickly: bool,
}

/// The way out of one loop.
struct Exit {
    offset: u32,
    limit: i32,
    leave: BlockId,
    stay: BlockId,
}

impl Handover {
    pub fn new(ir: &mut Emitter<'_>, heats_quickly: bool) -> Self {
        let zero = ir.i32(0);
        Self { turns: ir.variable(zero), loops: Vec::new(), heats_quickly }
    }

    fn scaled(&self, turns: i32) -> i32 {
        if self.heats_quickly { turns / STRESS_DIVISOR } else { turns }
    }

    /// At the head of a loop: counts a turn, for this call and for the method.
    pub fn count_turn(&mut self, ir: &mut Emitter<'_>, method: Method, head: &IlBlock) {
        let limit = self.scaled(if head.loop_depth > 1 { INNER_TURNS } else { OUTER_TURNS });
        let total = ir.address(SymbolKind::Counter, method.tier.turns.as_ptr().expose_provenance());
        let [_, turns] = [Place::new(total, 0, Alias::Static), self.turns].map(|counter| {
            let (count, one) = (ir.read(Mem::I32, counter), ir.i32(1));
            let count = ir.binary(BinaryOp::Add, count, one);
            ir.assign(counter, count);
            count
        });
        let (leave, stay, most) = (ir.new_cold_block(), ir.new_block(), ir.i32(limit));
        ir.branch(Cond::Gt, turns, most, leave, stay);
        self.loops.push(Exit { offset: head.offset, limit, leave, stay });
        ir.block = stay;
    }

    /// Has each loop `ask` for the entry of a continuation at its offset, and stay if that is zero. Goes on in the
    /// block that the loops are left for, and returns the entry.
    pub fn leave_loops(
        self,
        ir: &mut Emitter<'_>,
        mut ask: impl FnMut(&mut Emitter<'_>, u32) -> Value,
    ) -> Value {
        let (entry, left) = (ir.temporary(WORD as u32), ir.new_cold_block());
        for exit in &self.loops {
            ir.block = exit.leave;
            let (answer, none) = (ask(ir, exit.offset), ir.word(0));
            ir.assign(entry, answer);
            let turns = ir.i32(exit.limit - self.scaled(TURNS_MEANWHILE));
            ir.assign(self.turns, turns);
            ir.branch(Cond::Eq, answer, none, exit.stay, left);
        }
        ir.block = left;
        ir.read(Mem::WORD, entry)
    }
}
