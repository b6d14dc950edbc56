//! Strip mining: a small counted loop runs a bounded number of trips at a time, and polls only between them.
//!
//! The loop keeps its instructions, and tests its counter against the end of the strip in place of its limit:
//!
//! ```text
//! strip:   stop = the nearer of the limit and counter + TRIPS
//! header:  ...
//! latch:   if counter is short of stop, go to header
//! retest:  if the original test holds, poll and go to strip
//! ```

use smallvec::{SmallVec, smallvec};

use super::duplicate;
use super::induction::{Counter, about, staying_condition};
use super::support::{Graph, redirect, successors, with_builder};
use crate::ir::{BinaryOp, BlockId, Builder, Cond, Function, Inst, Op, Terminator, Ty, Value};

/// The length of a strip. If every trip misses the cache, it takes about a millisecond.
const TRIPS: i64 = 8192;
const MAX_STEP: u64 = 1024;
/// In a larger body a poll costs too little to be worth moving.
const MAX_COST: usize = 48;

/// A small inner loop without calls, whose latch compares a counter that takes small steps with a fixed limit.
pub struct CountedLoop {
    header: BlockId,
    latch: BlockId,
    counter: Counter,
    /// The counter before or after its step, whichever is compared.
    tested: Value,
    limit: Value,
    /// Holds while the counter is short of the limit, and so implies the loop's own condition.
    is_short_of: Cond,
}

fn is_slow(op: &Op) -> bool {
    matches!(
        op,
        Op::Call(_) | Op::NewArray { .. } | Op::Copy { size: 256.., .. } | Op::Zero { size: 256.., .. }
    )
}

impl CountedLoop {
    /// `body` is that of the loop with this index, which has no inner loop.
    pub fn new(function: &Function, graph: &Graph, index: usize, body: &[BlockId]) -> Option<Self> {
        let (header, latch) = (body[0], body[body.len() - 1]);
        let insts = || body.iter().flat_map(|&block| &function[block].insts);
        if duplicate::cost(function, body) > MAX_COST
            || !graph.latches(header).eq([latch])
            || insts().any(|&value| is_slow(&function[value].op))
        {
            return None;
        }
        let test = staying_condition(function, graph, index, latch)?;
        let phis = function.phis(header).iter();
        phis.filter_map(|&phi| Counter::new(function, phi, latch)).find_map(|counter| {
            let (tested, (cond, limit)) = [counter.next, counter.phi]
                .into_iter()
                .find_map(|value| Some((value, about(value, test)?)))?;
            let is_short_of = match (cond, counter.step) {
                (_, step) if step.unsigned_abs() > MAX_STEP => return None,
                (Cond::Lt | Cond::Le, 1..) | (Cond::Ne, 1) => Cond::Lt,
                (Cond::LtU | Cond::LeU, 1..) => Cond::LtU,
                (Cond::Gt | Cond::Ge, ..0) | (Cond::Ne, -1) => Cond::Gt,
                (Cond::GtU | Cond::GeU, ..0) => Cond::GtU,
                _ => return None,
            };
            // Two more 64-bit comparisons would crowd a 32-bit target.
            let is_narrow = function[tested].ty.is_some_and(|ty| ty.size() <= Ty::WORD.size());
            let is_fixed = insts().all(|&value| value != limit);
            (is_narrow && is_fixed).then_some(Self { header, latch, counter, tested, limit, is_short_of })
        })
    }

    /// Whether constants show that the loop ends within a strip.
    pub fn fits_one_strip(&self, function: &Function) -> bool {
        let (Op::Phi(inputs), Some(limit)) = (&function[self.counter.phi].op, function.as_const(self.limit))
        else {
            return false;
        };
        // Numbers in this range are ordered alike with and without a sign, and a step does not wrap them.
        let stride = self.counter.step.abs();
        let lowest = if self.is_short_of == Cond::GtU { stride } else { 0 };
        let is_plain = |number: i64| (lowest..=i64::from(i32::MAX) - stride).contains(&number);
        let is_near =
            |start: i64| is_plain(start) && (1..=TRIPS).contains(&((limit - start) / self.counter.step));
        let mut starts = inputs.iter().filter(|input| input.0 != self.latch);
        is_plain(limit) && starts.all(|input| function.as_const(input.1).is_some_and(is_near))
    }

    /// Puts the loop inside one that has `poll`, which no block lists.
    pub fn cut_into_strips(&self, function: &mut Function, poll: Value) {
        let Self { header, latch, tested, limit, is_short_of, .. } = *self;
        with_builder(function, |ir| {
            ir.site = ir.function[poll].site;
            let [strip, start, retest] = [(); 3].map(|()| ir.new_block());
            let [far, again] = [(); 2].map(|()| ir.new_cold_block());
            for block in [strip, start, retest] {
                ir.function[block].cold = ir.function[header].cold;
            }
            let counter = self.move_entries(ir, strip, start, again);

            // A sum that wraps round gives a strip of one trip, which is only slower.
            ir.block = strip;
            let ty = ir.ty(counter);
            let length = ir.int(ty, TRIPS * self.counter.step);
            let ahead = ir.binary(BinaryOp::Add, counter, length);
            ir.function[strip].terminator = branch(is_short_of, ahead, limit, far, start);
            ir.function[far].terminator = Terminator::Jump(start);
            let stop = Op::Phi(smallvec![(strip, limit), (far, ahead)]);
            let stop = ir.function.add_inst(Inst { op: stop, ty: Some(ty), site: ir.site });
            ir.function[start].insts.push(stop);
            ir.function[start].terminator = Terminator::Jump(header);

            let function = &mut ir.function;
            for exit in successors(function, latch).into_iter().filter(|&exit| exit != header) {
                rename_predecessor(function, exit, latch, retest);
            }
            let within_strip = branch(is_short_of, tested, stop, header, retest);
            function[retest].terminator = std::mem::replace(&mut function[latch].terminator, within_strip);
            redirect(function, retest, header, again);
            function[again].insts.push(poll);
            function[again].terminator = Terminator::Jump(strip);
        });
    }

    /// Makes the ways into the loop, and `again`, lead to `strip`, whose phis the header then gets from `start`.
    /// Returns the counter there.
    fn move_entries(&self, ir: &mut Builder, strip: BlockId, start: BlockId, again: BlockId) -> Value {
        let (function, mut counter) = (&mut ir.function, self.counter.phi);
        for phi in function.phis(self.header).to_vec() {
            let Inst { op: Op::Phi(inputs), ty, site } = function[phi].clone() else { continue };
            let (mut inside, mut outside): (SmallVec<[_; 2]>, SmallVec<[_; 2]>) =
                inputs.into_iter().partition(|input: &(BlockId, Value)| input.0 == self.latch);
            for &(entry, _) in &outside {
                redirect(function, entry, self.header, strip);
            }
            outside.extend(inside.iter().map(|input| (again, input.1)));
            let outer = function.add_inst(Inst { op: Op::Phi(outside), ty, site });
            function[strip].insts.push(outer);
            inside.insert(0, (start, outer));
            function[phi].op = Op::Phi(inside);
            if phi == self.counter.phi {
                counter = outer;
            }
        }
        counter
    }
}

fn branch(cond: Cond, left: Value, right: Value, then: BlockId, otherwise: BlockId) -> Terminator {
    Terminator::Branch { cond, left, right, then, otherwise }
}

/// Makes the phis of `block` take from `new` what they took from `old`.
fn rename_predecessor(function: &mut Function, block: BlockId, old: BlockId, new: BlockId) {
    for phi in function.phis(block).to_vec() {
        if let Op::Phi(inputs) = &mut function[phi].op {
            for input in inputs.iter_mut().filter(|input| input.0 == old) {
                input.0 = new;
            }
        }
    }
}
