//! `System.Object`

use super::{Class, bindings};
use crate::vm::{Object, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Object" {
        "MemberwiseClone()" => Thread::clone_object,
        "InternalGetHashCode(object)" => |_: &Thread, object: Option<Object>| object.map_or(0, Object::identity_hash),
    }
};
