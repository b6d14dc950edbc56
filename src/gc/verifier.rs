//! Checks the heap after a collection, under stress. A fault is a panic, which ends the runtime.

use super::handles::LockedHandles;
use super::object::Allocated;
use super::roots::Roots;
use super::space::Space;
use crate::abi::VTable;

/// Every object is old by now. Each must lie apart from the others, on lines that are in use, and refer only to such.
pub fn verify(space: &Space, roots: &Roots, handles: &LockedHandles<'_>) {
    let check = |target: Allocated, holder: &dyn std::fmt::Debug| {
        let is_old = space.chunk_containing(target.address()).is_some() && target.is_marked(space.old);
        assert!(is_old, "{holder:x?} refers to {target:x?}, which is no object");
    };
    for chunk in space.chunks() {
        let (marks, mut end) = (chunk.header().marks(space.old), 0);
        for object in chunk.header().objects(space.old, chunk.touched()) {
            // SAFETY: it is in the chunk.
            let header = unsafe { (object.address() as *const usize).read() };
            assert!(header != 0 && header.is_multiple_of(align_of::<VTable>()), "{object:x?} has no vtable");
            let span = object.span_with_hash();
            assert!(end <= span.start && span.end <= chunk.area().end, "{object:x?} overlaps another");
            let is_kept = chunk.is_solitary() || marks.lines(span.clone(), false).next().is_none();
            assert!(is_kept, "{object:x?} is on a free line");
            end = span.end;
            object.visit_slots(span, |slot| {
                if let Some(target) = slot.get() {
                    check(target, &(object, slot));
                }
            });
        }
    }
    for slot in roots.all() {
        if let Some(target) = slot.get() {
            check(target, &slot);
        }
    }
    handles.visit(true, |kind, target| check(target, &kind));
}
