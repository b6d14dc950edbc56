//! Whether what is on the stack can be used as a given type.
//!
//! A number where an object is needed, and the like, fits here: the importer refuses it.

use super::Kind;
use crate::jit::mem_of;
use crate::loader::{Storage, Type, TypeKind};

/// For how many objects and type arguments a use is right.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Never,
    /// It takes plain data for larger plain data. That is how `mcs` casts a pointer.
    InUnsafeCode,
    Sometimes,
    Always,
}

impl Fit {
    pub fn when(holds: bool) -> Self {
        if holds { Fit::Always } else { Fit::Never }
    }
}

pub fn is_param(ty: Type) -> bool {
    ty.as_param().is_some()
}

/// A class whose supertypes cannot be loaded has no instances, so there is nothing to refuse.
fn is_subtype(ty: Type, target: Type) -> bool {
    ty.is_subtype_of(target).unwrap_or(true)
}

pub fn value(kind: Kind, ty: Type) -> Fit {
    match (kind, ty.kind) {
        (Kind::Value(own), _) if own == ty => Fit::Always,
        (Kind::Value(own), _)
            if is_param(own) || own.has_params() && ty.has_params() && own.def() == ty.def() =>
        {
            Fit::Sometimes
        }
        (Kind::Pointer(own), TypeKind::ByRef(target)) => variable(own, target),
        (Kind::Length | Kind::Function(_), TypeKind::ByRef(_) | TypeKind::Pointer(_)) => {
            Fit::when(kind != Kind::Length && ty.storage != Storage::ByRef)
        }
        // The importer lets a string stand for a pointer to its characters.
        (Kind::Object(_), TypeKind::ByRef(target)) => {
            Fit::when(matches!(target.storage, Storage::Primitive(_)))
        }
        (_, TypeKind::Param(_)) => Fit::Sometimes,
        (Kind::Value(_), _) => Fit::when(ty.storage != Storage::Struct),
        (Kind::Object(class), _) if ty.is_reference() => object(class, ty),
        _ => Fit::Always,
    }
}

/// Whether an object that is declared to be a `class` is a `target`.
pub fn object(class: Type, target: Type) -> Fit {
    let extends =
        |ty: Type, base: Type| base.def().is_none_or(|def| !matches!(ty.as_instance_of(def), Ok(None)));
    let is_up_to_arguments =
        (class.has_params() || target.has_params()) && (extends(class, target) || extends(target, class));
    // A call through an interface finds its method in the object's real class, or throws.
    if target.is_interface() || is_subtype(class, target) {
        Fit::Always
    } else if class.is_interface() || is_subtype(target, class) || is_up_to_arguments {
        Fit::Sometimes
    } else {
        Fit::Never
    }
}

/// Whether a variable of type `own` can be read and written as a `ty`. No guard could tell at run time.
pub fn variable(own: Type, ty: Type) -> Fit {
    let (own, ty) = (own.sole_argument(), ty.sole_argument());
    if own == ty || [own, ty].into_iter().any(|ty| is_param(ty) && !ty.is_always_reference()) {
        return Fit::when(own == ty);
    } else if own.is_reference() && ty.is_reference() {
        return Fit::when(is_subtype(own, ty) || is_subtype(ty, own));
    }
    match (own.value_layout(), ty.value_layout()) {
        (Ok(own), Ok(other)) if !own.references.is_empty() || !other.references.is_empty() => Fit::Never,
        (Ok(own), Ok(other)) if other.size > own.size => Fit::InUnsafeCode,
        _ => Fit::Always,
    }
}

/// Whether a callee that takes a `to` can be passed a `from` as it is.
pub fn is_passed_as(from: Type, to: Type) -> bool {
    let register = |ty: Type| mem_of(ty.storage).map(|mem| mem.ty());
    match (from.kind, to.kind) {
        _ if from == to => true,
        (TypeKind::ByRef(own), TypeKind::ByRef(target)) => variable(own, target) == Fit::Always,
        _ if from.is_reference() && to.is_reference() => to.is_interface() || is_subtype(from, to),
        _ => {
            matches!((from.storage, to.storage), (Storage::Primitive(_), Storage::Primitive(_)))
                && register(from) == register(to)
        }
    }
}
