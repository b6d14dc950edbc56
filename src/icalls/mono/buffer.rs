//! Copying and clearing raw memory.

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::loader::{Storage, Type};
use crate::vm::{Array, Fault, Result, Thread, values};

pub const BINDINGS: &[Class] = bindings! {
    "System.Buffer" {
        "_ByteLength(Array)" => |_: &Thread, array: Array| byte_length(array).map_or(-1, |length| length as i32),
        "InternalBlockCopy(Array, int32, Array, int32, int32)" => block_copy,
        "InternalMemcpy(uint8*, uint8*, int32)" => move_bytes,
    }
    "System.Runtime.RuntimeImports" {
        "Memmove(uint8*, uint8*, uint32)" => move_bytes,
        "Memmove_wbarrier(uint8*, uint8*, uint32, nint)" => move_values,
        "ZeroMemory(void*, uint32)" => zero,
    }
};

/// `None` unless the elements are primitives.
fn byte_length(array: Array) -> Option<usize> {
    let Storage::Primitive(primitive) = array.element_type().storage else { return None };
    Some(array.len() * primitive.size() as usize)
}

/// False means that a range is out of bounds.
fn block_copy(thread: &Thread, source: Array, from: u32, target: Array, to: u32, count: u32) -> Result<bool> {
    let start = |array: Array, offset: u32| {
        let length = byte_length(array);
        let length =
            length.ok_or_else(|| thread.throw(Fault::Argument, "Object must be an array of primitives."))?;
        let fits = u64::from(offset) + u64::from(count) <= length as u64;
        // SAFETY: the bytes that are copied lie in the array, and hold no reference.
        Ok(array
            .range(0, 0)
            .filter(|_| fits)
            .map(|first| unsafe { Pointer::to(first) }.plus(offset as usize)))
    };
    let Some((from, to)) = start(source, from)?.zip(start(target, to)?) else { return Ok(false) };
    // The arguments keep both arrays where they are, so a collection need not wait for a long copy.
    thread.mutator.blocking(|| to.copy_from(from, count as usize));
    Ok(true)
}

fn move_bytes(_: &Thread, to: Option<Pointer>, from: Option<Pointer>, count: u32) {
    if let Some((to, from)) = to.zip(from) {
        to.copy_from(from, count as usize);
    }
}

fn move_values(
    thread: &Thread,
    to: Option<Pointer>,
    from: Option<Pointer>,
    count: u32,
    ty: Type,
) -> Result<()> {
    let Some((to, from)) = to.zip(from) else { return Ok(()) };
    // SAFETY: whoever made the pointers vouches for them.
    unsafe { values::copy(thread, ty, to.as_variable(), from.as_variable(), count as usize) }
}

fn zero(_: &Thread, start: Option<Pointer>, count: u32) {
    if let Some(start) = start {
        start.clear(count as usize);
    }
}
