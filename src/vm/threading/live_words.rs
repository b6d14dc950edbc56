//! Tells the collector which words of a thread's stack may still be used.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use crate::abi::ThreadState;
use crate::arch::{StackScan, StackWord};
use crate::vm::Thread;

/// The frames above this many are read whole, which is far quicker.
const MOST_FRAMES: usize = 4096;

/// # Safety
/// The state and the part of the stack are those of a thread that is stopped.
pub(in crate::vm) unsafe fn read(state: &ThreadState, stack: Range<usize>, show: &mut dyn FnMut(StackWord)) {
    // SAFETY: the caller's promise. The frames below are the thread's own.
    let mut scan = unsafe { StackScan::new(stack, show) };
    // SAFETY: a thread with a stack is attached, and changes nothing that is read here while it is stopped.
    let thread = unsafe { Thread::of(state) };
    let mut frames_left = MOST_FRAMES;
    for (depth, activation) in thread.activations().enumerate() {
        for (index, frame) in thread.frames_of(activation).enumerate() {
            let safepoint = frame.code.safepoint_at(frame.native.pc);
            if index == 0 {
                let is_empty = depth == 0 && thread.holds_nothing.get();
                scan.enter(activation.exit_frame, safepoint, is_empty.then(|| thread.empty_from.get()));
            }
            frames_left = frames_left.saturating_sub(1);
            scan.frame(frame.native, frame.code.frame_map.as_ref().filter(|_| frames_left != 0), safepoint);
            if frames_left == 0 {
                return scan.finish();
            }
        }
    }
    scan.finish();
}

/// Runs `work`, during which a collection passes over the Rust frames below the managed ones. They have gaps, in
/// which earlier calls have left references. That ends when `work` gets a new object, calls managed code, or is called back.
///
/// # Safety
/// The caller is a helper, and neither it nor `work` uses an object after a safepoint, but for those that it got as
/// arguments in its cells or that are new.
#[inline]
pub unsafe fn holding_nothing<R>(thread: &Thread, work: impl FnOnce() -> R) -> R {
    // SAFETY: the caller's promise.
    unsafe { holding_nothing_above(thread, 0, work) }
}

/// The same, for the frames above an address in the stack.
///
/// # Safety
/// As there, but the frames of `work` below that address may use any object.
#[inline]
pub unsafe fn holding_nothing_above<R>(thread: &Thread, address: usize, work: impl FnOnce() -> R) -> R {
    thread.empty_from.set(address);
    thread.holds_nothing.set(thread.state.boundary.load(Relaxed) != 0);
    let result = work();
    thread.holds_nothing.set(false);
    result
}
