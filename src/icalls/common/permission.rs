//! Whether the host lets a program reach beyond its runtime.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::vm::{Fault, Result, Thread};

/// Whether a runtime lets code outside the class library call C.
#[derive(Default)]
pub struct PlatformInvoke {
    is_refused: AtomicBool,
}

impl PlatformInvoke {
    /// If not, such a call throws `NotSupportedException`. The setting applies to what is called first after it.
    pub fn allow(&self, is_allowed: bool) {
        self.is_refused.store(!is_allowed, Relaxed);
    }

    pub fn is_allowed(&self) -> bool {
        !self.is_refused.load(Relaxed)
    }

    pub fn check(thread: &Thread, what: impl std::fmt::Display) -> Result<()> {
        if thread.vm.state::<Self>().is_refused.load(Relaxed) {
            return Err(
                thread.throw(Fault::NotSupported, &format!("The host refuses the native call '{what}'."))
            );
        }
        Ok(())
    }
}
