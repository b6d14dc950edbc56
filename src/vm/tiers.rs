//! Tiers: a method is first compiled quickly, and optimised once it has been called often.
//!
//! Most methods of a program run a few times, and optimising them would cost more than they ever take. A call
//! that stays long in a loop goes on in a continuation.
//!
//! As in [specialisation](super::specialization), the code counts nothing: no entry is published while the
//! code is quick, and the lazy-compile trampoline counts. All the instantiations of a shape heat the one body.

use std::sync::atomic::Ordering::{Relaxed, Release};

use super::entries::new_entry;
use super::{Result, Thread};
use crate::abi::Entry;
use crate::jit::{Code, Continuation};
use crate::loader::Method;

/// How many turns of a loop count as one call.
const TURNS_PER_CALL: u32 = 4;

/// The calls that make code hot when it heats quickly.
pub const STRESS_CALLS: u16 = 3;

impl Thread {
    /// How many calls an entry counts by itself before it adds them to its code.
    fn batch(&self, quick: &Code) -> u16 {
        if self.vm.compiler.options.heats_quickly {
            1
        } else if quick.has_loop {
            4
        } else {
            64
        }
    }

    /// The calls after which quick code has lost about as much time as optimising it takes.
    fn hot_calls(&self, quick: &Code) -> u32 {
        if self.vm.compiler.options.heats_quickly { STRESS_CALLS.into() } else { 500 + 4 * quick.size as u32 }
    }

    /// Counts the calls that `method` has made to `code`, and returns what it is to run now.
    pub(super) fn heat(&self, method: Method, mut code: &'static Code) -> Result<&'static Code> {
        let calls = if method.calls_left.load(Relaxed) == 1 { self.batch(code).into() } else { 1 };
        let turns = code.method.map_or(0, |compiled| compiled.turns.load(Relaxed));
        if code.is_quick
            && code.calls.fetch_add(calls, Relaxed) + turns / TURNS_PER_CALL >= self.hot_calls(code)
        {
            self.vm.bodies.retire(code);
            code = self.code_for(method)?;
        }
        if let Some(detour) = method.detour.get().filter(|detour| detour.code.load(Relaxed) != code.start) {
            method.calls_left.store(0, Relaxed);
            detour.code.store(code.start, Release);
        }
        Ok(code)
    }

    /// The entry of a continuation, with the generic context of the entry that was called.
    pub(super) fn continuation(
        &self,
        method: Method,
        from: Continuation,
        context: Option<&Entry>,
    ) -> Result<&'static Entry> {
        let continuations = &self.vm.bodies.continuations;
        let known = continuations.lock().get(&(method, from)).copied();
        let code = known
            .map_or_else(|| self.compile(|compiler| compiler.compile_continuation(self, method, from)), Ok)?;
        continuations.lock().insert((method, from), code);
        // Few calls get here, because the turns of this one have made the method hot.
        let entry = new_entry(method.def.arena(), code.start, method.address());
        entry.table.store(context.map_or(0, |entry| entry.table.load(Relaxed)), Relaxed);
        Ok(entry)
    }

    /// The entry for a call of a method whose code is quick, and whose class is initialised.
    pub(super) fn run_quickly(&self, method: Method, code: &'static Code) -> &'static Entry {
        let detour = self.detour(method, code);
        method.calls_left.store(self.batch(code), Relaxed);
        detour
    }
}
