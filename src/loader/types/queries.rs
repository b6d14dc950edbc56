//! Questions about types whose answers compiled code and the virtual machine must agree on.

use crate::abi::{WORD, object, vtable};
use crate::loader::{Method, Result, Storage, Type, TypeKind};
use crate::metadata::flags::TypeFlags;

/// Where the subtypes of `target` list it in their vtables, if it is a class that the display covers.
pub fn display_offset(target: Type) -> Result<Option<i32>> {
    if target.def().is_none() || target.is_interface() || target.is_variant() {
        return Ok(None);
    }
    let index = target.ancestors()?.len().checked_sub(1).filter(|&index| index < vtable::DISPLAY_DEPTH);
    Ok(index.map(|index| vtable::DISPLAY + (index * WORD) as i32))
}

/// The size of an object of a class, or of the box of a value, before it is aligned.
pub fn instance_size(ty: Type) -> Result<u32> {
    Ok(ty.layout()?.size + if ty.is_reference() { 0 } else { object::FIELDS as u32 })
}

/// Where an array's first element is.
pub fn elements_offset(array: Type) -> i32 {
    match array.kind {
        TypeKind::Array(_, rank) => object::ELEMENTS + (rank as usize * size_of::<object::Bounds>()) as i32,
        _ => object::ELEMENTS,
    }
}

/// Whether instances have a finaliser other than that of `Object`.
pub fn has_finalizer(ty: Type) -> Result<bool> {
    let mut methods = ty.virtual_methods()?;
    let root = ty.loader.basics().object;
    let slot = root.virtual_methods()?.position(|method| method.name == "Finalize");
    let finalizer = slot.and_then(|slot| methods.nth(slot));
    Ok(ty.is_reference() && finalizer.is_some_and(|method| Some(method.owner) != root.def()))
}

pub fn has_static_constructor(ty: Type) -> Result<bool> {
    Ok(ty.def().map(|def| def.static_constructor()).transpose()?.flatten().is_some())
}

/// Whether the static constructor of `ty` runs at the first use of the type, not only of a static field.
pub fn is_initialized_eagerly(ty: Type) -> Result<bool> {
    let is_lazy = ty.def().is_none_or(|def| def.flags.contains(TypeFlags::BEFORE_FIELD_INIT));
    Ok(!is_lazy && has_static_constructor(ty)?)
}

/// Whether a call of `method` first runs its class's static constructor (ECMA-335 I.8.9.5). An instance
/// method of a class need not, since an instance was constructed.
pub fn triggers_initialization(method: Method) -> Result<bool> {
    let (def, owner) = (method.def, method.owner);
    let needs_no_instance =
        def.is_static() || def.name == ".ctor" || !owner.is_reference() || owner.is_interface();
    Ok(needs_no_instance && def.name != ".cctor" && is_initialized_eagerly(owner)?)
}

/// Whether two types can be made one by filling their holes.
pub fn may_be_equal(a: Type, b: Type) -> bool {
    match (a.kind, b.kind) {
        _ if !a.has_holes() && !b.has_holes() => a == b,
        (TypeKind::AnyHole(_), _) | (_, TypeKind::AnyHole(_)) => true,
        (TypeKind::Hole(_), _) | (_, TypeKind::Hole(_)) => a.is_reference() && b.is_reference(),
        (TypeKind::ValueHole(..), _) | (_, TypeKind::ValueHole(..)) => {
            a.layout_class() == b.layout_class() || a.lacks_value_layout() || b.lacks_value_layout()
        }
        (first, second) => {
            let (ours, theirs) = (first.parts(), second.parts());
            ours.len() == theirs.len()
                && first.with_parts(theirs) == second
                && ours.iter().zip(theirs).all(|(&a, &b)| may_be_equal(a, b))
        }
    }
}

/// Whether every object that can be cast to `ty` is of exactly that type.
pub fn has_no_subtypes(ty: Type) -> bool {
    match ty.array_element() {
        // An array of integers may be one of enums, or of the other sign.
        Some(element) => {
            matches!(ty.kind, TypeKind::Vector(_))
                && !matches!(element.storage, Storage::Primitive(_))
                && has_no_subtypes(element)
        }
        None => ty.is_sealed() && !ty.is_variant(),
    }
}

/// Whether `array` is a vector that can be read and written as one of `element`s of the same length.
pub fn holds_elements_like(array: Type, element: Type) -> bool {
    let TypeKind::Vector(own) = array.kind else { return false };
    let plain_size = |ty: Type| {
        ty.value_layout().ok().filter(|layout| layout.references.is_empty()).map(|layout| layout.size)
    };
    own == element
        || own.is_reference() && element.is_reference()
        || plain_size(own).zip(plain_size(element)).is_some_and(|(own, accessed)| accessed <= own)
}
