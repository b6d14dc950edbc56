//! The buffer of a `FileStream`.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::icalls::common::io::descriptors::{Descriptors, Kind};
use crate::icalls::common::io::unclosed::Pending;
use crate::loader::{KnownField, known, mono};
use crate::vm::{Array, ByRef, Object, Storable, Str, Thread};

/// The unwritten bytes of an object, if it is a stream that has some. It then counts them as written.
pub fn take_buffer(thread: &Thread, stream: Object) -> Option<Pending> {
    use mono::FileStream;
    if !stream.ty().lineage().ok()?.any(|class| FileStream.is(class)) {
        return None;
    }
    let is_dirty = stream.field::<u8>(FileStream::buf_dirty).ok()?;
    // A stream whose last write failed stays dirty when it is closed, and its number may have been used again.
    if is_dirty.get() == 0 || field::<u32>(stream, FileStream::access)? == 0 {
        return None;
    }
    let handle = field::<Option<Object>>(stream, FileStream::safeHandle)??;
    let open = thread.vm.state::<Descriptors>().get(field(handle, known::SafeHandle::handle)?).ok()?;
    let length = field::<u32>(stream, FileStream::buf_length)? as usize;
    let buffer = field::<Option<Array>>(stream, FileStream::buf)??;
    let mut bytes = buffer.with_bytes(|bytes| bytes.get(..length).map(<[u8]>::to_vec))??;
    let position = field(stream, FileStream::buf_start)?;
    let name = field::<Option<Str>>(stream, FileStream::name)??.to_string();
    if open.kind == Kind::Disk {
        // A thread may be about to write the same bytes to the same place, which does no harm.
        is_dirty.set(thread, 0);
    } else {
        // Here it would. So the stream stays as it is, and the descriptor passes over them when they come.
        let is_in_a_call = Arc::strong_count(&open) > 2;
        // A thread may have been stopped after its write, and before the stream has moved on.
        let (total, source) = *open.sent.lock();
        let sent = total
            .checked_sub(position)
            .filter(|&sent| sent <= length as u64 && source == buffer.identity_hash() as u32);
        let sent = sent.unwrap_or(0) as usize;
        if is_in_a_call || sent == length {
            return None;
        }
        bytes.drain(..open.written_ahead.fetch_max(length, Relaxed).clamp(sent, length));
    }
    Some(Pending { name, open, position, bytes })
}

/// A field's value. Nothing can be thrown here.
fn field<'t, T: Storable<'t>>(object: Object<'t>, field: KnownField) -> Option<T> {
    object.field(field).ok().map(ByRef::get)
}
