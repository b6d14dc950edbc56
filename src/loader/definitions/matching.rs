//! Whether two signatures are the same (ECMA-335 II.7.1.1, II.9.9).
//!
//! A loaded [`Signature`](crate::loader::Signature) has only what running code needs. Members may also differ in
//! *qualifiers*: custom modifiers, the bounds of arrays, and the signatures of function pointers. Those are
//! compared in the metadata, and only once the types agree.

use crate::loader::{Assembly, Generics, MethodDef, Result, Scope};
use crate::metadata::flags::ImplFlags;
use crate::metadata::signature::{self, Modifier, Type as Raw};

/// Where a signature is written, and what the generic parameters of its class stand for.
#[derive(Clone, Copy)]
pub(in crate::loader) struct Spelling<'a> {
    pub assembly: &'static Assembly,
    pub blob: &'static [u8],
    pub generics: Generics<'a>,
}

impl MethodDef {
    pub(in crate::loader) fn spelling<'a>(&self, generics: Generics<'a>) -> Result<Spelling<'a>> {
        Ok(Spelling { assembly: self.owner.assembly, blob: self.signature_blob()?, generics })
    }
}

/// Whether two methods have one signature once their classes' arguments are put in.
pub(in crate::loader) fn same_signature(
    a: &MethodDef,
    in_a: Generics<'_>,
    b: &MethodDef,
    in_b: Generics<'_>,
) -> Result<bool> {
    let (first, second) = (a.signature()?, b.signature()?);
    if a.arity != b.arity
        || first.params.len() != second.params.len()
        || first.substitute(in_a)? != second.substitute(in_b)?
    {
        return Ok(false);
    }
    // The builder has no way to state a qualifier.
    let is_built = |method: &MethodDef| method.impl_flags.contains(ImplFlags::FORWARD_REF);
    Ok(is_built(a) || is_built(b) || a.spelling(in_a)?.is_qualified_like(b.spelling(in_b)?)?)
}

impl Spelling<'_> {
    /// Whether two fields, or two methods, whose types agree also have the same qualifiers.
    pub(in crate::loader) fn is_qualified_like(self, other: Spelling<'_>) -> Result<bool> {
        if !signature::may_be_qualified(self.blob) && !signature::may_be_qualified(other.blob) {
            return Ok(true);
        }
        let pair = Pair(self, other);
        if signature::is_field(self.blob) {
            return pair.agree(&signature::field(self.blob)?, &signature::field(other.blob)?);
        }
        let (own, theirs) = (signature::method(self.blob)?, signature::method(other.blob)?);
        pair.all_agree(own.declared_types(), theirs.declared_types())
    }

    /// The same for two methods, whatever their results.
    pub(in crate::loader) fn has_params_qualified_like(self, other: Spelling<'_>) -> Result<bool> {
        let (own, theirs) = (signature::method(self.blob)?, signature::method(other.blob)?);
        Pair(self, other).all_agree(own.params.iter(), theirs.params.iter())
    }

    fn name(self, modifier: Modifier) -> Option<(&'static str, &'static str)> {
        self.assembly.image.type_name(modifier.token).ok().flatten()
    }
}

#[derive(Clone, Copy)]
struct Pair<'a>(Spelling<'a>, Spelling<'a>);

impl Pair<'_> {
    fn all_agree<'t>(
        self,
        a: impl Iterator<Item = &'t Raw>,
        b: impl Iterator<Item = &'t Raw>,
    ) -> Result<bool> {
        for (a, b) in a.zip(b) {
            if !self.agree(a, b)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether two spellings of one type have the same qualifiers.
    fn agree(self, a: &Raw, b: &Raw) -> Result<bool> {
        let ((on_a, a), (on_b, b)) = (a.split_modifiers(), b.split_modifiers());
        if !self.same_modifiers(on_a, on_b) {
            return Ok(false);
        }
        match (a, b) {
            (Raw::Function(a), Raw::Function(b)) => self.same_function(a, b),
            (Raw::Function(_), _) | (_, Raw::Function(_)) => Ok(false),
            (Raw::Array(a, first), Raw::Array(b, second)) => Ok(first == second && self.agree(a, b)?),
            (Raw::Vector(a), Raw::Vector(b))
            | (Raw::Pointer(a), Raw::Pointer(b))
            | (Raw::ByRef(a), Raw::ByRef(b)) => self.agree(a, b),
            (Raw::Named { args: a, .. }, Raw::Named { args: b, .. }) => self.all_agree(a.iter(), b.iter()),
            _ => Ok(true),
        }
    }

    fn same_function(self, a: &signature::Method, b: &signature::Method) -> Result<bool> {
        let load = |side: Spelling<'_>, raw| side.assembly.load_signature(raw)?.substitute(side.generics);
        Ok(a.header == b.header
            && load(self.0, a)? == load(self.1, b)?
            && self.all_agree(a.declared_types(), b.declared_types())?)
    }

    fn same_modifiers(self, mut a: Vec<Modifier>, mut b: Vec<Modifier>) -> bool {
        // Whether the class library marks its read-only references depends on the compiler that built it.
        const READ_ONLY: Option<(&str, &str)> = Some(("System.Runtime.InteropServices", "InAttribute"));
        if self.0.assembly.is_library || self.1.assembly.is_library {
            a.retain(|&modifier| self.0.name(modifier) != READ_ONLY);
            b.retain(|&modifier| self.1.name(modifier) != READ_ONLY);
        }
        a.len() == b.len() && a.into_iter().zip(b).all(|(a, b)| self.same_modifier(a, b))
    }

    /// A modifier has no effect on running code, so one whose class is missing goes by its name.
    fn same_modifier(self, a: Modifier, b: Modifier) -> bool {
        let load = |side: Spelling<'_>, token| side.assembly.ty(token)?.substitute(side.generics);
        a.is_required == b.is_required
            && self.0.name(a) == self.1.name(b)
            && load(self.0, a.token).ok().zip(load(self.1, b.token).ok()).is_none_or(|(a, b)| a == b)
    }
}
