//! Cultures and encodings. Whatever the locale, the culture is the invariant one and the encoding is UTF-8.

use super::{Class, bindings};
use crate::vm::{ByRef, Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Globalization.CultureInfo" {
        "get_current_locale_name()" => |_: &Thread| None::<Str>,
    }
    "System.Text.EncodingHelper" {
        "InternalCodePage(int32&)" => code_page,
    }
};

/// Gives the default encoding as a place in the library's own list, so that no name is needed.
fn code_page(thread: &Thread, page: ByRef<i32>) -> Option<Str> {
    const UTF8: i32 = 3;
    const WITHOUT_BYTE_ORDER_MARK: i32 = 0x1000_0000;
    page.set(thread, UTF8 | WITHOUT_BYTE_ORDER_MARK);
    None
}
