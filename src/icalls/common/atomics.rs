//! Exchanging the reference in a variable.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use crate::vm::{ByRef, Object, Thread};

type Reference<'t> = Option<Object<'t>>;

pub fn exchange<'t>(
    thread: &'t Thread,
    variable: ByRef<'t, Reference<'t>>,
    value: Reference,
) -> Reference<'t> {
    update(thread, variable, |cell| cell.swap(address(value), SeqCst))
}

pub fn compare_exchange<'t>(
    thread: &'t Thread,
    variable: ByRef<'t, Reference<'t>>,
    value: Reference,
    expected: Reference,
) -> Reference<'t> {
    update(thread, variable, |cell| {
        cell.compare_exchange(address(expected), address(value), SeqCst, SeqCst).unwrap_or_else(|found| found)
    })
}

fn address(reference: Reference) -> usize {
    reference.map_or(0, Object::address)
}

/// What `replace` has found in `variable`.
fn update<'t>(
    thread: &'t Thread,
    variable: ByRef<'t, Reference<'t>>,
    replace: impl FnOnce(&AtomicUsize) -> usize,
) -> Reference<'t> {
    // SAFETY: a variable that holds a reference is an aligned word.
    let cell = unsafe { AtomicUsize::from_ptr(std::ptr::with_exposed_provenance_mut(variable.address())) };
    let found = replace(cell);
    thread.vm.heap.write_barrier(variable.address());
    // SAFETY: the variable held this reference, and no collection has run since.
    (found != 0).then(|| unsafe { Object::from_address(found) })
}
