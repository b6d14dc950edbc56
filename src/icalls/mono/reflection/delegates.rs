//! `System.Delegate`

use super::members::method_of;
use super::objects::Info;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::reflection::delegates::create;
use crate::loader::Type;
use crate::vm::{Object, Thread, delegates};

pub const BINDINGS: &[Class] = bindings! {
    "System.Delegate" {
        "AllocDelegateLike_internal(Delegate)" => delegates::new_multicast,
        "CreateDelegate_internal(Type, object, MethodInfo, bool)" =>
            |thread: &'t Thread, Info(ty): Info<Type>, target: Option<Object<'t>>, info: Object<'t>, throws: bool| {
                create(thread, ty, target, method_of(info)?, throws)
            },
    }
};
