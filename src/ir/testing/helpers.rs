//! The two helpers that generated functions call. Machine code can call them too.

use std::cell::RefCell;

use crate::abi::{Cell, HelperFn, Outcome, ThreadState};

/// `(I64) -> I64`: logs its argument, and returns [`scrambled`] of it.
pub static OBSERVE: HelperFn = observe;
/// `(pointer)`: logs the `I32` there, and replaces it with [`scrambled`] of it.
pub static TOUCH: HelperFn = touch;

thread_local! {
    static LOG: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) };
}

/// What machine code on this thread has logged since the last time.
pub fn take_log() -> Vec<u64> {
    LOG.take()
}

pub fn scrambled(number: u64) -> u64 {
    number.wrapping_mul(3) ^ 5
}

unsafe extern "C" fn observe(_: *const ThreadState, cells: *mut Cell) -> Outcome {
    // SAFETY: a helper always has one cell.
    let number = unsafe { cells.read_unaligned() };
    LOG.with_borrow_mut(|log| log.push(number));
    // SAFETY: as above.
    unsafe { cells.write_unaligned(scrambled(number)) };
    Outcome::Return
}

unsafe extern "C" fn touch(_: *const ThreadState, cells: *mut Cell) -> Outcome {
    // SAFETY: a helper always has one cell.
    let pointer = unsafe { cells.read_unaligned() } as usize as *mut u32;
    // SAFETY: generated code passes the address of four bytes of its input, its frame or an object.
    let number = unsafe { pointer.read_unaligned() }.into();
    LOG.with_borrow_mut(|log| log.push(number));
    // SAFETY: as above.
    unsafe { pointer.write_unaligned(scrambled(number) as u32) };
    Outcome::Return
}
