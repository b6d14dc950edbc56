//! A memory barrier in two halves: a light one, for threads that leave or enter managed code, and a heavy one, for the
//! thread that stops them. Together they order accesses as two fences would.
//!
//! The heavy half has the kernel interrupt each processor that runs a thread of this process, so the light half needs
//! no instruction. Where the kernel refuses that, both are fences.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{compiler_fence, fence};
use std::time::Duration;

use rustix::thread::{MembarrierCommand, membarrier};

#[derive(Clone, Copy)]
pub struct Barrier {
    pub is_asymmetric: bool,
}

impl Barrier {
    /// The first in a process that has several threads waits some milliseconds for the kernel.
    pub fn new() -> Self {
        Self { is_asymmetric: membarrier(MembarrierCommand::RegisterPrivateExpedited).is_ok() }
    }

    #[inline]
    pub fn light(self) {
        compiler_fence(SeqCst);
        if !self.is_asymmetric {
            std::hint::cold_path();
            fence(SeqCst);
        }
    }

    pub fn heavy(self) {
        /// Far longer than a processor holds back a store.
        const DRAINING: Duration = Duration::from_millis(1);
        fence(SeqCst);
        // The host may have entered a sandbox since.
        if self.is_asymmetric && membarrier(MembarrierCommand::PrivateExpedited).is_err() {
            std::thread::sleep(DRAINING);
        }
    }
}
