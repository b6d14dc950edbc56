//! A marshalling descriptor, as the parts of a `MarshalAsAttribute` (ECMA-335 II.23.4).

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::reflection::caches::record;
use crate::icalls::common::reflection::error::Result;
use crate::icalls::dotnet::arguments::Bool;
use crate::metadata::blob::Reader;
use crate::vm::{ByRef, Thread};

pub const BINDINGS: &[Class] = bindings! {
    // The first releases of .NET 10 have this call in place of the other.
    "System.Reflection.MetadataImport" {
        "GetMarshalAs(nint, int32, int32&, int32&, uint8*&, int32&, int32&, int32&, uint8*&, uint8*&, int32&)" =>
            describe_without_lengths,
    }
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

/// What a descriptor says. All else is zero or null.
#[derive(Default)]
struct Parts {
    /// The native type, the variant type, the element type, the size's parameter, the size, and the interface's
    /// parameter.
    numbers: [u32; 6],
    /// The type of a record, the marshaler and its cookie. A NUL follows each.
    texts: [Option<String>; 3],
}

/// The one record for the descriptor, unless that is empty.
fn parts(thread: &Thread, blob: Pointer, length: u32) -> Result<Option<&'static Parts>> {
    let mut reader = Reader(blob.bytes(length as usize));
    let Some(kind) = reader.number() else { return Ok(None) };
    let read = || {
        let mut parts = Parts::default();
        let Parts { numbers: [native, variant, element, size_parameter, size, id_parameter], texts } =
            &mut parts;
        let [class, marshaler, cookie] = texts;
        *native = kind;
        let (numbers, texts) = match kind {
            FIXED_STRING => (vec![size], vec![]),
            FIXED_ARRAY => (vec![size, element], vec![]),
            ARRAY => (vec![element, size_parameter, size], vec![]),
            UNKNOWN | DISPATCH | INTERFACE => (vec![id_parameter], vec![]),
            SAFE_ARRAY => (vec![variant], vec![class]),
            CUSTOM => {
                let (_guid, _native_name) = (reader.text(), reader.text());
                (vec![], vec![marshaler, cookie])
            }
            _ => (vec![], vec![]),
        };
        for number in numbers {
            *number = reader.number().unwrap_or(0);
        }
        for text in texts {
            *text = reader.text().flatten().map(|text| format!("{text}\0"));
        }
        Ok(parts)
    };
    record(thread, blob.address(), read).map(Some)
}

impl Parts {
    fn give(&self, thread: &Thread, numbers: [ByRef<u32>; 6], texts: [ByRef<usize>; 3]) {
        for (variable, number) in numbers.into_iter().zip(self.numbers) {
            variable.set(thread, number);
        }
        for (variable, text) in texts.into_iter().zip(&self.texts) {
            variable.set(thread, text.as_ref().map_or(0, |text| text.as_ptr().expose_provenance()));
        }
    }
}

#[allow(clippy::too_many_arguments, reason = "the signature is the library's")]
fn describe(
    thread: &Thread,
    blob: Pointer,
    length: u32,
    native: ByRef<u32>,
    variant: ByRef<u32>,
    class: ByRef<usize>,
    class_length: ByRef<u32>,
    element: ByRef<u32>,
    size_parameter: ByRef<u32>,
    size: ByRef<u32>,
    marshaler: ByRef<usize>,
    marshaler_length: ByRef<u32>,
    cookie: ByRef<usize>,
    cookie_length: ByRef<u32>,
    id_parameter: ByRef<u32>,
) -> Result<Bool> {
    let Some(parts) = parts(thread, blob, length)? else { return Ok(Bool(false)) };
    parts.give(
        thread,
        [native, variant, element, size_parameter, size, id_parameter],
        [class, marshaler, cookie],
    );
    for (variable, text) in [class_length, marshaler_length, cookie_length].into_iter().zip(&parts.texts) {
        variable.set(thread, text.as_ref().map_or(0, |text| text.len() as u32 - 1));
    }
    Ok(Bool(true))
}

#[allow(clippy::too_many_arguments, reason = "the signature is the library's")]
fn describe_without_lengths(
    thread: &Thread,
    blob: Pointer,
    length: u32,
    native: ByRef<u32>,
    variant: ByRef<u32>,
    class: ByRef<usize>,
    element: ByRef<u32>,
    size_parameter: ByRef<u32>,
    size: ByRef<u32>,
    marshaler: ByRef<usize>,
    cookie: ByRef<usize>,
    id_parameter: ByRef<u32>,
) -> Result<bool> {
    let Some(parts) = parts(thread, blob, length)? else { return Ok(false) };
    parts.give(
        thread,
        [native, variant, element, size_parameter, size, id_parameter],
        [class, marshaler, cookie],
    );
    Ok(true)
}
