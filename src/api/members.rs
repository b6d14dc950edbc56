//! Finding members by name, and choosing among overloads.

use super::Error;
use super::access::{is_callable, is_visible};
use super::convert::{Check, Fit, Load, Parameters, target_of};
use super::link::{Failure, Step};
use crate::loader::{Convention, Field, Method, Type};

pub fn field(ty: Type, name: &str) -> Step<Field> {
    let field = ty.field(name)?;
    if !is_visible(field.def.owner, field.def.flags.bits()) {
        return Err(Error::NotFound(format!("'{field}' is private to the core library.")).into());
    }
    Ok(field)
}

/// The methods of this name, nearest first, without those that a nearer one overrides or hides.
pub fn methods(ty: Type, name: &str) -> Step<Vec<Method>> {
    methods_where(ty, |own| own == name)
}

/// The same, for each name that is wanted. Constructors are not inherited.
pub fn methods_where(ty: Type, is_wanted: impl Fn(&str) -> bool) -> Step<Vec<Method>> {
    let inherited = if ty.is_interface() { ty.interfaces()? } else { &[] };
    let owners = ty.lineage()?.chain(inherited.iter().copied());
    let mut found = Vec::<Method>::new();
    for owner in owners {
        let nearer = found.len();
        let defs = owner.def().map(|def| def.all_methods()).transpose()?.unwrap_or_default();
        let named =
            defs.into_iter().filter(|def| is_wanted(def.name) && (owner == ty || !def.name.starts_with('.')));
        for def in named.filter(|def| is_visible(def.owner, def.flags.bits())) {
            let method = def.on(owner)?;
            if !found[..nearer].iter().any(|&other| hides(other, method)) {
                found.push(method);
            }
        }
    }
    Ok(found)
}

fn hides(nearer: Method, method: Method) -> bool {
    if nearer.def.name != method.def.name {
        return false;
    }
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
    Wanted::of::<P, R>(has_receiver).choose(ty, name)
}

/// Fails unless the Rust types suit the method.
pub fn check<P: Parameters, R: Load>(method: Method, has_receiver: bool) -> Step<()> {
    let wanted = Wanted::of::<P, R>(has_receiver);
    if is_callable(method) && wanted.score(method).is_some() { Ok(()) } else { Err(wanted.misfit(method)) }
}

/// Fails unless the Rust types suit every instantiation of a method, which may be a definition.
pub fn check_definition<P: Parameters, R: Load>(method: Method) -> Step<()> {
    let wanted = Wanted::of::<P, R>(false);
    if wanted.score(method).is_some() { Ok(()) } else { Err(wanted.misfit(method)) }
}

/// A signature in Rust's types.
struct Wanted {
    parameters: &'static [Check],
    result: Check,
    has_receiver: bool,
    describe: fn() -> String,
}

impl Wanted {
    fn of<P: Parameters, R: Load>(has_receiver: bool) -> Self {
        let result = Check { fit: R::fit, objection: R::objection, is_value: true };
        Self { parameters: P::CHECKS, result, has_receiver, describe: rust_signature::<P, R> }
    }

    fn choose(&self, ty: Type, name: &str) -> Step<Method> {
        let score = |method| if is_callable(method) { self.score(method) } else { None };
        choose(ty, name, &(self.describe)(), score).or_else(|failure| match failure {
            Failure::Refused(error) if matches!(*error, Error::Mismatch(_)) => {
                let objections: String =
                    methods(ty, name)?.into_iter().map(|it| self.objection(it)).collect();
                Err(Error::Mismatch(format!("{error}{objections}")).into())
            }
            other => Err(other),
        })
    }

    /// Each parameter with its type and its number, which is 0 for `this`, if there are as many on both sides.
    fn pairs(&self, method: Method) -> Option<impl Iterator<Item = (&'static Check, (Type, usize))>> {
        let signature = method.signature().ok().filter(|it| it.convention == Convention::Managed)?;
        let this = (signature.has_this && !self.has_receiver).then_some((method.owner, 0));
        let count = usize::from(this.is_some()) + signature.params.len();
        let types = this.into_iter().chain(signature.params.iter().copied().zip(1..));
        (count == self.parameters.len() && (signature.has_this || !self.has_receiver))
            .then(|| self.parameters.iter().zip(types))
    }

    /// How well it suits the signature. Only an `Object` suits a generic parameter.
    fn score(&self, method: Method) -> Option<usize> {
        let fits = self.pairs(method)?.map(|(check, (ty, number))| match target_of(ty) {
            _ if number == 0 && !check.is_value => (check.fit)(method.this_type().ok()?),
            Some(target) if check.is_value && is_in(method, number) => {
                (check.fit)(target).and(Some(Fit::Indirect))
            }
            _ => (check.fit)(ty),
        });
        let result = (self.result.fit)(method.signature().ok()?.ret);
        fits.chain([result]).map(|fit| fit.map(|fit| fit as usize)).sum()
    }

    /// A sentence on the first struct that is laid out in another way, if there is one.
    fn objection(&self, method: Method) -> String {
        let find = || {
            let parameters = self.pairs(method)?.map(|(check, (ty, _))| (check, ty));
            let result = (&self.result, method.signature().ok()?.ret);
            parameters
                .map(|(check, ty)| (check.objection)(ty))
                .chain([(result.0.objection)(result.1)])
                .flatten()
                .next()
        };
        find().map(|why| format!(" The layouts differ: {why}.")).unwrap_or_default()
    }

    fn misfit(&self, method: Method) -> Failure {
        Error::Mismatch(format!(
            "{} does not fit {}.{}",
            (self.describe)(),
            describe(method),
            self.objection(method)
        ))
        .into()
    }
}

const IN: u16 = 0x1;
const OUT: u16 = 0x2;

/// Whether the parameter with this number is declared `in`. The first after any `this` has the number 1.
fn is_in(method: Method, number: usize) -> bool {
    has_direction(method, number, IN)
}

/// The same for `out`.
pub fn is_out(method: Method, number: usize) -> bool {
    has_direction(method, number, OUT)
}

fn has_direction(method: Method, number: usize, direction: u16) -> bool {
    let rows = method.def.owner.assembly.image.params_of(method.def.token).into_iter().flatten().flatten();
    rows.into_iter().any(|row| usize::from(row.sequence) == number && row.flags & (IN | OUT) == direction)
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
