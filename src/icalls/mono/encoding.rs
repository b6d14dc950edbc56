//! The encoding of text outside the runtime, which is UTF-8 whatever the locale.

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::{allocate_text, free};
use crate::vm::{ByRef, Result, Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "Mono.SafeStringMarshal" {
        "StringToUtf8(string)" => to_utf8,
        "StringToUtf8_icall(string&)" => |thread: &Thread, text: ByRef<Option<Str>>| to_utf8(thread, text.get()),
        "GFree(nint)" => free,
    }
    "System.Text.EncodingHelper" {
        "InternalCodePage(int32&)" => code_page,
    }
};

fn to_utf8(thread: &Thread, text: Option<Str>) -> Result<usize> {
    text.map_or(Ok(0), |text| allocate_text(thread, text.to_string().as_bytes()))
}

/// Answers with the library's number for an encoding, and so with no name.
fn code_page<'t>(thread: &'t Thread, number: ByRef<'t, i32>) -> Option<Str<'t>> {
    const UTF8: i32 = 3;
    const WITHOUT_BYTE_ORDER_MARK: i32 = 0x1000_0000;
    number.set(thread, UTF8 | WITHOUT_BYTE_ORDER_MARK);
    None
}
