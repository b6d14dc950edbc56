//! What a run has shared.

use std::cmp::Reverse;

use hashbrown::HashMap;
use serde::Serialize;

use super::Reason;
use super::names::{self, Names};
use crate::api::{Error, Result, Runtime, Statistics};
use crate::jit::NativeCode;
use crate::loader::{Method, MethodDef};
use crate::sharing::Owner;
use crate::vm::{Thread, Vm};

/// The generic code that a runtime has run, from every assembly. Each list starts with its largest entry.
///
/// In the name of a shape, `$0` is a reference type and `$0:int32` a value type with that layout.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Run {
    /// The runtime's counters, which cover all its code.
    pub statistics: Statistics,
    /// The size of all the [`bodies`](Run::bodies).
    pub generic_code_bytes: usize,
    /// How much larger they would be with one for each instantiation. It is negative if sharing has cost bytes.
    pub bytes_saved: i64,
    /// How that is known.
    pub bytes_saved_basis: Basis,
    /// The code of generic methods and of the methods of generic classes.
    pub bodies: Vec<Body>,
    /// The slot tables.
    pub tables: Vec<Tables>,
    /// The instantiations that got a copy of shared code for themselves.
    pub specialized: Vec<Specialized>,
    /// The methods that were compiled more than once, not counting those copies.
    pub unshared: Vec<Copies>,
}

/// How a figure is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Basis {
    /// Each instantiation of a shared body was compiled for itself, when the report was made.
    Measured,
    /// Some could not be, and count as being as large as their shared body.
    Estimated,
}

/// One piece of machine code, and the methods that have run it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Body {
    /// The shape, or the exact method, that it was compiled for.
    pub name: String,
    /// The method as its source declares it.
    pub definition: String,
    /// Whether the code can serve more instantiations than one.
    pub shared: bool,
    /// The size of the code.
    pub native_bytes: usize,
    /// The size that the instantiations would have with code of their own, less that.
    pub bytes_saved: i64,
    /// The exact methods that have been called and ran this code.
    pub instantiations: Vec<String>,
}

/// The tables that follow one slot layout.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Tables {
    /// The shape of the class or generic method.
    pub name: String,
    /// The number of slots in the layout.
    pub slots: usize,
    /// The number of instantiations, each of which has a table.
    pub tables: usize,
    /// The slots in those tables that hold a value.
    pub slots_filled: usize,
    /// The size of those tables.
    pub bytes: usize,
}

/// A copy of shared code that knows its types.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Specialized {
    /// The exact method.
    pub name: String,
    /// The size of the copy.
    pub native_bytes: usize,
}

/// The bodies of one method.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Copies {
    /// The method as its source declares it.
    pub definition: String,
    /// How many bodies it has.
    pub copies: usize,
    /// Their size together.
    pub native_bytes: usize,
    /// Why one did not do.
    pub reason: Reason,
}

/// A body, its shape, and the methods that have run it.
type Group = (&'static NativeCode, Method, Vec<Method>);

impl Runtime {
    /// What has been shared so far. The runtime must [record](crate::Config::record_instantiations) that. It may
    /// have ended, by an exit or an unhandled exception.
    pub fn report(&self) -> Result<Run> {
        let (vm, statistics) = (self.vm(), self.statistics());
        if !vm.compiler.options.exact_entries {
            return Err(Error::Mismatch("A report needs Config::record_instantiations.".into()));
        }
        let _units = vm.units.hold();
        // Measuring makes more instantiations, so it comes last.
        let (groups, tables, mut basis) = (groups(vm), tables(vm), Basis::Measured);
        let mut bodies: Vec<_> =
            vm.attach(|thread| groups.iter().map(|group| body(thread, group, &mut basis)).collect());
        bodies.sort_by_cached_key(|body| (Reverse(body.native_bytes), body.name.clone()));
        Ok(Run {
            statistics,
            generic_code_bytes: bodies.iter().map(|body| body.native_bytes).sum(),
            bytes_saved: bodies.iter().map(|body| body.bytes_saved).sum(),
            bytes_saved_basis: basis,
            bodies,
            tables,
            specialized: specialized(vm),
            unshared: unshared(vm, &groups),
        })
    }
}

fn groups(vm: &Vm) -> Vec<Group> {
    let mut groups = std::collections::BTreeMap::new();
    for (method, code) in vm.bodies.called() {
        if let Some(shape) = code.method.filter(|&shape| Owner::of(shape).args().next().is_some()) {
            groups.entry(code.start).or_insert((code, shape, Vec::new())).2.push(method);
        }
    }
    groups.into_values().collect()
}

fn body(thread: &Thread, (code, shape, methods): &Group, basis: &mut Basis) -> Body {
    let (names, shared) = (Names::default(), shape.has_holes());
    let alone = |&method: &Method| {
        let size = if shared { thread.vm.compiler.unshared_size(thread, method) } else { Some(code.size) };
        size.unwrap_or_else(|| {
            *basis = Basis::Estimated;
            code.size
        })
    };
    let mut instantiations: Vec<_> = methods.iter().map(|&method| names.method(method)).collect();
    instantiations.sort();
    Body {
        name: names.method(*shape),
        definition: names::definition(shape.def),
        shared,
        native_bytes: code.size,
        bytes_saved: methods.iter().map(alone).sum::<usize>() as i64 - code.size as i64,
        instantiations,
    }
}

fn tables(vm: &Vm) -> Vec<Tables> {
    let mut by_shape = HashMap::new();
    for usage in vm.contexts.usage() {
        let tables = by_shape.entry(usage.shape).or_insert_with(|| {
            let name = Names::default().owner(usage.shape);
            Tables { name, slots: usage.slots, tables: 0, slots_filled: 0, bytes: 0 }
        });
        tables.tables += 1;
        tables.slots_filled += usage.filled;
        tables.bytes += usage.bytes;
    }
    let mut tables: Vec<_> = by_shape.into_values().collect();
    tables.sort_by_cached_key(|tables| (Reverse(tables.bytes), tables.name.clone()));
    tables
}

fn specialized(vm: &Vm) -> Vec<Specialized> {
    let describe = |code: &NativeCode| {
        Some(Specialized { name: Names::default().method(code.method?), native_bytes: code.size })
    };
    let mut copies: Vec<_> = vm.tiers.specializer.copies().into_iter().filter_map(describe).collect();
    copies.sort_by_cached_key(|copy| (Reverse(copy.native_bytes), copy.name.clone()));
    copies
}

fn unshared(vm: &Vm, groups: &[Group]) -> Vec<Copies> {
    let mut by_definition = HashMap::<&'static MethodDef, Vec<&Group>>::new();
    for group in groups {
        by_definition.entry(group.1.def).or_default().push(group);
    }
    let describe = |(def, groups): (&'static MethodDef, Vec<&Group>)| {
        let refused = |group: &&Group| vm.contexts.plan(*group.2.first()?).ok()?.refusals.first().copied();
        Copies {
            definition: names::definition(def),
            copies: groups.len(),
            native_bytes: groups.iter().map(|group| group.0.size).sum(),
            reason: match groups.iter().find_map(refused) {
                Some(refusal) => Reason::from_refusal(def, refusal),
                None => Reason::by_default(vm.contexts.policy, def),
            },
        }
    };
    let mut all: Vec<_> =
        by_definition.into_iter().filter(|(_, groups)| groups.len() > 1).map(describe).collect();
    all.sort_by_cached_key(|copies| {
        (Reverse((copies.copies, copies.native_bytes)), copies.definition.clone())
    });
    all
}
