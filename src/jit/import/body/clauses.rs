//! The exception clauses of a body, and the rules for entering and leaving their blocks (ECMA-335 I.12.4.2).

use std::ops::Range;

use crate::jit::import::errors::invalid;
use crate::loader::{Body, Result};
use crate::metadata::cil::{Clause, ClauseKind};

/// The offsets of a clause's filter; empty unless it has one.
pub fn filter_range(clause: &Clause) -> Range<u32> {
    match clause.kind {
        ClauseKind::Filter { filter_offset } => filter_offset..clause.handler_offset,
        _ => 0..0,
    }
}

pub fn try_range(clause: &Clause) -> Range<u32> {
    clause.try_offset..clause.try_end()
}

pub fn handler_range(clause: &Clause) -> Range<u32> {
    clause.handler_offset..clause.handler_end()
}

pub fn is_unwinding(clause: &Clause) -> bool {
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

/// Clauses that are well nested, inner ones first.
#[derive(Clone, Copy, Default)]
pub struct Clauses(&'static [Clause]);

impl Clauses {
    /// Checks that the blocks nest.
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
        Ok(Self(&body.clauses))
    }

    pub fn all(self) -> &'static [Clause] {
        self.0
    }

    /// Checks that a branch enters a region only at the start of a protected block, and leaves none.
    pub fn check_branch(self, from: u32, to: u32) -> Result<()> {
        self.check_transfer(from, to, |_, _| false)
    }

    /// The same for `leave`, which may leave a protected block or a `catch`.
    pub fn check_leave(self, from: u32, to: u32) -> Result<()> {
        self.check_transfer(from, to, |clause, part| part == 0 || part == 1 && !is_unwinding(clause))
    }

    fn check_transfer(self, from: u32, to: u32, may_leave: impl Fn(&Clause, usize) -> bool) -> Result<()> {
        for clause in self.0 {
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

    /// The clause of the innermost handler or filter around `offset` that `accept` takes.
    pub fn enclosing_handler(self, offset: u32, accept: impl Fn(&Clause) -> bool) -> Option<usize> {
        let around = self.0.iter().enumerate().filter(|(_, clause)| accept(clause));
        let around = around.flat_map(|(index, c)| [(index, handler_range(c)), (index, filter_range(c))]);
        let around = around.filter(|(_, range)| range.contains(&offset));
        around.min_by_key(|(_, range)| range.len()).map(|(index, _)| index)
    }

    pub fn require_outside_regions(self, offset: u32) -> Result<()> {
        let inside = self.0.iter().flat_map(ranges).any(|range| range.contains(&offset));
        if inside { Err(invalid("it is inside a protected region or a handler")) } else { Ok(()) }
    }

    pub fn require_outside_handlers(self, offset: u32) -> Result<()> {
        self.enclosing_handler(offset, |_| true).map_or(Ok(()), |_| Err(invalid("it is inside a handler")))
    }
}
