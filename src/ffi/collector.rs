//! The host's say in when the collector works.

use std::mem::MaybeUninit;
use std::time::Duration;

use super::pointers::required;
use super::runtime::rgctx_runtime;
use super::status::{guard, rgctx_status};

/// Collects the whole heap, and waits for finalisers.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_runtime_collect(runtime: Option<&rgctx_runtime>) -> rgctx_status {
    guard(|| Ok(required(runtime)?.0.collect()?))
}

/// Does work of the collector for at most this long, as at the idle end of a frame, and says whether any is left.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_runtime_collect_for(
    runtime: Option<&rgctx_runtime>,
    microseconds: u64,
    has_more: Option<&mut MaybeUninit<bool>>,
) -> rgctx_status {
    guard(|| {
        required(has_more)?.write(required(runtime)?.0.collect_for(Duration::from_micros(microseconds))?);
        Ok(())
    })
}

/// Begins a region in which `bytes` can be allocated with no collection. It does not begin if the heap has no room
/// for that, or if one has begun already.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_runtime_begin_no_collection(
    runtime: Option<&rgctx_runtime>,
    bytes: usize,
    has_begun: Option<&mut MaybeUninit<bool>>,
) -> rgctx_status {
    guard(|| {
        required(has_begun)?.write(required(runtime)?.0.begin_no_collection(bytes)?);
        Ok(())
    })
}

/// Ends that region, and says whether it has had no collection.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_runtime_end_no_collection(
    runtime: Option<&rgctx_runtime>,
    has_held: Option<&mut MaybeUninit<bool>>,
) -> rgctx_status {
    guard(|| {
        required(has_held)?.write(required(runtime)?.0.end_no_collection());
        Ok(())
    })
}
