//! The virtual machine's side of a call that compiled code makes straight to C.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;

use crate::abi;
use crate::vm::glue::{FromCell, Kind};
use crate::vm::{Object, Result, Thread, Thrown, Vm};

/// What has ended a callback during a call of C. It lies on the stack, where the collector sees the exception.
#[derive(Default)]
#[repr(transparent)]
pub struct Failure(Cell<usize>);

impl Failure {
    /// No object has this address.
    const HALT: usize = 1;

    pub fn set(&self, thread: &Thread, thrown: Thrown) {
        self.0.set(thrown.exception(thread).map_or(Self::HALT, Object::address));
    }

    pub fn check(&self) -> Result<()> {
        match self.0.get() {
            0 => Ok(()),
            Self::HALT => Err(Thrown::Halt),
            // SAFETY: `set` has stored an object's address, which the stack has kept in place.
            address => Err(Thrown::of(unsafe { Object::from_address(address) })),
        }
    }

    /// That of the current thread's innermost call, if it is a direct one.
    ///
    /// # Safety
    /// The result is not used after the caller has returned.
    pub unsafe fn of_direct_call(vm: &Vm) -> Option<&Self> {
        let thread = vm.current_thread()?;
        let frame = thread.all_frames().next()?;
        let slot =
            frame.code.safepoint_at(frame.native.pc).failure_slot(thread.state.exit_frame.load(Relaxed))?;
        // SAFETY: the word is in the frame of a call that is waiting for the caller.
        Some(unsafe { &*std::ptr::with_exposed_provenance(slot) })
    }
}

impl<'t> FromCell<'t> for &'t Failure {
    const KIND: Kind = Kind::Word;
    unsafe fn from_cell(cell: abi::Cell) -> Option<Self> {
        // SAFETY: the caller's promise.
        unsafe { std::ptr::with_exposed_provenance::<Failure>(cell as usize).as_ref() }
    }
}

/// Ends a direct call that has more to do than to return.
pub(in crate::vm) fn finish(thread: &Thread, failure: &Failure) -> Result<()> {
    thread.mutator.come_back();
    failure.check()?;
    thread.poll(usize::MAX)
}
