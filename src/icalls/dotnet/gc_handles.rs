//! `GCHandle`, `DependentHandle` and the weak references that are built on them.
//!
//! The library's word for a handle is its number, above the two bits that the library uses itself. A dependent handle
//! is a strong one, to an array of one ephemeron.

use super::arguments::OnStack;
use crate::abi::WORD;
use crate::abi::handles::TAG_BITS;
use crate::gc::{Handle, HandleKind};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::loader::{Field, dotnet};
use crate::vm::{ByRef, Fault, Object, Result, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Runtime.InteropServices.GCHandle" {
        "_InternalAlloc(object, GCHandleType)" => allocate,
        "_InternalFree(nint)" => free,
        // The glue throws for a handle that is null.
        "CheckUninitialized(nint)" => |_: &Thread, _: Pointer| (),
        "InternalGet(nint)" => target,
        "InternalSet(nint, object)" => set,
        "InternalCompareExchange(nint, object, object)" => compare_exchange,
    }
    "System.Runtime.DependentHandle" {
        "InternalAlloc(object, object)" => allocate_dependent,
        "InternalFree(nint)" => free,
        "InternalGetTarget(nint)" => |thread: &'t Thread, word: usize| Result::Ok(ephemeron(thread, word)?.key.get()),
        "InternalGetDependent(nint)" => |thread: &'t Thread, word: usize| Result::Ok(ephemeron(thread, word)?.get().1),
        "InternalGetTargetAndDependent(nint, object&)" => target_and_dependent,
        "InternalSetDependent(nint, object)" => |thread: &'t Thread, word: usize, value: Option<Object<'t>>| {
            ephemeron(thread, word).map(|pair| pair.value.set(thread, value))
        },
        "InternalSetTargetToNull(nint)" => |thread: &Thread, word: usize| {
            ephemeron(thread, word).map(|pair| pair.set(thread, None, None))
        },
    }
    "System.WeakReference`1" {
        "Finalize()" => finalize_weak_reference,
    }
    "QCall" {
        "GCHandle_InternalAllocWithGCTransition" => |thread: &Thread, target: OnStack, kind: i32| allocate(thread, target.get(), kind),
        "GCHandle_InternalFreeWithGCTransition" => |thread: &Thread, word: usize| _ = free(thread, word),
        "DependentHandle_InternalAllocWithGCTransition" => |thread: &'t Thread, key: OnStack<'t>, value: OnStack<'t>| {
            allocate_dependent(thread, key.get(), value.get())
        },
        "DependentHandle_InternalFreeWithGCTransition" => |thread: &Thread, word: usize| _ = free(thread, word),
    }
};

fn handle(word: usize) -> Option<Handle> {
    Handle::from_number(u32::try_from(word >> TAG_BITS).ok()?)
}

/// A handle, as the library has it.
pub fn new(thread: &Thread, kind: HandleKind, target: Option<Object>) -> usize {
    (thread.vm.heap.new_handle(kind, target.map(|object| object.0)).number() as usize) << TAG_BITS
}

fn allocate(thread: &Thread, target: Option<Object>, handle_type: i32) -> usize {
    let kind = match handle_type {
        0 => HandleKind::Weak,
        1 => HandleKind::WeakTrackingResurrection,
        3 => HandleKind::Pinned,
        _ => HandleKind::Strong,
    };
    new(thread, kind, target)
}

pub fn free(thread: &Thread, word: usize) -> bool {
    if let Some(handle) = handle(word) {
        thread.vm.heap.free_handle(handle);
    }
    true
}

pub fn target(thread: &Thread, word: usize) -> Option<Object<'_>> {
    Object::of_handle(thread, handle(word)?)
}

fn set(thread: &Thread, word: usize, target: Option<Object>) {
    if let Some(handle) = handle(word) {
        thread.vm.heap.set_handle_target(handle, target.map(|object| object.0));
    }
}

fn compare_exchange<'t>(
    thread: &'t Thread,
    word: usize,
    new: Option<Object>,
    expected: Option<Object>,
) -> Option<Object<'t>> {
    let [new, expected] = [new, expected].map(|object| object.map(|object| object.0));
    thread.mutator.exchange_handle_target(handle(word)?, expected, new).map(Object)
}

struct Ephemeron<'t> {
    key: ByRef<'t, Option<Object<'t>>>,
    value: ByRef<'t, Option<Object<'t>>>,
}

impl<'t> Ephemeron<'t> {
    /// Without a key there is no value.
    fn get(&self) -> (Option<Object<'t>>, Option<Object<'t>>) {
        let key = self.key.get();
        (key, key.and(self.value.get()))
    }

    fn set(&self, thread: &Thread, key: Option<Object<'t>>, value: Option<Object<'t>>) {
        self.key.set(thread, key);
        self.value.set(thread, value);
    }
}

fn ephemeron(thread: &Thread, word: usize) -> Result<Ephemeron<'_>> {
    let is_of_pairs = |object: &Object| object.vtable().references == [0, WORD as u32];
    let first = target(thread, word).filter(is_of_pairs).and_then(|object| object.as_array()?.range(0, 1));
    let first = first.ok_or_else(|| thread.fault(Fault::InvalidOperation))?.address();
    // SAFETY: the element is two references.
    Ok(unsafe { Ephemeron { key: ByRef::new(first), value: ByRef::new(first + WORD) } })
}

fn allocate_dependent<'t>(
    thread: &'t Thread,
    key: Option<Object<'t>>,
    value: Option<Object<'t>>,
) -> Result<usize> {
    // Every array of this type holds ephemerons, so it is one that no program can name.
    let object = thread.known(dotnet::Signature)?;
    let array = thread
        .new_vector(thread.load(dotnet::KeyValuePair.instantiate(thread.vm.loader, &[object, object]))?, 1)?;
    thread.vm.heap.treat_as_ephemerons(array.vtable());
    let word = new(thread, HandleKind::Strong, Some(*array));
    ephemeron(thread, word)?.set(thread, key, value);
    Ok(word)
}

fn target_and_dependent<'t>(
    thread: &'t Thread,
    word: usize,
    dependent: ByRef<'t, Option<Object<'t>>>,
) -> Result<Option<Object<'t>>> {
    let (key, value) = ephemeron(thread, word)?.get();
    dependent.set(thread, value);
    Ok(key)
}

fn finalize_weak_reference(thread: &Thread, this: Object) -> Result<()> {
    const TRACKS_RESURRECTION: u64 = 1;
    let field = Field { owner: this.ty(), def: thread.known(dotnet::WeakReference::_taggedHandle)?.def };
    if let Some(variable) = thread.load(this.variable(field))?
        && let Some(word) = variable.bits()
    {
        variable.set_bits(word & TRACKS_RESURRECTION);
        free(thread, word as usize);
    }
    Ok(())
}
