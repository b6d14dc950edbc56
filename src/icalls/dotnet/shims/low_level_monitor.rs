//! `LowLevelMonitor`, a lock with one condition, under the thread pool's own locks.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::records::{Handle, handle_of};
use crate::vm::glue::Waiting;
use crate::vm::{Result, Thread, WaitQueue};

pub const BINDINGS: &[Class] = bindings! {
    "libSystem.Native" {
        // The library makes a handful, and keeps them. So each lasts as long as the runtime.
        "SystemNative_LowLevelMonitor_Create" => |thread: &Thread| handle_of(thread.vm.loader.arena.alloc(Monitor::default())),
        "SystemNative_LowLevelMonitor_Destroy" => |_: &Thread| (),
        "SystemNative_LowLevelMonitor_Acquire" => |thread: &Thread, Handle(monitor): Handle<Monitor>| monitor.acquire(thread),
        "SystemNative_LowLevelMonitor_Release" => |_: &Thread, Handle(monitor): Handle<Monitor>| monitor.release(),
        "SystemNative_LowLevelMonitor_Wait" => Waiting(|thread: &Thread, Handle(monitor): Handle<Monitor>| monitor.wait(thread)),
        "SystemNative_LowLevelMonitor_Signal_Release" => |_: &Thread, Handle(monitor): Handle<Monitor>| {
            monitor.signals.fetch_add(1, SeqCst);
            monitor.release();
        },
    }
};

#[derive(Default)]
struct Monitor {
    is_locked: AtomicBool,
    /// How often it has been signalled. Each signal wakes every waiter, and the library looks whose turn it is.
    signals: AtomicUsize,
    changed: WaitQueue,
}

impl Monitor {
    fn try_lock(&self) -> bool {
        !self.is_locked.swap(true, SeqCst)
    }

    fn acquire(&self, thread: &Thread) -> Result<()> {
        thread.wait_for_lock(&self.changed, || self.try_lock())
    }

    fn release(&self) {
        self.is_locked.store(false, SeqCst);
        self.changed.notify_all();
    }

    fn wait(&self, thread: &Thread) -> Result<()> {
        let seen = self.signals.load(SeqCst);
        self.release();
        thread.wait_for_lock(&self.changed, || self.signals.load(SeqCst) != seen && self.try_lock())
    }
}
