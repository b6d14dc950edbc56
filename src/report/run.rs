//! What a run has shared.

use std::cmp::Reverse;

use hashbrown::HashMap;
use serde::Serialize;

use super::copies::{self, Copies};
use super::groups::{Group, Groups, Piece};
use super::heat::{self, HotBody, Specialized};
use super::names::{self, Names};
use crate::api::{Error, Result, Runtime, Statistics};
use crate::vm::Vm;

/// The generic code that a runtime has run, from every assembly. Each list starts with its largest entry.
///
/// In the name of a shape, `$0` is a reference type, `$0:int32` a value type with that layout, and `$0:any` any type.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Run {
    /// The runtime's counters, which cover all its code.
    pub statistics: Statistics,
    /// The size of all the [`bodies`](Run::bodies).
    pub generic_code_bytes: usize,
    /// The size of the jumps by which shared code gets to a method that has to know its value type.
    pub forwarder_bytes: usize,
    /// How much larger the bodies would be with one for each instantiation. It is negative if sharing has cost bytes.
    pub bytes_saved: i64,
    /// How that is known.
    pub bytes_saved_basis: Basis,
    /// The code of generic methods and of the methods of generic classes.
    pub bodies: Vec<Body>,
    /// The shared bodies, by their calls and the turns of their loops together.
    pub hottest: Vec<HotBody>,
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

/// The machine code of one shape or exact method, and the methods that have run it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Body {
    /// The shape, or the exact method, that it was compiled for.
    pub name: String,
    /// The method as its source declares it.
    pub definition: String,
    /// Whether the code can serve more instantiations than one.
    pub shared: bool,
    /// The size of the code: quick and optimised, if it has had both.
    pub native_bytes: usize,
    /// The size that the instantiations would have with code of their own, less that.
    pub bytes_saved: i64,
    /// How often it has been called.
    pub calls: u64,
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

impl Runtime {
    /// What has been shared so far. The runtime must [record](crate::Config::record_instantiations) that. Its
    /// threads may be running, or it may have ended, by an exit or an unhandled exception.
    pub fn report(&self) -> Result<Run> {
        let (vm, statistics) = (self.vm(), self.statistics());
        if !vm.compiler.options.records {
            return Err(Error::Mismatch("A report needs Config::record_instantiations.".into()));
        }
        let _units = vm.units.hold();
        let (groups, tables, mut basis) = (Groups::of(vm), tables(vm), Basis::Measured);
        let (hottest, specialized) = (heat::hottest(vm, &groups), heat::specialized(vm, &groups));
        let unshared = copies::unshared(vm, &groups.bodies);
        // Measuring makes more instantiations, so it comes last.
        let mut bodies: Vec<_> = groups.bodies.iter().map(|group| body(vm, group, &mut basis)).collect();
        bodies.sort_by_cached_key(|body| (Reverse(body.native_bytes), body.name.clone()));
        Ok(Run {
            statistics,
            generic_code_bytes: bodies.iter().map(|body| body.native_bytes).sum(),
            forwarder_bytes: groups.forwarder_bytes,
            bytes_saved: bodies.iter().map(|body| body.bytes_saved).sum(),
            bytes_saved_basis: basis,
            bodies,
            hottest,
            tables,
            specialized,
            unshared,
        })
    }
}

fn body(vm: &'static Vm, group: &Group, basis: &mut Basis) -> Body {
    let (names, shared) = (Names::default(), group.shape.has_holes());
    let mut instantiations: Vec<_> = group.users().into_keys().map(|user| names.method(user)).collect();
    instantiations.sort();
    let measured = group.pieces.iter().filter(|piece| shared && !piece.tally.is_continuation);
    Body {
        name: names.method(group.shape),
        definition: names::definition(group.shape.def),
        shared,
        native_bytes: group.bytes(),
        bytes_saved: measured.map(|piece| saving(vm, piece, basis)).sum(),
        calls: group.total(|tally| &tally.calls),
        instantiations,
    }
}

/// How much more the users of some shared code would take, each with code of that tier for itself.
fn saving(vm: &'static Vm, Piece { code, users, .. }: &Piece, basis: &mut Basis) -> i64 {
    let mut total = 0;
    for &(user, _) in users {
        // Between two of these, the other threads can collect.
        let size = vm.attach(|thread| vm.compiler.unshared_size(thread, user, code.is_quick));
        if size.is_none() {
            *basis = Basis::Estimated;
        }
        total += size.unwrap_or(code.size);
    }
    total as i64 - code.size as i64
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
