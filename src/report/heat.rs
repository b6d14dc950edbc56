//! Which shared code has been hot, what it has paid for being shared, and what the runtime has done about that.

use std::cmp::Reverse;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

use hashbrown::{HashMap, HashSet};
use serde::Serialize;

use super::document::grouped;
use super::groups::{Group, Groups, Piece};
use super::names::{self, Names};
use super::{Instruction, Slot};
use crate::loader::Method;
use crate::vm::{Specialization, Vm};

/// How much one shared body has run. Calls that were inlined, or that ran a copy, are not among these.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct HotBody {
    /// The shape that it was compiled for.
    pub name: String,
    /// The method as its source declares it.
    pub definition: String,
    /// How often it has been called.
    pub calls: u64,
    /// How many turns its loops have made.
    pub loop_turns: u64,
    /// The lookups that it has made, the most frequent first.
    pub lookups: Vec<Lookup>,
    /// The exact methods that have run it, the most frequent first.
    pub instantiations: Vec<Calls>,
    /// Why those calls ran shared code.
    pub verdict: Verdict,
}

/// A place where shared code reads its context.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Lookup {
    /// What it wants.
    #[serde(flatten)]
    pub slot: Slot,
    /// How often it has run.
    pub count: u64,
    /// The instruction that needs it, unless the method's prologue does.
    pub instruction: Option<Instruction>,
}

/// An instantiation's share of the calls of a body.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Calls {
    /// The exact method.
    pub name: String,
    /// How often it has run the body.
    pub calls: u64,
}

/// A copy of shared code that knows its types.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Specialized {
    /// The exact method.
    pub name: String,
    /// The size of the copy.
    pub native_bytes: usize,
    /// How often the method has run shared code.
    pub shared_calls: u64,
    /// How often it has run the copy.
    pub calls: u64,
    /// Why it got one.
    pub verdict: Verdict,
}

/// Why code was specialised, or was not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The reason, for programs.
    pub kind: VerdictKind,
    /// The reason, for people. Its wording may change.
    pub text: String,
}

/// The kinds of [`Verdict`]. The first three are those of a copy, and the others those of shared code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum VerdictKind {
    /// The instantiation was hot, and the shared code has lookups.
    Lookups,
    /// It was hot, and the shared code has a call that exact types make direct.
    Calls,
    /// Every instantiation gets a copy, under [`Specialization::Always`].
    Always,
    /// None does, under [`Specialization::Never`].
    Off,
    /// A copy would do the same work.
    NoGain,
    /// No instantiation has been called often enough.
    FewCalls,
    /// The calls come from other shared code, and such calls do not count towards a copy.
    SharedCallers,
    /// The budget for copies was spent.
    Budget,
    /// The hot instantiations have copies by now.
    Specialized,
    /// It is cold code, and the hot instantiations have gone on to code that knows more about their types.
    Outgrown,
}

impl HotBody {
    /// How many lookups it has made in all.
    pub fn lookup_count(&self) -> u64 {
        self.lookups.iter().map(|lookup| lookup.count).sum()
    }
}

fn verdict(kind: VerdictKind, text: impl Into<String>) -> Verdict {
    Verdict { kind, text: text.into() }
}

/// The shared bodies that have run, by their calls and turns together.
pub(super) fn hottest(vm: &Vm, groups: &Groups) -> Vec<HotBody> {
    let copied: HashSet<_> = groups.copies.iter().map(|copy| copy.tally.method).collect();
    let retired: HashSet<_> = vm.bodies.retired().iter().filter_map(|code| code.method).collect();
    let describe = |group: &Group| {
        let name = |(user, calls)| Calls { name: Names::default().method(user), calls };
        let mut instantiations: Vec<_> = group.users().into_iter().map(name).collect();
        instantiations.sort_by(|a, b| (b.calls, &a.name).cmp(&(a.calls, &b.name)));
        HotBody {
            name: Names::default().method(group.shape),
            definition: names::definition(group.shape.def),
            calls: group.total(|tally| &tally.calls),
            loop_turns: group.total(|tally| &tally.turns),
            lookups: lookups(group),
            instantiations,
            verdict: why_shared(vm, group, &copied, retired.contains(&group.shape)),
        }
    };
    let mut all: Vec<_> =
        groups.bodies.iter().filter(|group| group.shape.has_holes()).map(describe).collect();
    all.retain(|heat| heat.calls > 0);
    all.sort_by_cached_key(|heat| (Reverse(heat.calls + heat.loop_turns), heat.name.clone()));
    all
}

fn lookups(group: &Group) -> Vec<Lookup> {
    let (names, mut counts) = (Names::for_shape(group.shape), HashMap::<_, u64>::new());
    for lookup in group.pieces.iter().flat_map(|piece| &piece.tally.lookups) {
        *counts.entry((lookup.key, lookup.origin)).or_default() += lookup.count.load(Relaxed);
    }
    counts.retain(|_, count| *count > 0);
    let describe = |((key, (def, offset)), count)| Lookup {
        slot: Slot::new(key, &names),
        count,
        instruction: Instruction::at(def, offset),
    };
    let mut all: Vec<_> = counts.into_iter().map(describe).collect();
    all.sort_by_cached_key(|lookup| {
        (Reverse(lookup.count), lookup.instruction.clone(), lookup.slot.to_string())
    });
    all
}

fn why_shared(vm: &Vm, group: &Group, copied: &HashSet<Method>, has_been_hot: bool) -> Verdict {
    let mode = vm.tiers.specializer.mode;
    let (code, users) = match group.optimized() {
        None if has_been_hot => {
            return verdict(VerdictKind::Outgrown, "it is cold code, which its hot instantiations have left");
        }
        _ if mode == Specialization::Never => return verdict(VerdictKind::Off, "specialisation is off"),
        None => return verdict(VerdictKind::FewCalls, "it has been called too seldom to earn a copy"),
        Some(Piece { code, users, .. }) => (code, users),
    };
    let enough = if mode == Specialization::Always { 0 } else { u64::from(vm.tiers.shared_calls(code)) };
    if mode == Specialization::WhenHot && !code.would_gain_from_types {
        verdict(VerdictKind::NoGain, "a copy would do the same work")
    } else if users.iter().any(|(user, _)| user.entry.code.load(Acquire) == code.start) {
        verdict(VerdictKind::Budget, "the budget for copies was spent")
    } else if users.iter().any(|&(_, calls)| calls > 2 * enough) {
        // The margin is for the counts that racing threads lose.
        verdict(VerdictKind::SharedCallers, "shared code calls it, and only a copy of that would call a copy")
    } else if users.iter().any(|(user, _)| copied.contains(user)) {
        verdict(VerdictKind::Specialized, "its hot instantiations have copies by now")
    } else {
        let text = format!(
            "no instantiation has made the {} calls of optimised code that earn a copy",
            grouped(enough)
        );
        verdict(VerdictKind::FewCalls, text)
    }
}

/// The copies, the largest first.
pub(super) fn specialized(vm: &Vm, groups: &Groups) -> Vec<Specialized> {
    let mut history = HashMap::<Method, (u64, Option<&Piece>)>::new();
    for group in groups.bodies.iter().filter(|group| group.shape.has_holes()) {
        for (user, calls) in group.users() {
            let (all, last) = history.entry(user).or_default();
            (*all, *last) = (*all + calls, group.optimized().or(*last));
        }
    }
    let describe = |copy: &Piece| {
        let (shared_calls, shared) = history.get(&copy.tally.method).copied().unwrap_or_default();
        Specialized {
            name: Names::default().method(copy.tally.method),
            native_bytes: copy.code.size,
            shared_calls,
            calls: copy.tally.calls.load(Relaxed),
            verdict: why_copied(vm, shared),
        }
    };
    let mut copies: Vec<_> = groups.copies.iter().map(describe).collect();
    copies.sort_by_cached_key(|copy| (Reverse(copy.native_bytes), copy.name.clone()));
    copies
}

fn why_copied(vm: &Vm, shared: Option<&Piece>) -> Verdict {
    let mut slots = Vec::new();
    if let Some(Piece { tally, .. }) = shared {
        let names = Names::for_shape(tally.method);
        slots.extend(tally.lookups.iter().map(|lookup| Slot::new(lookup.key, &names).to_string()));
    }
    slots.sort();
    slots.dedup();
    if vm.tiers.specializer.mode == Specialization::Always {
        verdict(VerdictKind::Always, "every instantiation gets a copy")
    } else if slots.is_empty() {
        verdict(VerdictKind::Calls, "it was hot, and exact types make a call direct")
    } else {
        verdict(
            VerdictKind::Lookups,
            format!("it was hot, and the shared code looks up: {}", slots.join("; ")),
        )
    }
}
