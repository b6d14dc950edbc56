//! `System.String`

use crate::icalls::binding::{Class, bindings};
use crate::vm::{Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.String" {
        "InternalIntern(string)" => |thread: &'t Thread, string: Str<'t>| thread.vm.strings.intern(thread, string),
        "InternalIsInterned(string)" => |thread: &'t Thread, string: Str<'t>| thread.vm.strings.find(thread, string.chars()),
    }
};
