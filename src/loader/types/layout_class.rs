//! Layout classes: the value types that machine code cannot tell apart.
//!
//! Two types of one class have the same size, alignment and references, and travel in the same registers,
//! widened alike. A struct or a class that has a field of one is laid out as if it had the other.

use std::fmt::{self, Display, Formatter};

use crate::loader::{Layout, LayoutClass, Primitive, Result, Scalar, Storage, Type, TypeKind};

/// The storage that stands for all that are loaded, stored and passed alike.
fn canonical(storage: Storage) -> Storage {
    use Primitive::*;
    match storage {
        Storage::Primitive(Bool) => Storage::Primitive(U1),
        Storage::Primitive(Char) => Storage::Primitive(U2),
        Storage::Primitive(U4) => Storage::Primitive(I4),
        Storage::Primitive(U8) => Storage::Primitive(I8),
        other => other,
    }
}

impl Layout {
    /// The layout without what tells of its type's fields.
    fn anonymous(&self) -> Layout {
        let scalar = |scalar: &Scalar| Scalar { storage: canonical(scalar.storage), ..*scalar };
        Layout {
            // A sole field is kept where it raises the natural alignment.
            offsets: if self.natural_align() == self.align { Vec::new() } else { vec![0] },
            scalars: self.scalars.as_ref().map(|scalars| scalars.iter().map(scalar).collect()),
            ..self.clone()
        }
    }

    fn storage(&self) -> Storage {
        match self.scalars.as_deref() {
            Some(&[Scalar { storage: storage @ Storage::Primitive(_), .. }])
                if *self == Layout::scalar(storage).anonymous() =>
            {
                storage
            }
            _ => Storage::Struct,
        }
    }
}

impl Type {
    /// The class of a value type that can be laid out. `Nullable` has none, because it boxes as another type.
    pub fn layout_class(self) -> Option<&'static LayoutClass> {
        if let TypeKind::ValueHole(_, class) = self.kind {
            return Some(class);
        } else if !self.is_value_type() || self.nullable_value().is_some() {
            return None;
        }
        let intern = || -> Result<_> {
            let (layout, arena) = (self.layout()?.anonymous(), self.loader.arena);
            let mut classes = self.loader.layout_classes.lock();
            Ok(*classes.entry(layout).or_insert_with_key(|layout| {
                arena.alloc(LayoutClass { storage: layout.storage(), layout: layout.clone() })
            }))
        };
        self.layout_class.get_or_try_init(intern).ok()
    }

    pub fn is_value_hole(self) -> bool {
        matches!(self.kind, TypeKind::ValueHole(..))
    }

    /// The number of the hole for any type that this is.
    pub fn as_any_hole(self) -> Option<u32> {
        if let TypeKind::AnyHole(number) = self.kind { Some(number) } else { None }
    }

    /// The number of the first hole in the type that stands for a value type.
    pub fn first_value_hole(self) -> Option<u32> {
        match self.kind {
            TypeKind::ValueHole(number, _) => Some(number),
            _ if !self.has_holes() => None,
            kind => kind.parts().iter().find_map(|part| part.first_value_hole()),
        }
    }
}

/// As `int32`, `{ref,float64}`, or `{40 bytes}` for a value that has too many scalars to list.
impl Display for LayoutClass {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let name = |storage| match storage {
            Storage::Primitive(own) => own.keyword(),
            Storage::Struct => "vector",
            _ => "ref",
        };
        match &self.layout.scalars {
            _ if self.storage != Storage::Struct => f.write_str(name(self.storage)),
            Some(scalars) => {
                let names: Vec<_> = scalars.iter().map(|scalar| name(scalar.storage)).collect();
                write!(f, "{{{}}}", names.join(","))
            }
            None => write!(f, "{{{} bytes}}", self.layout.size),
        }
    }
}
