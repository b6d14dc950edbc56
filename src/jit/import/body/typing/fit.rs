//! Whether what is on the stack can be used as a given type.
//!
//! A number where an object is needed, and the like, fits here: the importer refuses it.

use super::Kind;
use crate::jit::convention::{is_laid_out_alike, mem_of};
use crate::loader::{Storage, Type, TypeKind};

/// For how many objects and type arguments a use is right.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Never,
    /// It takes a variable for one of another size or layout. That is how `mcs` and C++/CLI cast a pointer.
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
        (Kind::Pointer(_) | Kind::Variable(_), TypeKind::ByRef(target)) => pointer(kind, target),
        (Kind::Length | Kind::Function(_), TypeKind::ByRef(_) | TypeKind::Pointer(_)) => {
            Fit::when(kind != Kind::Length && ty.storage != Storage::ByRef)
        }
        (Kind::Length | Kind::Function(_), _) if ty.is_reference() && !is_param(ty) => Fit::Never,
        // The importer lets a string stand for a pointer to its characters.
        (Kind::Object(_), TypeKind::ByRef(target)) => {
            Fit::when(matches!(target.storage, Storage::Primitive(_))).max(Fit::InUnsafeCode)
        }
        (_, TypeKind::Param(_)) => Fit::Sometimes,
        (Kind::Value(own), _) => {
            Fit::when(ty.storage != Storage::Struct || is_laid_out_alike(own, ty).unwrap_or(true))
        }
        (Kind::Object(class), _) if ty.is_reference() => cast(class, ty),
        _ => Fit::Always,
    }
}

/// As [`object`], for a use that gets a cast. Even an object of an unrelated class may be null, or never get there.
pub fn cast(class: Type, target: Type) -> Fit {
    object(class, target).max(Fit::Sometimes)
}

/// Whether an object that is declared to be a `class` is a `target`.
pub fn object(class: Type, target: Type) -> Fit {
    let extends =
        |ty: Type, base: Type| base.def().is_none_or(|def| !matches!(ty.as_instance_of(def), Ok(None)));
    let may_be_filled_alike =
        (class.has_params() || target.has_params()) && (extends(class, target) || extends(target, class));
    // A call through an interface finds its method in the object's real class, or throws.
    if target.is_interface() || is_subtype(class, target) {
        Fit::Always
    } else if class.is_interface() || is_subtype(target, class) || may_be_filled_alike {
        Fit::Sometimes
    } else {
        Fit::Never
    }
}

/// Whether a variable of type `own` can be read and written as a `ty`. No guard could tell at run time.
pub fn variable(own: Type, ty: Type) -> Fit {
    let (own, ty) = (own.sole_argument(), ty.sole_argument());
    if own == ty {
        return Fit::Always;
    } else if [own, ty].into_iter().any(|ty| is_param(ty) && !ty.is_always_reference()) {
        // This is how `Unsafe.As` and its like are written.
        return Fit::Sometimes;
    } else if own.is_reference() && ty.is_reference() {
        return Fit::when(is_subtype(own, ty) || is_subtype(ty, own) || is_up_to_arguments(own, ty))
            .max(Fit::InUnsafeCode);
    }
    let (Ok(own), Ok(other)) = (own.value_layout(), ty.value_layout()) else { return Fit::Always };
    let covered = own.references.iter().take_while(|&&offset| offset < other.size);
    Fit::when(other.size <= own.size && covered.eq(&other.references)).max(Fit::InUnsafeCode)
}

/// Whether two types differ at most in their arguments. The F# compiler can get those of a temporary wrong.
pub fn is_up_to_arguments(a: Type, b: Type) -> bool {
    is_param(a) || is_param(b) || a.def() == b.def() && a.kind.parts().len() == b.kind.parts().len()
}

/// Whether a `ty` can be read and written through `kind`.
pub fn pointer(kind: Kind, ty: Type) -> Fit {
    match kind {
        // Its neighbours in an array or a struct may be meant too.
        Kind::Pointer(own)
            if matches!(own.storage, Storage::Primitive(_)) && !is_param(ty) && is_plain(ty) =>
        {
            Fit::Always
        }
        Kind::Pointer(own) | Kind::Variable(own) => variable(own, ty),
        // The importer refuses a struct, and a value of a generic parameter may be an address.
        Kind::Value(_) => Fit::Always,
        _ => Fit::Never,
    }
}

/// As [`pointer()`], for a read. The bits of a reference are harmless, and so are the few bytes after a variable.
pub fn source(kind: Kind, ty: Type) -> Fit {
    let is_near =
        |own: Type| matches!(ty.storage, Storage::Primitive(_)) || ty.size().ok() <= own.size().ok();
    if kind.pointee().is_some_and(is_near) && is_plain(ty) { Fit::Always } else { pointer(kind, ty) }
}

fn is_plain(ty: Type) -> bool {
    ty.value_layout().is_ok_and(|layout| layout.references.is_empty())
}

/// Whether a callee that takes a `to` can be passed a `from` as it is.
pub fn is_passed_as(from: Type, to: Type) -> bool {
    let register = |ty: Type| mem_of(ty.storage).map(|mem| mem.ty());
    match (from.kind, to.kind) {
        _ if from == to => true,
        (TypeKind::ByRef(own), TypeKind::ByRef(target)) => variable(own, target) >= Fit::Sometimes,
        _ if from.is_reference() && to.is_reference() => to.is_interface() || is_subtype(from, to),
        _ => {
            matches!((from.storage, to.storage), (Storage::Primitive(_), Storage::Primitive(_)))
                && register(from) == register(to)
        }
    }
}
