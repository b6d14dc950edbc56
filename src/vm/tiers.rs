//! Tiers: a method without a loop is first compiled quickly, and optimised once it has been called often.
//!
//! Most methods of a program run a few times, and optimising them would cost more than they ever take. A loop
//! cannot switch to new code while it runs, so a method that has one is optimised at once.
//!
//! As in [specialisation](super::specialization), the code counts nothing: no entry is published while the
//! code is quick, and the lazy-compile trampoline counts. All the instantiations of a shape heat the one body.

use std::sync::atomic::Ordering::{Relaxed, Release};

use super::{Result, Thread};
use crate::abi::Entry;
use crate::jit::Code;
use crate::loader::Method;

/// How many calls an entry counts by itself before it adds them to its code.
const BATCH: u32 = 64;

/// The calls after which quick code has lost about as much time as optimising it takes.
fn hot_calls(quick: &Code) -> u32 {
    200 + 2 * quick.size as u32
}

impl Thread {
    /// Counts the calls that `method` has made to `code`, and returns what it is to run now.
    pub(super) fn heat(&self, method: Method, mut code: &'static Code) -> Result<&'static Code> {
        let calls = if method.calls_left.load(Relaxed) == 1 { BATCH } else { 1 };
        if code.is_quick && code.calls.fetch_add(calls, Relaxed) >= hot_calls(code) {
            self.vm.bodies.retire(code);
            code = self.code_for(method)?;
        }
        if let Some(detour) = method.detour.get().filter(|detour| detour.code.load(Relaxed) != code.start) {
            method.calls_left.store(0, Relaxed);
            detour.code.store(code.start, Release);
        }
        Ok(code)
    }

    /// The entry for a call of a method whose code is quick, and whose class is initialised.
    pub(super) fn run_quickly(&self, method: Method, code: &'static Code) -> &'static Entry {
        let detour = self.detour(method, code);
        method.calls_left.store(BATCH, Relaxed);
        detour
    }
}
