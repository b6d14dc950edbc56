//! The names of a `RuntimeType`.

use super::objects::Info;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::reflection::error::Result;
use crate::icalls::common::reflection::type_names::{Form, simple_name, spell};
use crate::icalls::common::reflection::types::home;
use crate::loader::{Type, TypeKind};
use crate::vm::Thread;

pub const BINDINGS: &[Class] = bindings! {
    "System.RuntimeType" {
        "get_Name()" => |_: &Thread, Info(ty): Info<Type>| Info(simple_name(ty)),
        "get_Namespace()" => namespace,
        "getFullName(bool, bool)" => full_name,
    }
};

fn namespace(_: &Thread, Info(ty): Info<Type>) -> Info<Option<&'static str>> {
    let outermost = home(ty).and_then(|def| def.nesting().last());
    Info(outermost.map(|def| def.namespace).filter(|namespace| !namespace.is_empty()))
}

fn full_name(
    _: &Thread,
    Info(ty): Info<Type>,
    is_full: bool,
    is_qualified: bool,
) -> Result<Info<Option<String>>> {
    Ok(Info(match (is_full, is_qualified) {
        (false, _) => Some(spell(ty, Form::Plain)?),
        _ if matches!(ty.kind, TypeKind::Param(_)) => None,
        (true, false) => Some(spell(ty, Form::Full)?),
        (true, true) => Some(spell(ty, Form::Qualified)?),
    }))
}
