//! Takes each method through its [tiers](Tier): first compiled quickly, optimised once it has been called often,
//! and copied for itself if it is a hot instantiation of shared code.
//!
//! Most methods of a program run a few times, and optimising them would cost more than they ever take. A call
//! that stays long in a loop goes on in a continuation.
//!
//! The code counts no calls. Instead an entry stays on the lazy-compile trampoline, which counts, and is published
//! once and for all. So a thread that is in older code just carries on, and a cold instantiation costs no code. All
//! the instantiations of a shape heat the one body. The one that makes it hot goes on to the shape that it has when
//! [hot](crate::sharing::Heat), and takes along those that have the same.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::entries::new_entry;
use super::optimizer::{Job, Optimizer};
use super::specialization::{Specialization, Specializer};
use crate::abi::{Entry, Tier};
use crate::jit::{Continuation, NativeCode};
use crate::loader::{Method, queries};
use crate::sharing::{ContextSource, Owner};
use crate::vm::{Fault, Result, Thread};

/// How many turns of a loop count as one call.
const TURNS_PER_CALL: u32 = 4;
/// The calls that make an instantiation hot. Counting them costs about a third as much as compiling it.
const SHARED_CALLS: u16 = 2000;
/// The same for a method with a loop, whose calls do more.
const SHARED_CALLS_WITH_LOOP: u16 = 100;
/// The calls after which an instantiation looks again for its copy.
const CALLS_MEANWHILE: u16 = 256;
/// The calls that make any code hot when it heats quickly.
const STRESS_CALLS: u16 = 3;

/// One runtime's rules for changing tier.
pub struct Tiers {
    pub specializer: Specializer,
    pub(super) optimizer: Optimizer,
    heats_quickly: bool,
}

impl Tiers {
    pub(in crate::vm) fn new(specialization: Specialization, heats_quickly: bool, has_thread: bool) -> Self {
        Self {
            specializer: Specializer::new(specialization),
            optimizer: Optimizer::new(has_thread),
            heats_quickly,
        }
    }

    /// Decides the tier of a method that has no call left in its present one, and returns the entry to go on through.
    pub(super) fn advance(&self, thread: &Thread, method: Method) -> Result<&'static Entry> {
        if let Some(entry) = thread.load(thread.vm.reloading.redirect(thread, method))? {
            return Ok(entry);
        }
        let is_initialized = make_callable(thread, method)?;
        let tier = method.tier.get();
        if tier == Tier::Final {
            return Ok(&method.data().entry);
        }
        let code = self.heat(thread, method, tier)?;
        give_context(thread, method, code)?;
        if !is_initialized {
            // Other threads must go on waiting for the static constructor, so the entry stays as it is.
            return Ok(hold_back(method, Tier::Waiting, code));
        } else if code.is_quick {
            return Ok(hold_back(method, Tier::Quick { calls_left: self.batch(code) - 1 }, code));
        } else if method.has_holes()
            || code.context.is_none()
            || !self.specializer.would_copy(thread.vm, code)
        {
            return Ok(publish(thread, method, code));
        }
        Ok(match tier {
            Tier::Shared { calls_left: 0 } if !self.optimizer.is_done_with(thread.vm, Job::Copy(method)) => {
                hold_back(method, Tier::Shared { calls_left: CALLS_MEANWHILE }, code)
            }
            Tier::Shared { calls_left: 0 } => {
                publish(thread, method, self.specializer.copy(thread, method).unwrap_or(code))
            }
            _ if self.specializer.is_eager() => {
                publish(thread, method, self.specializer.copy(thread, method).unwrap_or(code))
            }
            _ => hold_back(method, Tier::Shared { calls_left: self.shared_calls(code) - 1 }, code),
        })
    }

    /// Adds the calls that `method` has made to the heat of its code, and returns what it is to run now.
    fn heat(&self, thread: &Thread, method: Method, tier: Tier) -> Result<&'static NativeCode> {
        let bodies = &thread.vm.bodies;
        let code = bodies.code_for(thread, method)?;
        let Some(compiled) = code.method.filter(|_| code.is_quick) else { return Ok(code) };
        let calls = if tier == (Tier::Quick { calls_left: 0 }) { self.batch(code).into() } else { 1 };
        let heat = code.calls.fetch_add(calls, Relaxed) + compiled.tier.turns.load(Relaxed) / TURNS_PER_CALL;
        if heat < self.quick_calls(code) {
            return Ok(code);
        }
        // An instantiation that has another shape when it is hot must earn its own code.
        code.calls.store(0, Relaxed);
        compiled.tier.turns.store(0, Relaxed);
        bodies.retire(compiled, code);
        if !self.optimizer.is_done_with(thread.vm, Job::Hot(method)) {
            return Ok(code);
        }
        bodies.hot_code_for(thread, method)
    }

    /// How many calls a method counts by itself before it adds them to its code.
    fn batch(&self, quick: &NativeCode) -> u16 {
        if self.heats_quickly {
            1
        } else if quick.has_loop {
            8
        } else {
            (self.quick_calls(quick) / 4).min(1024) as u16
        }
    }

    /// The calls after which quick code has lost about as much time as optimising it takes.
    fn quick_calls(&self, quick: &NativeCode) -> u32 {
        if self.heats_quickly { STRESS_CALLS.into() } else { 500 + 4 * quick.size as u32 }
    }

    /// The calls of optimised shared code that make one instantiation hot.
    pub fn shared_calls(&self, shared: &NativeCode) -> u16 {
        if self.heats_quickly {
            STRESS_CALLS
        } else if shared.has_loop {
            SHARED_CALLS_WITH_LOOP
        } else {
            SHARED_CALLS
        }
    }
}

/// Checks a method, and runs the initialisers that its call triggers. False means that one is still running.
fn make_callable(thread: &Thread, method: Method) -> Result<bool> {
    if !method.has_holes() && !method.is_closed() {
        return Err(thread.throw(Fault::InvalidOperation, &format!("'{method}' has no type arguments.")));
    }
    thread.load(method.validate())?;
    if method.has_holes() {
        return Ok(true);
    }
    let (initializers, triggers) =
        (&thread.vm.initializers, thread.load(queries::triggers_initialization(method))?);
    Ok(initializers.run_for_module(thread, method.def.owner.assembly)?
        & (!triggers || initializers.run(thread, method.owner)?))
}

/// Points the entry of a method to its slot table, if `code` looks for that there.
fn give_context(thread: &Thread, method: Method, code: &'static NativeCode) -> Result<()> {
    let vm = thread.vm;
    if code.context == Some(ContextSource::Hidden)
        && let Some(context) = thread.load(vm.contexts.context(Owner::of(method)))?
    {
        method.entry.table.store(context.table_address(), Relaxed);
    }
    Ok(())
}

/// Sends the calls of `method` to `code` by way of the trampoline.
fn hold_back(method: Method, tier: Tier, code: &NativeCode) -> &'static Entry {
    let detour = method.tier.detour(|| new_entry(method.def.arena(), code.start, method.address()));
    if code.context == Some(ContextSource::Hidden) {
        detour.table.store(method.entry.table.load(Relaxed), Relaxed);
    }
    detour.code.store(code.start, Release);
    method.tier.set(tier);
    detour
}

/// Makes calls of `method` go straight to `code`, unless another thread has chosen already.
fn publish(thread: &Thread, method: Method, code: &NativeCode) -> &'static Entry {
    let (entry, lazy) = (&method.data().entry, thread.vm.compiler.trampolines.lazy_compile);
    let _ = entry.code.compare_exchange(lazy, code.start, Release, Acquire);
    method.tier.set(Tier::Final);
    entry
}

/// The entry of a continuation, with the generic context of the entry that was called. `None` until it is compiled.
pub fn continuation(
    thread: &Thread,
    method: Method,
    from: Continuation,
    context: Option<&Entry>,
) -> Result<Option<&'static Entry>> {
    // The quick code may know less about its types than a hot loop should.
    let exact = match thread.active_frames().next().and_then(|frame| frame.instantiation()) {
        Some(owner) => thread.load(method.substitute(&owner.fillers()[..]))?,
        None => method,
    };
    if !thread.vm.tiers.optimizer.is_done_with(thread.vm, Job::Continuation { quick: method, exact, from }) {
        return Ok(None);
    }
    let code = thread.vm.bodies.continuation(thread, method, exact, from)?;
    // Few calls get here, because the turns of this one have made the method hot.
    let entry = new_entry(method.def.arena(), code.start, method.address());
    entry.table.store(context.map_or(0, |entry| entry.table.load(Relaxed)), Relaxed);
    Ok(Some(entry))
}
