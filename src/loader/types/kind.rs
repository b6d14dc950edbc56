//! What a type is made of, and which combinations cannot exist.

use crate::loader::{Category, GenericParam, LayoutClass, Primitive, Storage, Type, TypeDef};

/// How many dimensions an array may have.
const MAX_RANK: u32 = 32;

/// What a type is made of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TypeKind<'a> {
    /// A class, interface or value type, with its type arguments.
    Class(&'static TypeDef, &'a [Type]),
    /// A one-dimensional array that starts at zero.
    Vector(Type),
    /// Any other array, with its rank.
    Array(Type, u32),
    Pointer(Type),
    ByRef(Type),
    /// In a definition, its class's generic parameter at this position.
    Var(u32),
    /// In a definition, its method's generic parameter at this position.
    MethodVar(u32),
    /// A generic parameter as reflection shows it, with its owner.
    Param(&'static GenericParam),
    /// In shared code, a reference type that is known only at run time.
    Hole(u32),
    /// In shared code, a value type of which only the layout is known before run time.
    ValueHole(u32, &'static LayoutClass),
    /// In shared code, a type of which nothing is known before run time. It has no layout, and counts neither as a
    /// reference nor as a value type.
    AnyHole(u32),
}

bitflags::bitflags! {
    /// The kinds of placeholder that occur in a type.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(in crate::loader) struct Placeholders: u8 {
        const VAR = 1;
        const PARAM = 2;
        const HOLE = 4;
        const ANY_HOLE = 8;
    }
}

impl<'a> TypeKind<'a> {
    /// The type arguments, or the element type.
    pub fn parts(&self) -> &[Type] {
        match self {
            TypeKind::Class(_, args) => args,
            TypeKind::Vector(part)
            | TypeKind::Array(part, _)
            | TypeKind::Pointer(part)
            | TypeKind::ByRef(part) => std::slice::from_ref(part),
            _ => &[],
        }
    }

    /// The same kind, made of as many other parts.
    pub fn with_parts<'b>(&self, parts: &'b [Type]) -> TypeKind<'b> {
        match *self {
            TypeKind::Class(def, _) => TypeKind::Class(def, parts),
            TypeKind::Vector(_) => TypeKind::Vector(parts[0]),
            TypeKind::Array(_, rank) => TypeKind::Array(parts[0], rank),
            TypeKind::Pointer(_) => TypeKind::Pointer(parts[0]),
            TypeKind::ByRef(_) => TypeKind::ByRef(parts[0]),
            TypeKind::Var(index) => TypeKind::Var(index),
            TypeKind::MethodVar(index) => TypeKind::MethodVar(index),
            TypeKind::Param(param) => TypeKind::Param(param),
            TypeKind::Hole(index) => TypeKind::Hole(index),
            TypeKind::ValueHole(index, class) => TypeKind::ValueHole(index, class),
            TypeKind::AnyHole(index) => TypeKind::AnyHole(index),
        }
    }

    pub(super) fn storage(&self) -> Storage {
        match self {
            TypeKind::Class(def, _) => match def.category {
                Category::Class | Category::Interface => Storage::Reference,
                Category::Struct => Storage::Struct,
                Category::Enum(primitive) | Category::Primitive(primitive) => Storage::Primitive(primitive),
                Category::Void => Storage::Void,
            },
            TypeKind::Pointer(_) => Storage::Primitive(Primitive::U),
            TypeKind::ByRef(_) => Storage::ByRef,
            TypeKind::ValueHole(_, class) => class.storage,
            // Whatever handles a struct asks for its layout, and so fails.
            TypeKind::AnyHole(_) => Storage::Struct,
            _ => Storage::Reference,
        }
    }

    pub(super) fn own_placeholder(&self) -> Placeholders {
        match self {
            TypeKind::Var(_) | TypeKind::MethodVar(_) => Placeholders::VAR,
            TypeKind::Param(_) => Placeholders::PARAM,
            TypeKind::Hole(_) | TypeKind::ValueHole(..) => Placeholders::HOLE,
            TypeKind::AnyHole(_) => Placeholders::HOLE | Placeholders::ANY_HOLE,
            _ => Placeholders::empty(),
        }
    }

    /// Why no such type can exist.
    pub(super) fn defect(&self) -> Option<String> {
        let unusable =
            self.parts().iter().find(|part| matches!(part.storage, Storage::Void | Storage::ByRef));
        match (self, unusable) {
            (TypeKind::Class(def, args), _) if args.len() != def.arity => {
                Some(format!("'{def}' takes {} type arguments, not {}.", def.arity, args.len()))
            }
            (TypeKind::Class(def, _), Some(part)) => {
                Some(format!("'{part}' cannot be a type argument of '{def}'."))
            }
            (TypeKind::Vector(_) | TypeKind::Array(..), Some(part)) => {
                Some(format!("There are no arrays of '{part}'."))
            }
            (TypeKind::Array(_, rank), _) if !(1..=MAX_RANK).contains(rank) => {
                Some(format!("An array has 1 to {MAX_RANK} dimensions, not {rank}."))
            }
            (TypeKind::ByRef(part) | TypeKind::Pointer(part), _) if part.storage == Storage::ByRef => {
                Some(format!("There are no pointers to '{part}'."))
            }
            _ => None,
        }
    }
}
