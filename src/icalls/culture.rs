//! Cultures. Whatever the locale, the current one is the invariant culture.
//!
//! The data of the named cultures is not in Mono's library, so the calls that would fetch it have no bindings.

use super::{Class, bindings};
use crate::vm::{Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Globalization.CultureInfo" {
        "get_current_locale_name()" => |_: &Thread| None::<Str>,
    }
};
