//! `System.Delegate`

use crate::icalls::{Class, bindings};
use crate::vm::Thread;

pub const BINDINGS: &[Class] = bindings! {
    "System.Delegate" {
        "AllocDelegateLike_internal(Delegate)" => Thread::new_multicast_delegate,
    }
};
