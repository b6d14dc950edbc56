//! A marshalling descriptor, as the parts of a `MarshalAsAttribute` (ECMA-335 II.23.4).

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::dotnet::arguments::Bool;
use crate::metadata::blob::Reader;
use crate::vm::{ByRef, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "QCall" {
        "MetadataImport_GetMarshalAs" => describe,
    }
};

const FIXED_STRING: u32 = 0x17;
const UNKNOWN: u32 = 0x19;
const DISPATCH: u32 = 0x1a;
const INTERFACE: u32 = 0x1c;
const SAFE_ARRAY: u32 = 0x1d;
const FIXED_ARRAY: u32 = 0x1e;
const ARRAY: u32 = 0x2a;
const CUSTOM: u32 = 0x2c;

/// The library has zeroed each variable. False if the descriptor is empty.
#[allow(clippy::too_many_arguments, reason = "the signature is the library's")]
fn describe(
    thread: &Thread,
    blob: Pointer,
    length: u32,
    native_type: ByRef<u32>,
    variant_type: ByRef<u32>,
    record: ByRef<usize>,
    record_length: ByRef<u32>,
    element_type: ByRef<u32>,
    size_parameter: ByRef<u32>,
    size: ByRef<u32>,
    marshaler: ByRef<usize>,
    marshaler_length: ByRef<u32>,
    cookie: ByRef<usize>,
    cookie_length: ByRef<u32>,
    id_parameter: ByRef<u32>,
) -> Bool {
    let mut blob = Reader(blob.bytes(length as usize));
    let Some(kind) = blob.number() else { return Bool(false) };
    native_type.set(thread, kind);
    let (numbers, texts): (&[_], &[_]) = match kind {
        FIXED_STRING => (&[size], &[]),
        FIXED_ARRAY => (&[size, element_type], &[]),
        ARRAY => (&[element_type, size_parameter, size], &[]),
        UNKNOWN | DISPATCH | INTERFACE => (&[id_parameter], &[]),
        SAFE_ARRAY => (&[variant_type], &[Some((record, record_length))]),
        CUSTOM => (&[], &[None, None, Some((marshaler, marshaler_length)), Some((cookie, cookie_length))]),
        _ => (&[], &[]),
    };
    for variable in numbers {
        variable.set(thread, blob.number().unwrap_or(0));
    }
    for &variables in texts {
        if let (Some(text), Some((start, length))) = (blob.text().flatten(), variables) {
            start.set(thread, text.as_ptr().expose_provenance());
            length.set(thread, text.len() as u32);
        }
    }
    Bool(true)
}
