//! Who has called an internal call. A method that was inlined still counts as a frame.

use crate::loader::Assembly;
use crate::metadata::flags::ImplFlags;
use crate::vm::{Thread, TraceFrame, trace};

pub fn calling_assemblies(thread: &Thread) -> impl Iterator<Item = &'static Assembly> {
    calling_frames(thread).map(|frame| frame.method.def.owner.assembly)
}

/// The calls in progress, starting with the caller of the internal call.
pub fn calling_frames(thread: &Thread) -> impl Iterator<Item = TraceFrame> {
    trace::of_thread(thread)
        .skip_while(|frame| frame.method.def.impl_flags.contains(ImplFlags::INTERNAL_CALL))
}
