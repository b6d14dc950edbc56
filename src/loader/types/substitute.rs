//! Replacing the placeholders in types, signatures and members.

use super::kind::Placeholders;
use crate::loader::{Field, LoadError, Method, Result, Signature, Type, TypeKind, Types};

/// What the generic parameters of a definition stand for.
#[derive(Clone, Copy, Default)]
pub struct Generics<'a> {
    pub class: &'a [Type],
    /// `None` leaves the method's parameters as they are.
    pub method: Option<&'a [Type]>,
}

/// A rule that replaces one kind of placeholder.
pub trait Substitution: Copy {
    /// Whether `ty` contains anything to replace.
    fn affects(self, ty: Type) -> bool;
    /// What replaces a placeholder.
    fn replace(self, placeholder: Type) -> Option<Type>;
}

impl Substitution for Generics<'_> {
    fn affects(self, ty: Type) -> bool {
        ty.has_vars()
    }

    fn replace(self, placeholder: Type) -> Option<Type> {
        match (placeholder.kind, self.method) {
            (TypeKind::Var(index), _) => self.class.get(index as usize).copied(),
            (TypeKind::MethodVar(index), Some(args)) => args.get(index as usize).copied(),
            _ => Some(placeholder),
        }
    }
}

/// The types that fill the holes of shared code, by number.
impl Substitution for &[Type] {
    fn affects(self, ty: Type) -> bool {
        ty.has_holes()
    }

    fn replace(self, placeholder: Type) -> Option<Type> {
        match placeholder.kind {
            TypeKind::Hole(index) | TypeKind::ValueHole(index, _) | TypeKind::AnyHole(index) => {
                self.get(index as usize).copied()
            }
            _ => Some(placeholder),
        }
    }
}

impl Type {
    /// What its definition's generic parameters stand for.
    pub fn generics(self) -> Generics<'static> {
        Generics { class: self.args(), method: None }
    }

    pub fn has_holes(self) -> bool {
        self.placeholders.contains(Placeholders::HOLE)
    }

    /// Whether it mentions a [hole for any type](TypeKind::AnyHole).
    pub fn has_any_holes(self) -> bool {
        self.placeholders.contains(Placeholders::ANY_HOLE)
    }

    pub(in crate::loader) fn has_vars(self) -> bool {
        self.placeholders.contains(Placeholders::VAR)
    }

    /// Whether it mentions a [parameter](TypeKind::Param), as a generic definition does.
    pub fn has_params(self) -> bool {
        self.placeholders.contains(Placeholders::PARAM)
    }

    pub fn substitute(self, rule: impl Substitution) -> Result<Type> {
        if !rule.affects(self) {
            return Ok(self);
        }
        match self.kind.parts() {
            [] => rule
                .replace(self)
                .ok_or_else(|| LoadError::bad_image(format!("There is no generic parameter {self} here."))),
            parts => self.loader.intern(self.kind.with_parts(&substitute_all(parts, rule)?)),
        }
    }

    /// The type with `object` for every reference in its arguments. It has the same layout.
    pub(in crate::loader) fn erased(self) -> Result<Type> {
        let erase =
            |arg: &Type| if arg.is_reference() { Ok(self.loader.basics().object) } else { arg.erased() };
        match self.kind {
            TypeKind::Class(def, args) if !args.is_empty() => {
                def.instantiate(&args.iter().map(erase).collect::<Result<Types>>()?)
            }
            _ => Ok(self),
        }
    }
}

fn substitute_all(types: &[Type], rule: impl Substitution) -> Result<Types> {
    types.iter().map(|ty| ty.substitute(rule)).collect()
}

impl Signature {
    pub fn substitute(&self, rule: impl Substitution) -> Result<Signature> {
        Ok(Signature {
            ret: self.ret.substitute(rule)?,
            params: substitute_all(&self.params, rule)?,
            ..*self
        })
    }
}

impl Method {
    /// What its definition's generic parameters stand for.
    pub fn generics(self) -> Generics<'static> {
        Generics { class: self.owner.args(), method: Some(self.args) }
    }

    pub fn has_holes(self) -> bool {
        self.owner.has_holes() || self.args.iter().any(|arg| arg.has_holes())
    }

    pub fn has_any_holes(self) -> bool {
        self.owner.has_any_holes() || self.args.iter().any(|arg| arg.has_any_holes())
    }

    pub fn substitute(self, rule: impl Substitution) -> Result<Method> {
        if !rule.affects(self.owner) && !self.args.iter().any(|&arg| rule.affects(arg)) {
            return Ok(self);
        }
        self.def.instantiate(self.owner.substitute(rule)?, &substitute_all(self.args, rule)?)
    }
}

impl Field {
    pub fn substitute(self, rule: impl Substitution) -> Result<Field> {
        Ok(Field { owner: self.owner.substitute(rule)?, def: self.def })
    }
}
