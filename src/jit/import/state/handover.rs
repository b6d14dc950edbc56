//! The counting by which quick code knows when to hand a loop over to a continuation.

use crate::ir::{Alias, BinaryOp, BlockId, Cond, Mem, SymbolKind, Value};
use crate::jit::emitter::{Emitter, Place};
use crate::jit::import::body::flow::IlBlock;
use crate::loader::Method;

/// The turns after which an outermost loop is continued. They take about as long as the compiler then does.
const OUTER_TURNS: i32 = 20_000;
/// The same for an inner loop. Entering in the middle of a nest makes worse code, so the outer one is preferred.
const INNER_TURNS: i32 = 10 * OUTER_TURNS;
/// How much sooner a loop is continued when code heats quickly.
const STRESS_DIVISOR: i32 = 10_000;

/// What quick code with a loop needs to hand over.
#[derive(Clone, Copy)]
pub struct Handover {
    turns: Place,
    /// The offset of the loop that is being left.
    offset: Place,
    /// Where the continuation is called.
    block: BlockId,
    heats_quickly: bool,
}

impl Handover {
    pub fn new(ir: &mut Emitter<'_>, heats_quickly: bool) -> Self {
        let zero = ir.i32(0);
        let (turns, offset) = (ir.variable(zero), ir.variable(zero));
        Self { turns, offset, block: ir.new_cold_block(), heats_quickly }
    }

    /// At the head of a loop: counts a turn, for this call and for the method.
    pub fn count_turn(self, ir: &mut Emitter<'_>, method: Method, head: &IlBlock) {
        let (offset, limit) = (head.offset, if head.loop_depth > 1 { INNER_TURNS } else { OUTER_TURNS });
        let limit = if self.heats_quickly { limit / STRESS_DIVISOR } else { limit };
        let total = ir.address(SymbolKind::Counter, method.tier.turns.as_ptr().expose_provenance());
        let [_, turns] = [Place::new(total, 0, Alias::Static), self.turns].map(|counter| {
            let (count, one) = (ir.read(Mem::I32, counter), ir.i32(1));
            let count = ir.binary(BinaryOp::Add, count, one);
            ir.assign(counter, count);
            count
        });
        let (leave, stay, limit) = (ir.new_cold_block(), ir.new_block(), ir.i32(limit));
        ir.branch(Cond::Gt, turns, limit, leave, stay);
        ir.block = leave;
        let offset = ir.i32(offset as i32);
        ir.assign(self.offset, offset);
        ir.jump(self.block);
        ir.block = stay;
    }

    /// Goes on in the block that loops are left for.
    pub fn enter(self, ir: &mut Emitter<'_>) {
        ir.block = self.block;
    }

    /// In that block: the offset of the loop.
    pub fn loop_offset(self, ir: &mut Emitter<'_>) -> Value {
        ir.read(Mem::I32, self.offset)
    }
}
