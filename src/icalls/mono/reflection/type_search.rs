//! `Type.GetType` and `Assembly.GetType`.

use super::objects::Info;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::reflection::callers::calling_assemblies;
use crate::icalls::common::reflection::error::{Error, Result};
use crate::icalls::common::reflection::type_parser;
use crate::loader::{Assembly, Type};
use crate::vm::{ByRef, Object, Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.RuntimeTypeHandle" {
        "internal_from_name(string, StackCrawlMark&, Assembly, bool, bool, bool)" => from_name,
    }
    "System.Reflection.Assembly" {
        "InternalGetType(Module, string, bool, bool)" => in_assembly,
    }
};

/// What a handler of an event has thrown is never turned into null.
fn unless_failed(found: Result<Type>, throws: bool) -> Result<Info<Option<Type>>> {
    match found {
        Err(Error::Load(_) | Error::Raised(..)) if !throws => Ok(Info(None)),
        found => found.map(|ty| Info(Some(ty))),
    }
}

fn from_name(
    thread: &Thread,
    text: Str,
    _mark: ByRef<()>,
    caller: Option<Info<&'static Assembly>>,
    throws: bool,
    ignores_case: bool,
) -> Result<Info<Option<Type>>> {
    let home = caller
        .map(|Info(caller)| caller)
        .or_else(|| calling_assemblies(thread).find(|caller| !caller.is_core));
    let home = home.unwrap_or(thread.vm.loader.core());
    unless_failed(type_parser::find(thread, home, &text.to_string(), ignores_case), throws)
}

fn in_assembly(
    thread: &Thread,
    Info(home): Info<&'static Assembly>,
    _module: Option<Object>,
    text: Str,
    throws: bool,
    ignores_case: bool,
) -> Result<Info<Option<Type>>> {
    unless_failed(type_parser::find_within(thread, home, &text.to_string(), ignores_case), throws)
}
