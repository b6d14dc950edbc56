//! Where instance fields lie. Instantiations that differ only in their references share one layout.

use std::cmp::Reverse;

use smallvec::{SmallVec, smallvec};

use super::record::MAX_NESTING;
use super::storage::{MAX_SIZE, WORD_SIZE};
use crate::abi::object;
use crate::loader::{
    Category, FieldDef, Layout, LoadError, Result, Scalar, Storage, Type, TypeDef, TypeKind,
};
use crate::metadata::flags::TypeFlags;

impl TypeDef {
    /// Whether it says where its fields lie.
    pub(in crate::loader) fn has_layout(&self) -> bool {
        self.flags.intersects(TypeFlags::SEQUENTIAL | TypeFlags::EXPLICIT)
    }

    /// The argument of a struct's `InlineArray` attribute.
    pub fn inline_array_length(&self) -> Result<Option<i32>> {
        let may_be_one = !self.assembly.is_core || self.loader().library.core_has_inline_arrays;
        if self.category != Category::Struct || !may_be_one {
            return Ok(None);
        }
        let image = &self.assembly.image;
        let value = image.attribute(self.token, "System.Runtime.CompilerServices", "InlineArrayAttribute")?;
        // Two bytes of prologue come first.
        Ok(value.and_then(|value| value.get(2..)?.first_chunk()).map(|&bytes| i32::from_le_bytes(bytes)))
    }
}

impl Type {
    /// The layout of an instance: of the object for a class, of the bare value for anything else.
    pub fn layout(self) -> Result<&'static Layout> {
        self.layout.get_or_try_init(|| match self.erased()? {
            erased if erased != self => erased.layout(),
            _ if self.storage == Storage::Struct => self.lay_out_with_contents(),
            _ => self.own_layout(),
        })
    }

    /// The layout of a variable of this type: for a class, one reference.
    pub fn value_layout(self) -> Result<&'static Layout> {
        if !self.is_reference() {
            return self.layout();
        }
        self.loader.cached(&self.loader.reference_layout, || Ok(Layout::scalar(Storage::Reference)))
    }

    /// Whether its [layout](Type::layout) depends on what fills a hole for any type.
    pub fn lacks_layout(self) -> bool {
        self.has_any_holes() && self.layout().is_err_and(|error| error.unknown_hole().is_some())
    }

    /// The same, for the layout of a variable of this type.
    pub fn lacks_value_layout(self) -> bool {
        !self.is_reference() && self.lacks_layout()
    }

    /// The size of a variable of this type.
    pub fn size(self) -> Result<u32> {
        Ok(self.value_layout()?.size)
    }

    /// Lays out a struct and those inside it, innermost first. A loop needs no stack, however deep they nest.
    fn lay_out_with_contents(self) -> Result<&'static Layout> {
        let mut waiting: SmallVec<[(Type, u16); 8]> = smallvec![(self, 0)];
        while let Some(&(outer, depth)) = waiting.last() {
            let count = waiting.len();
            let fields = outer.def().map(TypeDef::fields).transpose()?.unwrap_or_default();
            for field in fields.iter().filter(|field| !field.is_static()) {
                let inner = field.ty_for_layout()?.substitute(outer.generics())?;
                if inner.storage == Storage::Struct && inner.erased()?.layout.get().is_none() {
                    waiting.push((inner.erased()?, depth + 1));
                }
            }
            if waiting.len() == count {
                waiting.pop();
                outer.layout.get_or_try_init(|| outer.own_layout())?;
            } else if depth == MAX_NESTING {
                return Err(outer.unloadable("it contains itself"));
            }
        }
        self.layout()
    }

    /// The layout of an erased type.
    fn own_layout(self) -> Result<&'static Layout> {
        match self.kind {
            TypeKind::ValueHole(_, class) => return Ok(&class.layout),
            TypeKind::AnyHole(number) => return Err(LoadError::for_unknown_layout(number)),
            _ => {}
        }
        let layout = match self.def() {
            Some(def) if matches!(def.category, Category::Class | Category::Interface | Category::Struct) => {
                self.lay_out(def)?
            }
            Some(def) if def.category == Category::Void => return Err(self.unloadable("it has no values")),
            Some(def) => Layout { offsets: vec![0; def.fields()?.len()], ..Layout::scalar(self.storage) },
            None => Layout::scalar(self.storage),
        };
        Ok(self.loader.arena.alloc(layout))
    }

    fn lay_out(self, def: &'static TypeDef) -> Result<Layout> {
        let mut fields = Vec::new();
        for field in def.fields()?.iter().filter(|field| !field.is_static()) {
            fields.push((field, field.ty_for_layout()?.substitute(self.generics())?.value_layout()?));
        }
        if let Some(length) = def.inline_array_length()? {
            return self.lay_out_inline_array(def, &fields, length);
        }
        let mut layout = self.inherited_layout()?;
        layout.offsets = vec![0; def.fields()?.len()];
        let start = layout.size;
        let declared = def.assembly.image.class_layout(def.token)?;
        let pack = Some(u32::from(declared.packing)).filter(|pack| pack.is_power_of_two());
        if def.has_layout() && self.is_reference() {
            // As in C, only the fields decide how the end is padded.
            let inherits_layout = self.parent()?.and_then(Type::def).is_some_and(TypeDef::has_layout);
            layout.align = if inherits_layout { layout.align.min(pack.unwrap_or(u32::MAX)) } else { 1 };
        }
        // A reference stays aligned whatever the packing.
        let packed = |value: &Layout| {
            value.align.min(pack.filter(|_| value.references.is_empty()).unwrap_or(u32::MAX))
        };

        if def.flags.contains(TypeFlags::EXPLICIT) {
            layout.align = fields.iter().map(|(_, value)| packed(value)).fold(layout.align, u32::max);
            self.place_explicitly(&mut layout, &fields)?;
        } else {
            let sequential = def.flags.contains(TypeFlags::SEQUENTIAL);
            let align = |value: &Layout| {
                if sequential || self.is_value_type() { packed(value) } else { value.natural_align() }
            };
            if !sequential {
                fields.sort_by_key(|(_, value)| Reverse(align(value)));
            }
            for (field, value) in fields {
                layout.offsets[field.index] =
                    layout.append(value, align(value)).ok_or_else(|| self.too_large())?;
            }
        }

        let (declared_size, end) = (declared.size, layout.size.max(1));
        let least = declared_size.saturating_add(start);
        if least > MAX_SIZE {
            return Err(self.too_large());
        }
        if let Some(def) = self.def().filter(|def| def.assembly.is_core) {
            layout.align = (self.loader.library.alignment)(def).unwrap_or(layout.align);
            if (self.loader.library.is_vector)(def) {
                layout.scalars = Some(smallvec![Scalar::VECTOR]);
            }
        }
        let padded = end.next_multiple_of(layout.align);
        if declared_size != 0 {
            // A declared size is not padded, except to keep the references in an array aligned.
            layout.size =
                least.max(end).next_multiple_of(if layout.references.is_empty() { 1 } else { WORD_SIZE });
            // An empty struct declares a size of one byte, which holds nothing.
            if least > end || layout.size != padded {
                layout.scalars = None;
            }
        } else if self.is_value_type() || def.has_layout() {
            layout.size = padded;
        }
        Ok(layout)
    }

    /// Repeats the one field.
    fn lay_out_inline_array(
        self,
        def: &'static TypeDef,
        fields: &[(&FieldDef, &Layout)],
        length: i32,
    ) -> Result<Layout> {
        let (&[(_, element)], 1.., false) = (fields, length, def.flags.contains(TypeFlags::EXPLICIT)) else {
            return Err(
                self.unloadable("an inline array has one field, a positive length and no explicit layout")
            );
        };
        let size = element.size.checked_mul(length as u32).filter(|&size| size <= MAX_SIZE);
        let size = size.ok_or_else(|| self.too_large())?;
        let starts = (0..size).step_by(element.size as usize).take_while(|_| !element.references.is_empty());
        Ok(Layout {
            size,
            align: element.align,
            offsets: vec![0; def.fields()?.len()],
            references: starts
                .flat_map(|start| element.references.iter().map(move |at| start + at))
                .collect(),
            scalars: None,
        })
    }

    fn inherited_layout(self) -> Result<Layout> {
        if self.is_value_type() {
            return Ok(Layout { align: 1, scalars: Some(SmallVec::new()), ..Layout::default() });
        }
        // Going from the root down keeps the recursion one level deep, however long the chain is.
        let mut parent = None;
        for ancestor in self.ancestors()? {
            parent = Some(ancestor.layout()?);
        }
        Ok(parent.cloned().unwrap_or(Layout {
            size: object::FIELDS as u32,
            align: WORD_SIZE,
            ..Layout::default()
        }))
    }

    fn place_explicitly(self, layout: &mut Layout, fields: &[(&FieldDef, &Layout)]) -> Result<()> {
        let start = layout.size;
        for (field, value) in fields {
            let offset = field.owner.assembly.image.field_offset(field.token)?;
            let offset =
                offset.ok_or_else(|| self.unloadable(&format!("field '{}' has no offset", field.name)))?;
            let offset = layout.place(value, offset.saturating_add(start));
            layout.offsets[field.index] = offset.ok_or_else(|| self.too_large())?;
        }
        layout.scalars = None;
        layout.references.sort_unstable();
        layout.references.dedup();

        for (field, value) in fields {
            let from = layout.offsets[field.index];
            let is_pointer =
                |field: &FieldDef| field.ty_for_layout().is_ok_and(|ty| ty.storage == Storage::ByRef);
            let intrudes = |(other, value): &(&FieldDef, &Layout)| {
                let at = layout.offsets[other.index];
                at + value.size > from && at < from + WORD_SIZE && !is_pointer(other)
            };
            if is_pointer(field) && (!from.is_multiple_of(WORD_SIZE) || fields.iter().any(intrudes)) {
                return Err(self.unloadable(&format!(
                    "the managed pointer '{}' is misaligned or overlapped",
                    field.name
                )));
            }
            let overlaps = |&&at: &&u32| at + WORD_SIZE > from && at < from + value.size;
            let is_own =
                |at: u32| at.is_multiple_of(WORD_SIZE) && value.references.contains(&at.wrapping_sub(from));
            if let Some(at) = layout.references.iter().filter(overlaps).find(|&&at| !is_own(at)) {
                let at = at - start;
                return Err(self.unloadable(&format!(
                    "the reference at offset {at} is misaligned, or overlapped by a field that is not one"
                )));
            }
        }
        Ok(())
    }

    pub(in crate::loader) fn too_large(self) -> LoadError {
        self.unloadable(&format!("it is larger than {MAX_SIZE} bytes"))
    }

    /// The error for a type that breaks a rule.
    pub fn unloadable(self, why: &str) -> LoadError {
        LoadError::type_load(format!("Could not load type '{}': {why}.", self.short_name()))
    }
}
