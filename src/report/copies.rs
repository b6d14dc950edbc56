//! The methods that a run has compiled more than once, and what has forced each body.

use std::cmp::Reverse;

use hashbrown::HashMap;
use serde::Serialize;

use super::Reason;
use super::groups::Group;
use super::names::{self, Names};
use crate::loader::MethodDef;
use crate::sharing::{Heat, Policy};
use crate::vm::Vm;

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
    /// Why one did not do: the largest of the causes, by preference one with an instruction.
    pub reason: Reason,
    /// The bodies by their reasons, the largest group first.
    pub causes: Vec<Cause>,
}

/// Those bodies of a method that have one reason.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Cause {
    /// Why no other body serves their instantiations.
    pub reason: Reason,
    /// Their size together.
    pub native_bytes: usize,
    /// The shapes, or the exact methods, that they were compiled for.
    pub bodies: Vec<String>,
}

/// The methods with several bodies, the largest first.
pub(super) fn unshared(vm: &Vm, groups: &[Group]) -> Vec<Copies> {
    let mut by_definition = HashMap::<&'static MethodDef, Vec<&Group>>::new();
    for group in groups {
        by_definition.entry(group.shape.def).or_default().push(group);
    }
    by_definition.retain(|_, groups| groups.len() > 1);
    let describe = |(def, groups): (&'static MethodDef, Vec<&Group>)| {
        let causes = causes(vm, &groups);
        let main = causes.iter().find(|cause| cause.reason.instruction.is_some()).or(causes.first())?;
        Some(Copies {
            definition: names::definition(def),
            copies: groups.len(),
            native_bytes: causes.iter().map(|cause| cause.native_bytes).sum(),
            reason: main.reason.clone(),
            causes,
        })
    };
    let mut all: Vec<_> = by_definition.into_iter().filter_map(describe).collect();
    all.sort_by_cached_key(|copies| (Reverse(copies.native_bytes), copies.definition.clone()));
    all
}

fn causes(vm: &Vm, groups: &[&Group]) -> Vec<Cause> {
    let mut causes = Vec::<Cause>::new();
    for group in groups {
        let (reason, name) = (reason(vm, group), Names::default().method(group.shape));
        match causes.iter_mut().find(|cause| cause.reason == reason) {
            Some(cause) => {
                cause.native_bytes += group.bytes();
                cause.bodies.push(name);
            }
            None => causes.push(Cause { reason, native_bytes: group.bytes(), bodies: vec![name] }),
        }
    }
    for cause in &mut causes {
        cause.bodies.sort();
    }
    causes.sort_by_cached_key(|cause| (Reverse(cause.native_bytes), cause.bodies.clone()));
    causes
}

fn reason(vm: &Vm, group: &Group) -> Reason {
    let (shape, policy) = (group.shape, vm.contexts.policy);
    // A continuation has no users on record.
    let users = group.pieces.iter().flat_map(|piece| &piece.users).map(|&(user, _)| user).chain([shape]);
    let mut plans =
        users.flat_map(|user| [Heat::Cold, Heat::Hot].map(|heat| vm.contexts.plan(user, heat))).flatten();
    // A body that was itself refused, once it got hot, is not what that refusal has forced.
    let Some(plan) = plans.find(|plan| plan.code == Some(shape)) else {
        return Reason::by_default(policy, shape.def);
    };
    match plan.refusals.first().or(plan.splits.first()) {
        Some(&refusal) => Reason::from_refusal(shape.def, refusal),
        None if policy == Policy::Layout && matches!(shape.def.body(), Ok(Some(_))) => Reason::for_heat(),
        None => Reason::by_default(policy, shape.def),
    }
}
