//! How the host lays a value out, and whether a managed type has the very same bytes.
//!
//! The two are compared as lists of numbers with their offsets, so they need not nest alike: `[[f32; 4]; 4]` suits a
//! struct of sixteen floats. Names count only where both sides have one.

use crate::api::access::is_visible;
use crate::arch::CType;
use crate::loader::{Field, Primitive, Storage, Type};

/// The core library's structs whose fields are private, though any bits make a value and none stands for an address.
const PLAIN_IN_CORE: [&str; 5] = ["Guid", "TimeSpan", "Half", "Int128", "UInt128"];

/// The layout of a type of Rust or C that holds only numbers.
#[derive(Clone)]
pub struct Layout {
    size: usize,
    align: usize,
    parts: Parts,
}

#[derive(Clone)]
enum Parts {
    Number(Primitive),
    Array(Box<Layout>, usize),
    /// The name of each, which may be empty, and its offset.
    Fields(Vec<(&'static str, usize, Layout)>),
}

/// The offset and the kind of each number in a value.
type Numbers = Vec<(usize, Primitive)>;

impl Layout {
    /// That of the struct `T`, whose fields have these names and offsets.
    pub fn of_struct<T>(fields: &[(&'static str, usize, Layout)]) -> Self {
        Self { size: size_of::<T>(), align: align_of::<T>(), parts: Parts::Fields(fields.to_vec()) }
    }

    pub(crate) fn number(kind: Primitive) -> Self {
        let size = kind.size() as usize;
        Self { size, align: size.min(align_of::<u64>()), parts: Parts::Number(kind) }
    }

    pub(crate) fn array(self, count: usize) -> Self {
        let (size, align) = (self.size.saturating_mul(count), self.align);
        Self { size, align, parts: Parts::Array(Box::new(self), count) }
    }

    /// A struct with these fields, as C places them.
    pub(crate) fn in_sequence(fields: Vec<Layout>) -> Self {
        let round = |size: usize, align| size.checked_next_multiple_of(align).unwrap_or(usize::MAX);
        let (mut placed, mut size, mut align) = (Vec::new(), 0, 1);
        for field in fields {
            let offset = round(size, field.align);
            (size, align) = (offset.saturating_add(field.size), align.max(field.align));
            placed.push(("", offset, field));
        }
        Self { size: round(size, align), align, parts: Parts::Fields(placed) }
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }

    pub(crate) fn c_type(&self) -> CType {
        use Primitive::*;
        match &self.parts {
            Parts::Number(R4 | R8) => CType::Float(self.size),
            Parts::Number(I1 | I2 | I4 | I8 | I) => CType::Signed(self.size),
            Parts::Number(_) => CType::Unsigned(self.size),
            Parts::Array(element, count) => CType::Array(Box::new(element.c_type()), *count),
            Parts::Fields(fields) => CType::Struct {
                size: self.size,
                align: self.align,
                fields: fields.iter().map(|(_, offset, field)| (*offset, field.c_type())).collect(),
            },
        }
    }

    /// Fails, with the first difference, unless a variable of this type is laid out in the same way.
    pub(crate) fn check(&self, ty: Type) -> Result<(), String> {
        let name = || ty.short_name();
        if !matches!(ty.storage, Storage::Primitive(_) | Storage::Struct) {
            return Err(format!("'{}' is not a struct or a number", name()));
        }
        let size = ty.size().map_err(|error| error.to_string())? as usize;
        if size != self.size {
            return Err(format!("'{}' has {size} bytes, and the host's type has {}", name(), self.size));
        }
        let (mut own, mut managed) = (Numbers::new(), Survey::new(size));
        self.list(0, &mut own);
        managed.list(ty, 0)?;
        own.sort_by_key(|&(offset, _)| offset);
        managed.numbers.sort_by_key(|&(offset, _)| offset);
        let count = own.len().max(managed.numbers.len());
        let Some(index) = (0..count).find(|&index| own.get(index) != managed.numbers.get(index)) else {
            return self.check_names(ty);
        };
        let describe = |numbers: &Numbers| match numbers.get(index) {
            Some((offset, kind)) => format!("{} at byte {offset}", kind.keyword()),
            None => "nothing more".to_owned(),
        };
        Err(format!(
            "'{}' has {} where the host's type has {}",
            name(),
            describe(&managed.numbers),
            describe(&own)
        ))
    }

    fn list(&self, start: usize, numbers: &mut Numbers) {
        match &self.parts {
            Parts::Number(kind) => numbers.push((start, *kind)),
            Parts::Array(element, _) if element.size == 0 => {}
            Parts::Array(element, count) => {
                (0..*count).for_each(|index| element.list(start + index * element.size, numbers));
            }
            Parts::Fields(fields) => {
                fields.iter().for_each(|(_, offset, field)| field.list(start + offset, numbers))
            }
        }
    }

    /// Finds fields of one type that have changed places.
    fn check_names(&self, ty: Type) -> Result<(), String> {
        let (Parts::Fields(fields), Storage::Struct) = (&self.parts, ty.storage) else { return Ok(()) };
        let managed = placed_fields(ty)?;
        for (name, offset, layout) in fields {
            let Some(&(field, at, inner)) = managed.iter().find(|(field, ..)| is_alike(name, field.def.name))
            else {
                continue;
            };
            if at != *offset {
                return Err(format!(
                    "'{field}' is at byte {at}, and the host's `{name}` is at byte {offset}"
                ));
            }
            layout.check_names(inner)?;
        }
        Ok(())
    }
}

/// Whether a name in Rust's style is that of a managed field, or of the property that the field is for.
fn is_alike(own: &str, managed: &str) -> bool {
    let letters = |name: &str| name.replace('_', "").to_lowercase();
    let property = managed.strip_prefix('<').and_then(|rest| rest.split_once('>'));
    !own.is_empty()
        && letters(own.trim_start_matches("r#")) == letters(property.map_or(managed, |(name, _)| name))
}

/// The instance fields of a struct, with their offsets and types.
fn placed_fields(ty: Type) -> Result<Vec<(Field, usize, Type)>, String> {
    let all = || {
        let defs = ty.def().map(|def| def.fields()).transpose()?.unwrap_or_default();
        let fields = defs.iter().filter(|def| !def.is_static()).map(|def| Field { owner: ty, def });
        fields
            .map(|field| Ok((field, field.offset()? as usize, field.ty()?)))
            .collect::<crate::loader::Result<_>>()
    };
    all().map_err(|error| error.to_string())
}

/// Lists the numbers in a managed value.
struct Survey {
    numbers: Numbers,
    /// Fields that overlap could make a small struct take for ever.
    steps_left: usize,
}

impl Survey {
    fn new(size: usize) -> Self {
        Self { numbers: Numbers::new(), steps_left: size.saturating_mul(16).saturating_add(1024) }
    }

    fn list(&mut self, ty: Type, start: usize) -> Result<(), String> {
        let overlap = || format!("the fields around '{}' overlap", ty.short_name());
        self.steps_left = self.steps_left.checked_sub(1).ok_or_else(overlap)?;
        match ty.storage {
            Storage::Primitive(Primitive::Char) => self.numbers.push((start, Primitive::U2)),
            Storage::Primitive(kind) => self.numbers.push((start, kind)),
            Storage::Struct => return self.list_fields(ty, start),
            _ => {
                return Err(format!(
                    "a '{}' is a reference, which only managed code can hold",
                    ty.short_name()
                ));
            }
        }
        Ok(())
    }

    fn list_fields(&mut self, ty: Type, start: usize) -> Result<(), String> {
        if let (true, &[lane]) = (ty.is_simd(), ty.args()) {
            return self.fill(ty, lane, start);
        }
        let fields = placed_fields(ty)?;
        if !PLAIN_IN_CORE.iter().any(|name| ty.is("System", name))
            && let Some((field, ..)) =
                fields.iter().find(|(it, ..)| !is_visible(it.def.owner, it.def.flags.bits()))
        {
            return Err(format!("'{field}' is private to the core library"));
        }
        match fields[..] {
            // That is how a `fixed` buffer and an inline array are declared.
            [(_, 0, only)] => self.fill(ty, only, start),
            _ => fields.iter().try_for_each(|&(_, offset, inner)| self.list(inner, start + offset)),
        }
    }

    /// Lists as many elements as the struct has room for.
    fn fill(&mut self, ty: Type, element: Type, start: usize) -> Result<(), String> {
        let size = |ty: Type| ty.size().map(|size| size.max(1) as usize).map_err(|error| error.to_string());
        let step = size(element)?;
        (0..size(ty)? / step).try_for_each(|index| self.list(element, start + index * step))
    }
}
