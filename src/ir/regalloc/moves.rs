//! Moves, and an order in which simultaneous ones can run.

use super::Loc;
use super::lists::Span;
use crate::ir::{BlockId, Ty, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub to: Loc,
    pub from: Loc,
    pub ty: Ty,
}

/// A move that the scan asked for.
#[derive(Clone, Copy)]
pub enum Edit {
    Move(Move),
    /// Needless if the value ends up being stored at its definition.
    Spill(Value, Move),
}

/// The edits on the way to a successor.
#[derive(Clone, Copy)]
pub struct Edge {
    pub target: BlockId,
    pub edits: Span,
}

/// Moves that should act as if all read before any wrote. No two have the same destination.
#[derive(Default)]
pub struct ParallelMove(Vec<Pending>);

struct Pending {
    action: Move,
    /// The move that overwrites this one's source.
    overwritten_by: Option<usize>,
    /// How many moves have yet to read this one's destination.
    readers: u32,
    done: bool,
}

impl ParallelMove {
    pub fn add(&mut self, action: Move) {
        if action.to != action.from {
            self.0.push(Pending { action, overwritten_by: None, readers: 0, done: false });
        }
    }

    /// Appends the moves in a safe order, and forgets them.
    pub fn finish(&mut self, edits: &mut Vec<Edit>) {
        self.0.sort_unstable_by_key(|pending| pending.action.to);
        for index in 0..self.0.len() {
            let from = self.0[index].action.from;
            if let Ok(writer) = self.0.binary_search_by_key(&from, |pending| pending.action.to) {
                self.0[index].overwritten_by = Some(writer);
                self.0[writer].readers += 1;
            }
        }
        for index in 0..self.0.len() {
            self.run_chain(index, edits);
        }
        // Only cycles are left.
        for index in 0..self.0.len() {
            let pending = &mut self.0[index];
            if let (false, Some(writer)) = (pending.done, pending.overwritten_by.take()) {
                edits.push(Edit::Move(Move { to: Loc::Spare, ..pending.action }));
                pending.action.from = Loc::Spare;
                self.0[writer].readers -= 1;
                self.run_chain(writer, edits);
            }
        }
        self.0.clear();
    }

    /// Runs a move if nothing holds it back, then likewise the one that it held back.
    fn run_chain(&mut self, mut index: usize, edits: &mut Vec<Edit>) {
        while let pending @ Pending { readers: 0, done: false, .. } = &mut self.0[index] {
            pending.done = true;
            edits.push(Edit::Move(pending.action));
            let Some(writer) = pending.overwritten_by else { break };
            self.0[writer].readers -= 1;
            index = writer;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn ordered_moves_act_as_if_simultaneous(sources in prop::collection::vec(0..8u32, 0..8)) {
            let mut parallel = ParallelMove::default();
            for (to, &from) in (0..).zip(&sources) {
                parallel.add(Move { to: Loc::Incoming(to), from: Loc::Incoming(from), ty: Ty::I32 });
            }
            let mut edits = Vec::new();
            parallel.finish(&mut edits);
            let mut places = [0, 1, 2, 3, 4, 5, 6, 7, u32::MAX];
            let index = |loc| if let Loc::Incoming(index) = loc { index as usize } else { 8 };
            for Edit::Move(action) | Edit::Spill(_, action) in edits {
                places[index(action.to)] = places[index(action.from)];
            }
            prop_assert_eq!(&places[..sources.len()], &sources[..]);
        }
    }
}
