//! The host's say in when the collector works.

use std::time::Duration;

use super::{Result, Runtime};
use crate::gc::RegionEnd;

impl Runtime {
    /// Collects the whole heap, and waits for the finalisers of what was found dead, and until what that
    /// [owned](super::Object::set_data) has been let go.
    pub fn collect(&self) -> Result<()> {
        self.enter(|call| {
            call.thread.collect(true);
            Ok(call.thread.vm.finalizer.wait(call.thread)?)
        })
    }

    /// Does work of the collector that would otherwise come later, for at most `limit`, and says whether any is left.
    /// This is for the idle end of a frame. It returns at once if nothing is worth doing.
    ///
    /// A step that cannot be cut short is taken only if the last of its kind would have fitted, so the limit can be
    /// overrun when the program's behaviour changes.
    pub fn collect_for(&self, limit: Duration) -> Result<bool> {
        self.enter(|call| Ok(call.thread.collect_with(|mutator| mutator.collect_for(limit))))
    }

    /// Begins a region in which `bytes` can be allocated with no collection and no pause, as `GC.TryStartNoGCRegion`
    /// does. The result is `false` if the heap has no room for that, or if a region has begun already.
    pub fn begin_no_collection(&self, bytes: usize) -> Result<bool> {
        self.enter(|call| {
            Ok(call.thread.collect_with(|mutator| mutator.begin_region(bytes, false)) == Some(true))
        })
    }

    /// Ends that region, and says whether it has held. It has not if the program allocated more than was asked for, or
    /// asked for a collection.
    pub fn end_no_collection(&self) -> bool {
        self.vm().heap.end_region() == Some(RegionEnd::Intact)
    }
}
