//! Custom attributes.

use super::{Info, Result, methods, types};
use crate::icalls::{Class, bindings};
use crate::loader::{Scope, Type};
use crate::vm::{Object, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.MonoCustomAttrs" {
        "IsDefinedInternal(ICustomAttributeProvider, Type)" => is_defined,
    }
};

fn is_defined(thread: &Thread, provider: Object, Info(class): Info<Type>) -> Result<bool> {
    let (home, token) = if provider.ty().is("System", "RuntimeType") {
        let ty = thread.type_of(provider)?;
        (types::home(ty), types::token(ty))
    } else {
        let def = methods::method_of(thread, provider)?.def;
        (Some(def.owner), def.token)
    };
    let Some(assembly) = home.map(|def| def.assembly) else { return Ok(false) };
    let tables = assembly.image.tables();
    for row in tables.custom_attributes(token)? {
        let constructor = assembly.method(tables.custom_attribute(row)?.constructor);
        if constructor.is_ok_and(|found| found.owner.is_subtype_of(class).unwrap_or(false)) {
            return Ok(true);
        }
    }
    Ok(false)
}
