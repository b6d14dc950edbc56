//! Methods as typed function values.

use super::code::is_assignable;
use super::{invalid, require};
use crate::api::access::is_callable;
use crate::api::convert::can_be_object;
use crate::api::link::Step;
use crate::api::types::delegate_invoke;
use crate::api::{self, Object, Result, members};
use crate::loader::{Method, Storage, Type};

impl api::Method {
    /// The `System.Func` or `System.Action` with the method's parameters and result. `this` is not among them.
    pub fn delegate_type(&self) -> Result<api::Type> {
        self.0.enter(|call, method| {
            let signature = method.signature()?;
            let result = (signature.ret.storage != Storage::Void).then_some(signature.ret);
            let arguments: Vec<_> = signature.params.iter().copied().chain(result).collect();
            require!(arguments.iter().all(|&ty| can_be_object(ty)), "No generic delegate fits '{method}'.");
            let name = match (result, arguments.len()) {
                (Some(_), arity) => format!("Func`{arity}"),
                (None, 0) => "Action".into(),
                (None, arity) => format!("Action`{arity}"),
            };
            let generic = call.loader().core().require_type("System", &name)?;
            Ok(api::Type(call.link(generic.instantiate(&arguments)?)))
        })
    }

    /// A delegate of type `ty` that calls the method. An instance method needs a `target`, which decides what a
    /// virtual one runs.
    pub fn to_delegate(&self, ty: &api::Type, target: Option<&Object>) -> Result<Object> {
        self.0.enter(|call, mut method| {
            let ty = call.follow(&ty.0)?;
            delegate_invoke(ty)?;
            require!(is_callable(method), "'{method}' needs type arguments.");
            if let Some(why) = misfit(ty, method)? {
                return Err(invalid(format!("{why}.")));
            }
            let target = target.map(|target| call.object(target)).transpose()?;
            match target {
                Some(target) => {
                    require!(!method.def.is_static(), "'{method}' is static, and takes no target.");
                    require!(target.is_instance_of(method.owner)?, "A '{}' has no '{method}'.", target.ty());
                    method = call.thread.resolve_virtual(target.ty(), method)?;
                }
                None => {
                    require!(method.def.is_static(), "'{method}' needs a target.");
                }
            }
            call.root(crate::vm::delegates::new(call.thread, ty, target, method)?)
        })
    }
}

/// Why a delegate of this type cannot call the method, if it cannot.
pub fn misfit(ty: Type, method: Method) -> Step<Option<String>> {
    if !ty.is_delegate() {
        return Ok(Some(format!("'{ty}' is no delegate type")));
    }
    let (wanted, own) = (ty.delegate_invoke()?.signature()?, method.signature()?);
    let mut fits = wanted.params.len() == own.params.len()
        && wanted.convention == own.convention
        && !method.def.name.starts_with('.')
        && method.owner.nullable_value().is_none()
        && is_assignable(own.ret, wanted.ret)?;
    for (&given, &taken) in wanted.params.iter().zip(&own.params) {
        fits &= is_assignable(given, taken)?;
    }
    Ok(if fits { None } else { Some(format!("'{ty}' cannot call {}", members::describe(method))) })
}
