//! Binding a new delegate to a method that the program has chosen at run time.

use bitflags::bitflags;

use super::objects::narrow_text;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::reflection::delegates::{fits, method_for};
use crate::icalls::common::reflection::error::Result;
use crate::icalls::common::reflection::types::same_ignoring_case;
use crate::icalls::dotnet::arguments::{Bool, OnStack, QCall, QCallType, TypeHandle};
use crate::loader::{DelegateKind, Method};
use crate::vm::{Object, Thread, delegates};

pub const BINDINGS: &[Class] = bindings! {
    "QCall" {
        "Delegate_BindToMethodInfo" =>
            |thread: &Thread, delegate: OnStack, target: OnStack, method: Method, _: Option<QCallType>, rules: u32| {
                bind(thread, delegate.object(thread)?, target.get(), method, Rules::from_bits_retain(rules)).map(Bool)
            },
        "Delegate_BindToMethodName" => bind_by_name,
    }
};

bitflags! {
    /// The library's `DelegateBindingFlags`.
    #[derive(Clone, Copy)]
    struct Rules: u32 {
        const ONLY_STATIC = 0x1;
        const ONLY_INSTANCE = 0x2;
        const ONLY_OPEN = 0x4;
        const ONLY_CLOSED = 0x8;
        const NO_NULL_TARGET = 0x10;
        const IGNORE_CASE = 0x20;
        /// The method may take more general types than the delegate, and give a more special one.
        const RELAXED = 0x40;
    }
}

/// False if the method does not fit.
fn bind(
    thread: &Thread,
    delegate: Object,
    target: Option<Object>,
    method: Method,
    rules: Rules,
) -> Result<bool> {
    let ty = delegate.ty();
    if !method.is_closed() || !fits(ty, target, method)? {
        return Ok(false);
    }
    let is_open =
        matches!(DelegateKind::of(ty, method)?, Some(DelegateKind::Open | DelegateKind::OpenVirtual));
    let mut broken = if method.def.is_static() { Rules::ONLY_INSTANCE } else { Rules::ONLY_STATIC };
    broken |= if is_open { Rules::ONLY_CLOSED } else { Rules::ONLY_OPEN };
    broken.set(Rules::NO_NULL_TARGET, !is_open && target.is_none());
    let (given, own) = (ty.delegate_invoke()?.signature()?, method.signature()?);
    let is_exact =
        given.ret == own.ret && given.params.iter().rev().zip(own.params.iter().rev()).all(|(a, b)| a == b);
    if rules.intersects(broken) || !is_exact && !rules.contains(Rules::RELAXED) {
        return Ok(false);
    }
    delegates::bind(thread, delegate, target, method_for(thread, target, method)?)?;
    Ok(true)
}

fn bind_by_name(
    thread: &Thread,
    delegate: OnStack,
    target: OnStack,
    QCall(TypeHandle(class)): QCallType,
    name: Pointer,
    rules: u32,
) -> Result<Bool> {
    let (name, rules) = (narrow_text(name), Rules::from_bits_retain(rules));
    let is_named =
        |own: &str| own == name || rules.contains(Rules::IGNORE_CASE) && same_ignoring_case(own, &name);
    for owner in class.lineage()? {
        let methods = owner.def().map(|def| def.methods()).transpose()?.unwrap_or_default();
        for def in methods.iter().filter(|def| is_named(def.name)) {
            if bind(thread, delegate.object(thread)?, target.get(), def.on(owner)?, rules)? {
                return Ok(Bool(true));
            }
        }
    }
    Ok(Bool(false))
}
