//! The generic code of a runtime that records, grouped by what it was compiled for.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::{HashMap, HashSet};

use crate::jit::{NativeCode, Tally};
use crate::loader::Method;
use crate::sharing::Owner;
use crate::vm::Vm;

/// All the code of one shape or exact method: quick, optimised, and the continuations of its loops.
pub(super) struct Group {
    pub shape: Method,
    pub pieces: Vec<Piece>,
}

/// One of those, with the counts of the moment at which it was listed.
pub(super) struct Piece {
    pub code: &'static NativeCode,
    pub tally: &'static Tally,
    /// The exact methods that have called it, and how often.
    pub users: Vec<(Method, u64)>,
}

/// The generic code of a runtime.
pub(super) struct Groups {
    /// All that is not a copy or a forwarder.
    pub bodies: Vec<Group>,
    /// The copies of shared code.
    pub copies: Vec<Piece>,
    /// The size of the code that only passes the calls of a refused shape on.
    pub forwarder_bytes: usize,
}

impl Groups {
    pub fn of(vm: &Vm) -> Self {
        let mut all = [vm.bodies.all(), vm.bodies.retired(), vm.bodies.continuations()].concat();
        let copies = vm.tiers.specializer.copies();
        let copied: HashSet<_> = copies.iter().map(|code| code.start).collect();
        all.retain(|code| !copied.contains(&code.start));
        // Code that is being retired just now is in two lists.
        all.sort_by_key(|code| code.start);
        all.dedup_by_key(|code| code.start);

        let (mut by_shape, mut forwarder_bytes) = (HashMap::<_, Vec<_>>::new(), 0);
        for code in all {
            match Piece::of(code) {
                Some(piece) => by_shape.entry(piece.tally.method).or_default().push(piece),
                None if code.context.is_some() => forwarder_bytes += code.size,
                None => {}
            }
        }
        let bodies = by_shape.into_iter().map(|(shape, pieces)| Group { shape, pieces }).collect();
        Self { bodies, copies: copies.into_iter().filter_map(Piece::of).collect(), forwarder_bytes }
    }
}

impl Group {
    pub fn bytes(&self) -> usize {
        self.pieces.iter().map(|piece| piece.code.size).sum()
    }

    pub fn total(&self, counter: impl Fn(&Tally) -> &AtomicU64) -> u64 {
        self.pieces.iter().map(|piece| counter(piece.tally).load(Relaxed)).sum()
    }

    /// The exact methods that have called any of its code, and how often.
    pub fn users(&self) -> HashMap<Method, u64> {
        let mut users = HashMap::new();
        for &(user, calls) in self.pieces.iter().flat_map(|piece| &piece.users) {
            *users.entry(user).or_default() += calls;
        }
        users
    }

    pub fn optimized(&self) -> Option<&Piece> {
        self.pieces.iter().find(|piece| !piece.code.is_quick && !piece.tally.is_continuation)
    }
}

impl Piece {
    fn of(code: &'static NativeCode) -> Option<Self> {
        let tally = code.tally?;
        let (shape, counted) = (tally.method, tally.users.lock().clone());
        let exact = |(owner, calls)| match owner {
            Owner::Class(class) => Some((shape.def.instantiate(class, &[]).ok()?, calls)),
            Owner::Method(method) => Some((method, calls)),
        };
        let users = match tally.calls.load(Relaxed) {
            calls @ 1.. if !shape.has_holes() => vec![(shape, calls)],
            _ => counted.into_iter().filter_map(exact).collect(),
        };
        Some(Self { code, tally, users })
    }
}
