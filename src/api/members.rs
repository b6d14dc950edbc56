//! Finding members by name, and choosing among overloads.

use super::Error;
use super::access::{is_callable, is_visible};
use super::convert::{Fit, Load, Parameters};
use super::link::Step;
use crate::loader::{Field, Method, Type};

pub fn field(ty: Type, name: &str) -> Step<Field> {
    let field = ty.field(name)?;
    if !is_visible(field.def.owner, field.def.flags.bits()) {
        return Err(Error::NotFound(format!("'{field}' is private to the core library.")).into());
    }
    Ok(field)
}

/// The methods of this name, nearest first, without those that a nearer one overrides or hides.
pub fn methods(ty: Type, name: &str) -> Step<Vec<Method>> {
    let inherited = if ty.is_interface() { ty.interfaces()? } else { &[] };
    let owners = ty.lineage()?.chain(inherited.iter().copied());
    let mut found = Vec::<Method>::new();
    for owner in owners.take(if name.starts_with('.') { 1 } else { usize::MAX }) {
        let nearer = found.len();
        let defs = owner.def().map(|def| def.methods()).transpose()?.unwrap_or_default();
        for def in defs.iter().filter(|def| def.name == name && is_visible(def.owner, def.flags.bits())) {
            let method = def.on(owner)?;
            if !found[..nearer].iter().any(|&other| hides(other, method)) {
                found.push(method);
            }
        }
    }
    Ok(found)
}

fn hides(nearer: Method, method: Method) -> bool {
    let params = |method: Method| Some(&method.signature().ok()?.params);
    let alike = method.def.instantiate(method.owner, nearer.args);
    nearer.args.len() == method.args.len() && alike.is_ok_and(|alike| params(alike) == params(nearer))
}

/// The one method of this name to which `score` gives the most. `wanted` says what was looked for.
pub fn choose(ty: Type, name: &str, wanted: &str, score: impl Fn(Method) -> Option<usize>) -> Step<Method> {
    let all = methods(ty, name)?;
    let best = all.iter().filter_map(|&method| score(method)).max();
    let chosen: Vec<_> =
        all.iter().copied().filter(|&method| best.is_some() && score(method) == best).collect();
    let list =
        |methods: &[Method]| methods.iter().map(|&method| describe(method)).collect::<Vec<_>>().join("; ");
    Err(match chosen[..] {
        [method] => return Ok(method),
        [] if all.is_empty() => Error::NotFound(format!("Method not found: '{ty}.{name}'.")),
        [] => Error::Mismatch(format!("{wanted} fits none of: {}.", list(&all))),
        _ => Error::NotFound(format!("'{ty}.{name}' could be any of: {}.", list(&chosen))),
    }
    .into())
}

/// The overload that suits the Rust types best. With `has_receiver`, `this` is not among `P`.
pub fn choose_typed<P: Parameters, R: Load>(ty: Type, name: &str, has_receiver: bool) -> Step<Method> {
    choose(ty, name, &rust_signature::<P, R>(), |method| score::<P, R>(method, has_receiver))
}

/// Fails unless the Rust types suit the method.
pub fn check<P: Parameters, R: Load>(method: Method, has_receiver: bool) -> Step<()> {
    Ok(score::<P, R>(method, has_receiver).map(drop).ok_or_else(|| misfit::<P, R>(method))?)
}

/// Fails unless the Rust types suit every instantiation of a definition.
pub fn check_definition<P: Parameters, R: Load>(method: Method) -> Step<()> {
    Ok(score_signature::<P, R>(method, false).map(drop).ok_or_else(|| misfit::<P, R>(method))?)
}

fn misfit<P, R>(method: Method) -> Error {
    Error::Mismatch(format!("{} does not fit {}.", rust_signature::<P, R>(), describe(method)))
}

fn score<P: Parameters, R: Load>(method: Method, has_receiver: bool) -> Option<usize> {
    if is_callable(method) { score_signature::<P, R>(method, has_receiver) } else { None }
}

/// How well the Rust types suit the signature. Only an `Object` suits a generic parameter.
fn score_signature<P: Parameters, R: Load>(method: Method, has_receiver: bool) -> Option<usize> {
    let signature = method.signature().ok()?;
    let this = signature.has_this.then_some(method.owner);
    let params: Vec<_> = this.into_iter().chain(signature.params.iter().copied()).collect();
    let params = if has_receiver { this.and(params.get(1..))? } else { &params };
    if params.len() != P::FITS.len() {
        return None;
    }
    let fits = P::FITS.iter().zip(params).map(|(fit, &ty)| fit(ty)).chain([R::fit(signature.ret)]);
    fits.map(|fit| fit.map(|fit: Fit| fit as usize)).sum()
}

fn rust_signature<P, R>() -> String {
    let full = format!("{} -> {}", std::any::type_name::<P>(), std::any::type_name::<R>());
    // Without the paths.
    let words = full.split_inclusive(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | ':'));
    words.map(|word| word.rsplit("::").next().unwrap_or(word)).collect()
}

/// A method with its signature.
pub fn describe(method: Method) -> String {
    let kind = if method.def.is_static() { "static" } else { "instance" };
    method.signature().map_or_else(|_| method.to_string(), |s| format!("{kind} {} {method}{s}", s.ret))
}
