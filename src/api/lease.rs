//! How a call keeps its runtime alive, with no atomic instruction.
//!
//! A thread has a lease on each runtime that it has called. It counts its calls there, and then looks whether the lease
//! has been revoked. The runtime's owner revokes each lease, and then looks at the count. A [`Barrier`] lies between on
//! both sides, so at least one sees the other. A lease that is in use gets a strong reference, which the thread drops
//! when it leaves.

use std::cell::RefCell;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::recent::RECENT;
use crate::gc::Barrier;
use crate::vm::{Machine, Vm};

thread_local! {
    static HELD: RefCell<Vec<Held>> = const { RefCell::new(Vec::new()) };
}

pub struct Lease {
    /// While this is here, no other machine gets the address.
    machine: Weak<Machine>,
    vm: &'static Vm,
    barrier: Barrier,
    /// The calls in progress. Only the thread writes it.
    calls: AtomicUsize,
    is_revoked: AtomicBool,
    /// The owner has this locked from before it revokes until it has decided.
    kept: Mutex<Option<Arc<Machine>>>,
}

/// A thread's side of a lease.
struct Held(Arc<Lease>);

impl Drop for Held {
    fn drop(&mut self) {
        RECENT.with(|recent| recent.lease.set(ptr::null()));
    }
}

/// A runtime's side.
#[derive(Default)]
struct Granted {
    leases: Vec<Weak<Lease>>,
    is_closed: bool,
}

/// Keeps a runtime alive until it is dropped.
pub struct Alive {
    pub vm: &'static Vm,
    hold: Hold,
}

enum Hold {
    Leased(NonNull<Lease>),
    Counted { _machine: Arc<Machine> },
}

impl Alive {
    /// `None` if the runtime is gone.
    #[inline(always)]
    pub fn new(machine: &Weak<Machine>) -> Option<Self> {
        // SAFETY: the thread holds its latest lease.
        let latest = unsafe { RECENT.with(|recent| recent.lease.get()).as_ref() };
        if let Some(lease) = latest.filter(|lease| lease.machine.ptr_eq(machine)) {
            lease.calls.store(lease.calls.load(Relaxed) + 1, Relaxed);
            lease.barrier.light();
            let alive = Self { vm: lease.vm, hold: Hold::Leased(lease.into()) };
            if !lease.is_revoked.load(Relaxed) {
                return Some(alive);
            }
        }
        let machine = count(machine)?;
        Some(Self { vm: machine.vm(), hold: Hold::Counted { _machine: machine } })
    }
}

impl Drop for Alive {
    #[inline(always)]
    fn drop(&mut self) {
        let Hold::Leased(lease) = self.hold else { return };
        // SAFETY: the thread holds a lease at least until its calls have ended.
        let lease = unsafe { lease.as_ref() };
        lease.calls.store(lease.calls.load(Relaxed) - 1, Release);
        lease.barrier.light();
        if lease.is_revoked.load(Relaxed) {
            give_up(lease.into());
        }
    }
}

/// Drops the strong reference that a revoked lease was given, after its last call. That may free the lease too.
#[cold]
#[inline(never)]
fn give_up(lease: NonNull<Lease>) {
    // SAFETY: the thread has held the lease until now.
    let Lease { kept, calls, .. } = unsafe { lease.as_ref() };
    let machine = kept.lock().take_if(|_| calls.load(Relaxed) == 0);
    drop(machine);
}

/// A strong reference for this call, and a lease for the next.
#[inline(never)]
fn count(weak: &Weak<Machine>) -> Option<Arc<Machine>> {
    let machine = weak.upgrade()?;
    // A thread that is exiting does without.
    let _ = HELD.try_with(|held| {
        let mut held = held.borrow_mut();
        held.retain(|Held(lease)| !lease.is_revoked.load(Relaxed) || lease.calls.load(Relaxed) != 0);
        if !held.iter().any(|Held(lease)| lease.machine.ptr_eq(weak)) {
            held.extend(grant(weak, machine.vm()));
        }
        if let Some(Held(lease)) = held.iter().find(|Held(lease)| lease.machine.ptr_eq(weak)) {
            RECENT.with(|recent| recent.lease.set(Arc::as_ptr(lease)));
        }
    });
    Some(machine)
}

fn grant(machine: &Weak<Machine>, vm: &'static Vm) -> Option<Held> {
    let mut granted = vm.state::<Mutex<Granted>>().lock();
    if granted.is_closed {
        return None;
    }
    let (calls, is_revoked, kept) = Default::default();
    let lease =
        Arc::new(Lease { machine: machine.clone(), vm, barrier: vm.heap.barrier(), calls, is_revoked, kept });
    granted.leases.retain(|other| other.strong_count() != 0);
    granted.leases.push(Arc::downgrade(&lease));
    Some(Held(lease))
}

/// Ends every lease. The owner must do this before it lets go of the machine.
pub fn revoke_all(machine: &Arc<Machine>) {
    let closed = Granted { leases: Vec::new(), is_closed: true };
    let granted = std::mem::replace(&mut *machine.vm().state::<Mutex<Granted>>().lock(), closed);
    let leases: Vec<_> = granted.leases.iter().filter_map(Weak::upgrade).collect();
    let locks: Vec<_> = leases.iter().map(|lease| lease.kept.lock()).collect();
    leases.iter().for_each(|lease| lease.is_revoked.store(true, Relaxed));
    machine.vm().heap.barrier().heavy();
    for (lease, mut kept) in leases.iter().zip(locks) {
        if lease.calls.load(Acquire) != 0 {
            *kept = Some(machine.clone());
        }
    }
}
