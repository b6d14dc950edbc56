//! Which types an object may be cast to (ECMA-335 I.8.7).
//!
//! A hole counts as a class that only extends `Object`, or `ValueType`. So in shared code a "yes" holds for
//! every instantiation, and a "no" must be asked again at run time.

use crate::loader::{Primitive, Result, Storage, Type, TypeKind};
use crate::metadata::flags::ParamFlags;

/// How much deeper than the target nests the questions about variant arguments may go. With contravariance they
/// need not end.
const MAX_DEPTH: u32 = 64;

/// The questions that wait for the answer to the current one.
struct Path<'a> {
    last: Option<(Type, Type, &'a Path<'a>)>,
    steps_left: u32,
}

impl Path<'_> {
    fn to(target: Type) -> Self {
        Path { last: None, steps_left: MAX_DEPTH + u32::from(target.nesting) }
    }

    /// The path with one more question, unless that is already on it: its answer cannot rest on itself.
    fn then(&self, ty: Type, target: Type) -> Option<Path<'_>> {
        let mut asked = std::iter::successors(self.last, |(.., rest)| rest.last);
        let steps_left = self.steps_left.checked_sub(1)?;
        asked
            .all(|(a, b, _)| (a, b) != (ty, target))
            .then_some(Path { last: Some((ty, target, self)), steps_left })
    }
}

impl Type {
    /// Whether an object of exactly this type, a box if it is a value type, is also a `target`.
    pub fn is_subtype_of(self, target: Type) -> Result<bool> {
        self.is_subtype_within(target, &Path::to(target))
    }

    /// Whether a value of this type is also a `target`, without a box (ECMA-335 I.8.7.1).
    pub(in crate::loader) fn is_compatible_with(self, target: Type) -> Result<bool> {
        self.converts_by_reference(target, &Path::to(target))
    }

    /// Whether some argument of this interface or delegate may differ in a subtype.
    pub fn is_variant(self) -> bool {
        let variant = ParamFlags::COVARIANT | ParamFlags::CONTRAVARIANT;
        self.def()
            .is_some_and(|def| def.params().is_ok_and(|all| all.iter().any(|p| p.flags.intersects(variant))))
    }

    /// Whether this and `target` instantiate one definition, with arguments that its variance allows.
    pub(in crate::loader) fn is_variant_of(self, target: Type) -> Result<bool> {
        self.is_variant_within(target, &Path::to(target))
    }

    /// Whether a box of this type may be unboxed as `target`: an enum and its underlying type may be mixed.
    pub fn unboxes_as(self, target: Type) -> bool {
        let is_primitive = |ty: Type| matches!(ty.storage, Storage::Primitive(_)) && !ty.is_value_hole();
        self == target || is_primitive(self) && is_primitive(target) && self.storage == target.storage
    }

    fn is_subtype_within(self, target: Type, path: &Path<'_>) -> Result<bool> {
        if self == target {
            return Ok(true);
        }
        let Some(path) = &path.then(self, target) else { return Ok(false) };
        match (self.kind, target.kind) {
            (TypeKind::Pointer(_) | TypeKind::ByRef(_), _) => Ok(false),
            _ if target == self.loader.basics().object => Ok(true),
            (TypeKind::Param(_), _)
                if target == self.loader.basics().value_type
                    && self.guarantees(ParamFlags::VALUE_TYPE)? =>
            {
                Ok(true)
            }
            (TypeKind::Param(_), _) => any(&self.all_bounds()?, |bound| {
                Ok(bound == target || bound.as_param().is_none() && bound.is_subtype_within(target, path)?)
            }),
            (TypeKind::Vector(from), TypeKind::Vector(to) | TypeKind::Array(to, 1)) => {
                from.is_element_of(to, path)
            }
            (TypeKind::Array(from, rank), TypeKind::Array(to, other)) => {
                Ok(rank == other && from.is_element_of(to, path)?)
            }
            (TypeKind::Vector(from), TypeKind::Class(_, &[to])) if target.is_vector_interface() => {
                from.is_element_of(to, path)
            }
            _ if target.is_interface() => Ok(self.is_variant_within(target, path)?
                || any(self.interfaces()?, |own| Ok(own == target || own.is_variant_within(target, path)?))?),
            _ => Ok(self.ancestors()?.contains(&target) || self.is_variant_within(target, path)?),
        }
    }

    /// Whether an array of this type is also an array of `target`.
    fn is_element_of(self, target: Type, path: &Path<'_>) -> Result<bool> {
        match (self.storage, target.storage) {
            (Storage::Primitive(from), Storage::Primitive(to)) if self.def().and(target.def()).is_some() => {
                let is_lenient = self.loader.library.casts_native_integer_arrays;
                Ok(from.reduced() == to.reduced() || is_lenient && element_kind(from) == element_kind(to))
            }
            _ => self.converts_by_reference(target, path),
        }
    }

    fn converts_by_reference(self, target: Type, path: &Path<'_>) -> Result<bool> {
        Ok(self == target
            || self.guarantees(ParamFlags::REFERENCE_TYPE)? && self.is_subtype_within(target, path)?)
    }

    fn is_variant_within(self, target: Type, path: &Path<'_>) -> Result<bool> {
        let (TypeKind::Class(def, own), TypeKind::Class(other, wanted)) = (self.kind, target.kind) else {
            return Ok(false);
        };
        if def != other {
            return Ok(false);
        }
        for ((param, &own), &wanted) in def.params()?.iter().zip(own).zip(wanted) {
            let fits = own == wanted
                || param.flags.contains(ParamFlags::COVARIANT) && own.converts_by_reference(wanted, path)?
                || param.flags.contains(ParamFlags::CONTRAVARIANT)
                    && wanted.converts_by_reference(own, path)?;
            if !fits {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// The reduced type, except that a native integer counts as the integer of its size.
fn element_kind(primitive: Primitive) -> Primitive {
    match primitive.reduced() {
        Primitive::I if Primitive::I.size() == Primitive::I8.size() => Primitive::I8,
        Primitive::I => Primitive::I4,
        other => other,
    }
}

fn any(types: &[Type], test: impl Fn(Type) -> Result<bool>) -> Result<bool> {
    for &ty in types {
        if test(ty)? {
            return Ok(true);
        }
    }
    Ok(false)
}
