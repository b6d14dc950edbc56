//! The moves by which the registers at the end of a block become those that each successor expects.

use smallvec::SmallVec;

use super::Loc;
use super::lists::Span;
use super::moves::{Edge, Move};
use super::scan::{ALWAYS_STORED, Scan};
use crate::ir::BlockId;

impl Scan<'_> {
    /// Adds the moves on the edges that leave `from`, in the order of their targets.
    pub fn connect(&mut self, from: BlockId) {
        let order = self.order;
        let mut targets: SmallVec<[BlockId; 4]> = SmallVec::new();
        self.function[from].terminator.visit_successors(|&target| {
            // A block that just took over our registers needs nothing.
            if order.cfg.predecessors(target).len() > 1 || !self.liveness.transfers[from.index()].is_empty() {
                targets.push(target);
            }
        });
        if targets.is_empty() {
            return;
        }
        targets.sort_unstable();
        targets.dedup();
        for index in self.ends[from.index()].exit.range() {
            let (reg, value) = self.snapshots[index];
            self.assign(value, reg);
        }
        let first_edge = self.edges.len();
        for target in targets {
            let first_edit = self.edits.len();
            self.cross(from, target);
            self.edges.push(Edge { target, edits: Span::new(first_edit, self.edits.len()) });
        }
        self.ends[from.index()].edges = Span::new(first_edge, self.edges.len());
        self.release_all();
    }

    fn cross(&mut self, from: BlockId, target: BlockId) {
        let (order, liveness) = (self.order, self.liveness);
        let mut left_behind = self.taken;
        for &(reg, value) in &self.snapshots[self.ends[target.index()].entry.range()] {
            if liveness.lives[value.index()].block != target {
                self.parallel.add(Move { to: Loc::Reg(reg), from: self.loc(value), ty: self.ty(value) });
                left_behind = self.values[value.index()].reg.map_or(left_behind, |reg| left_behind - reg);
            }
        }
        for reg in left_behind {
            let value = self.owners[reg.index()];
            if liveness.is_live_in(target, value) {
                self.store(value, reg, order[from].weight().min(order[target].weight()));
            }
        }
        let transfers = &liveness.transfers[from.index()];
        let first = transfers.partition_point(|transfer| order[transfer.target].rank < order[target].rank);
        for transfer in transfers[first..].iter().take_while(|transfer| transfer.target == target) {
            if liveness.is_used(transfer.phi) {
                let phi = &mut self.values[transfer.phi.index()];
                let to = phi.first_reg.map_or(Loc::Spill(transfer.phi), Loc::Reg);
                if phi.first_reg.is_none() {
                    phi.store_weight = ALWAYS_STORED;
                }
                self.parallel.add(Move { to, from: self.loc(transfer.input), ty: self.ty(transfer.phi) });
            }
        }
        self.parallel.finish(&mut self.edits);
    }
}
