//! Structs and formatted classes: where C has each part, and their conversion part by part.

use super::arrays::{Elements, Run};
use super::choice::converter;
use super::converter::{Converter, Position, is_any_delegate};
use crate::abi::object::FIELDS;
use crate::arch::CType;
use crate::icalls::common::interop::crossing::Crossing;
use crate::icalls::common::interop::directive::{Directive, Encoding};
use crate::icalls::common::interop::refusal::{Planned, unsupported};
use crate::icalls::common::pointer::{Pointer, allocate};
use crate::loader::{Field, Type, TypeDef};
use crate::metadata::flags::TypeFlags;
use crate::vm::{Fault, Object, Result};

const MAX_SIZE: usize = 1 << 30;

struct Member {
    name: &'static str,
    /// The offset from the first field of a value or an object.
    managed: usize,
    native: usize,
    converter: Box<dyn Converter>,
}

/// The fields of a struct or a class. Its managed form starts at the first field, after any header.
pub struct Structure {
    ty: Type,
    members: Vec<Member>,
    size: usize,
    align: usize,
    is_blittable: bool,
}

impl Structure {
    pub fn of(ty: Type, position: Position) -> Planned<Self> {
        let inner = position.inside(ty)?;
        if !ty.is_closed() {
            return unsupported(ty, "it has generic parameters");
        } else if ty == ty.loader.basics().string || is_any_delegate(ty)? {
            return unsupported(ty, "it is not a structure");
        }
        let mut structure = Self { ty, members: Vec::new(), size: 0, align: 1, is_blittable: false };
        let is_part = |&class: &Type| class == ty || ty.is_reference() && class != ty.loader.basics().object;
        for class in ty.lineage()?.filter(is_part).collect::<Vec<_>>().into_iter().rev() {
            match class.def() {
                Some(def) if def.flags.intersects(TypeFlags::SEQUENTIAL | TypeFlags::EXPLICIT) => {
                    structure.append(class, def, inner)?;
                }
                _ => return unsupported(class, "it has neither sequential nor explicit layout"),
            }
        }
        structure.size = structure.size.max(1);
        let is_same = |member: &Member| member.converter.is_blittable() && member.managed == member.native;
        let managed_size = ty.layout()?.size as usize - structure.header();
        // An object is padded to its alignment, though its layout ends with the last field.
        let fits = structure.size == managed_size
            || ty.is_reference() && structure.size <= managed_size.next_multiple_of(structure.align);
        structure.is_blittable = structure.members.iter().all(is_same) && fits;
        Ok(structure)
    }

    fn header(&self) -> usize {
        if self.ty.is_reference() { FIELDS as usize } else { 0 }
    }

    /// Lays out the fields that one class declares, after those of its ancestors.
    fn append(&mut self, owner: Type, def: &'static TypeDef, position: Position) -> Planned<()> {
        const STRING_FORMAT: u32 = 0x3_0000;
        const UNICODE: u32 = 0x1_0000;
        let (image, start) = (&def.assembly.image, self.size);
        let encoding = Encoding::wide_if(def.flags.bits() & STRING_FORMAT == UNICODE);
        let declared = image.class_layout(def.token)?;
        let pack = Some(usize::from(declared.packing)).filter(|pack| pack.is_power_of_two());
        self.align = self.align.min(pack.unwrap_or(usize::MAX));
        for field in def.fields()?.iter().filter(|field| !field.is_static()).map(|def| Field { owner, def }) {
            let mut converter =
                converter(field.ty()?, Directive::of(def.assembly, field.def.token, encoding)?, position)?;
            if let Some(count) = def.inline_array_length()? {
                let elements = Elements::converted_by(field.ty()?, converter)?;
                converter = Box::new(Run { elements, count: count as usize });
            }
            let c_type = converter.c_type();
            let align = c_type.align().min(pack.unwrap_or(usize::MAX));
            let native = match image.field_offset(field.def.token)? {
                Some(offset) if def.flags.contains(TypeFlags::EXPLICIT) => start + offset as usize,
                _ => self.size.next_multiple_of(align),
            };
            self.size = self.size.max(native.saturating_add(c_type.size()));
            self.align = self.align.max(align);
            if self.size > MAX_SIZE {
                return unsupported(owner, "it is too large");
            }
            let managed = field.offset()? as usize - self.header();
            self.members.push(Member { name: field.def.name, managed, native, converter });
        }
        let least = start + declared.size as usize;
        self.size = if least > start { least.max(self.size) } else { self.size.next_multiple_of(self.align) };
        Ok(())
    }

    /// Where C has the field of this name.
    pub fn offset_of(&self, name: &str) -> Option<usize> {
        self.members.iter().rfind(|member| member.name == name).map(|member| member.native)
    }
}

impl Converter for Structure {
    fn c_type(&self) -> CType {
        let fields = self.members.iter().map(|member| (member.native, member.converter.c_type()));
        CType::of_fields(self.size, self.align, fields.collect())
    }

    fn is_blittable(&self) -> bool {
        self.is_blittable
    }

    fn to_native(&self, cx: &Crossing<'_>, managed: Pointer, native: Pointer) -> Result<()> {
        if self.is_blittable {
            native.write(managed.bytes(self.size));
            return Ok(());
        }
        self.members.iter().try_for_each(|member| {
            member.converter.to_native(cx, managed.plus(member.managed), native.plus(member.native))
        })
    }

    fn to_managed(&self, cx: &Crossing<'_>, native: Pointer, managed: Pointer) -> Result<()> {
        if self.is_blittable {
            managed.write(native.bytes(self.size));
            return Ok(());
        }
        self.members.iter().try_for_each(|member| {
            member.converter.to_managed(cx, native.plus(member.native), managed.plus(member.managed))
        })
    }

    fn release(&self, native: Pointer) {
        for member in &self.members {
            member.converter.release(native.plus(member.native));
        }
    }
}

/// An object whose fields lie inside a struct. Null gives zeros.
pub struct InlineClass(pub Structure);

impl Converter for InlineClass {
    fn c_type(&self) -> CType {
        self.0.c_type()
    }

    fn to_native(&self, cx: &Crossing<'_>, managed: Pointer, native: Pointer) -> Result<()> {
        native.write(&vec![0; self.0.size]);
        // SAFETY: the object has the fields of the structure.
        let convert = |object: Object| self.0.to_native(cx, unsafe { Pointer::to(object.value()) }, native);
        managed.get::<Option<Object>>().map_or(Ok(()), convert)
    }

    fn to_managed(&self, cx: &Crossing<'_>, native: Pointer, managed: Pointer) -> Result<()> {
        let object = cx.new_object(self.0.ty)?;
        managed.set(cx, Some(object));
        // SAFETY: the object has the fields of the structure.
        self.0.to_managed(cx, native, unsafe { Pointer::to(object.value()) })
    }

    fn release(&self, native: Pointer) {
        self.0.release(native);
    }
}

/// A pointer to a copy of an object's fields.
pub struct ClassPointer(pub InlineClass);

impl Converter for ClassPointer {
    fn to_native(&self, cx: &Crossing<'_>, managed: Pointer, native: Pointer) -> Result<()> {
        // SAFETY: the block has the size of C's form.
        let copy =
            managed.get::<Option<Object>>().map(|_| unsafe { allocate(cx, self.0.0.size) }).transpose()?;
        native.set(cx, copy.map_or(0, Pointer::address));
        copy.map_or(Ok(()), |copy| self.0.to_native(cx, managed, copy))
    }

    fn to_managed(&self, cx: &Crossing<'_>, native: Pointer, managed: Pointer) -> Result<()> {
        managed.set(cx, None::<Object>);
        native.target().map_or(Ok(()), |fields| self.0.to_managed(cx, fields, managed))
    }

    fn release(&self, native: Pointer) {
        if let Some(fields) = native.target() {
            self.0.release(fields);
        }
        native.free_target();
    }
}

/// A pointer to a copy of a struct: `LPStruct`, for a result or a variable.
pub struct StructPointer(pub Box<dyn Converter>);

impl Converter for StructPointer {
    fn to_native(&self, cx: &Crossing<'_>, managed: Pointer, native: Pointer) -> Result<()> {
        // SAFETY: the block has the size of C's form.
        let copy = unsafe { allocate(cx, self.0.c_type().size()) }?;
        native.set(cx, copy.address());
        self.0.to_native(cx, managed, copy)
    }

    fn to_managed(&self, cx: &Crossing<'_>, native: Pointer, managed: Pointer) -> Result<()> {
        self.0.to_managed(cx, native.target().ok_or_else(|| cx.fault(Fault::NullReference))?, managed)
    }

    fn release(&self, native: Pointer) {
        if let Some(copy) = native.target() {
            self.0.release(copy);
        }
        native.free_target();
    }
}
