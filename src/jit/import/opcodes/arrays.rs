//! Vectors, and the methods of other array types.

use std::mem::offset_of;

use smallvec::SmallVec;

use crate::abi::{Trap, VTable, object, vtable};
use crate::ir::{Address, Alias, BinaryOp, Cond, Mem, Op, Ty, Value};
use crate::jit::Service;
use crate::jit::emitter::Place;
use crate::jit::import::errors::invalid;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::{Item, KnownClass};
use crate::loader::queries::{elements_offset, has_no_subtypes, holds_elements_like};
use crate::loader::{ArrayMethod, LoadError, Primitive, Result, Storage, Type, TypeKind};

/// An element that has passed its bounds checks.
struct Element {
    array: Value,
    class: KnownClass,
    place: Place,
}

impl Element {
    /// The element type as well as it is known, given the one that the instruction names.
    fn ty(&self, named: Type) -> Type {
        let known = self.class.ty().and_then(Type::array_element);
        known.filter(|known| known.is_reference() && named.is_reference()).unwrap_or(named)
    }
}

impl Importer<'_> {
    pub fn new_vector(&mut self, element: Type) -> Result<()> {
        if element.is_by_ref_like()? {
            return Err(LoadError::type_load(format!("There are no arrays of '{element}'.")));
        }
        let (ty, length) = (element.vector()?, self.pop_index()?);
        let width = self.ir.ty(length);
        let limit = self.ir.int(width, i32::MAX.into());
        self.ir.check(Cond::GtU, length, limit, Trap::Overflow);
        let (length, vtable) = (self.ir.resize(length, Ty::I32, true), self.vtable(ty)?);
        let array = if element.lacks_value_layout() {
            self.ir.service_value(Service::NewVector, &[vtable, length], Ty::WORD)
        } else {
            self.ir.value(
                Op::NewArray { vtable, length, base_size: object::ELEMENTS, element_size: element.size()? },
                Ty::WORD,
            )
        };
        self.push(Item::Ref(array, KnownClass::Exactly(ty)))
    }

    pub fn load_length(&mut self) -> Result<()> {
        let (array, class) = self.pop_object()?;
        self.guard(array, class, self.basics.array)?;
        let length = self.ir.length_of(array);
        let length = self.ir.resize(length, Ty::WORD, false);
        self.push(Item::Native(length))
    }

    pub fn load_element(&mut self, ty: Type) -> Result<()> {
        let element = self.pop_vector_element(ty)?;
        // Guarded code takes the instruction's word for no class.
        let named = if self.cursor.is_guarded() && ty.is_reference() { self.basics.object } else { ty };
        self.push_from(element.place, element.ty(named))
    }

    pub fn store_element(&mut self, ty: Type) -> Result<()> {
        let value = self.pop()?;
        let element = self.pop_vector_element(ty)?;
        self.finish_store(&element, ty, value)
    }

    pub fn element_address(&mut self, ty: Type, is_read_only: bool) -> Result<()> {
        let element = self.pop_vector_element(ty)?;
        self.finish_address(&element, ty, is_read_only)
    }

    pub fn array_method(&mut self, array: Type, method: ArrayMethod, is_read_only: bool) -> Result<()> {
        let ty = array.array_element().ok_or_else(|| invalid("the type is no array"))?;
        let value = if method == ArrayMethod::Set { Some(self.pop()?) } else { None };
        let element = match (method, array.kind) {
            (ArrayMethod::New(_), _) => return Err(invalid("an array's constructor needs newobj")),
            (_, TypeKind::Array(_, 1)) => self.pop_row_element(array, ty)?,
            (_, TypeKind::Array(_, rank)) => self.pop_array_element(array, rank, ty)?,
            _ => self.pop_vector_element(ty)?,
        };
        match value {
            Some(value) => self.finish_store(&element, ty, value),
            None if method == ArrayMethod::Get => self.push_from(element.place, ty),
            None => self.finish_address(&element, ty, is_read_only),
        }
    }

    /// `newobj` on an array type.
    pub fn new_array(&mut self, ty: Type, count: usize) -> Result<()> {
        self.stack.index_under(count.wrapping_sub(1).min(u16::MAX.into()))?;
        let list = self.ir.temporary(4 * count as u32);
        for index in (0..count).rev() {
            let value = self.pop_scalar(Storage::Primitive(Primitive::I4))?;
            self.ir.assign(list.plus(4 * index as i32), value);
        }
        let args = [self.vtable(ty)?, self.ir.word(count), self.ir.pointer_to(list)];
        let array = self.ir.service_value(Service::NewArray, &args, Ty::WORD);
        // An array of one dimension that starts at zero is a vector.
        let may_be_vector = matches!(ty.kind, TypeKind::Array(_, 1));
        self.push(Item::Ref(
            array,
            if may_be_vector { KnownClass::AtLeast(ty) } else { KnownClass::Exactly(ty) },
        ))
    }

    fn pop_vector_element(&mut self, ty: Type) -> Result<Element> {
        let index = self.pop_index()?;
        let (array, class) = self.pop_object()?;
        if self.cursor.is_guarded() && !class.ty().is_some_and(|known| holds_elements_like(known, ty)) {
            self.ir.check_not_null(array);
            let element = self.vtable(ty)?;
            self.ir.service(Service::CheckVector, &[array, element]);
        }
        let length = self.ir.length_of(array);
        let place = self.checked_element(Address::at(array, object::ELEMENTS), index, length, ty)?;
        Ok(Element { array, class, place })
    }

    /// An element of an array of one dimension, which may be a vector.
    fn pop_row_element(&mut self, array_type: Type, ty: Type) -> Result<Element> {
        let index = self.pop_scalar(Storage::Primitive(Primitive::I4))?;
        let (array, class) = self.pop_object()?;
        self.guard(array, class, array_type)?;
        let base_size = Address::at(self.ir.vtable_of(array), offset_of!(VTable, base_size) as i32);
        let (start, of_vector) =
            (self.ir.load(Mem::I32, base_size, Alias::Immutable), self.ir.i32(object::ELEMENTS));
        let position = self.ir.variable(index);
        self.ir.when(Cond::Ne, start, of_vector, |ir| {
            let lower = Address::at(array, object::lower_offset(1, 0));
            let lower = ir.load(Mem::I32, lower, Alias::Immutable);
            let index = ir.binary(BinaryOp::Sub, index, lower);
            ir.assign(position, index);
        });
        let (position, length) = (self.ir.read(Mem::I32, position), self.ir.length_of(array));
        let start = self.ir.resize(start, Ty::WORD, false);
        let first = self.ir.binary(BinaryOp::Add, array, start);
        Ok(Element {
            array,
            class,
            place: self.checked_element(Address::at(first, 0), position, length, ty)?,
        })
    }

    fn pop_array_element(&mut self, array_type: Type, rank: u32, ty: Type) -> Result<Element> {
        let indexes = (0..rank).map(|_| self.pop_scalar(Storage::Primitive(Primitive::I4)));
        let indexes = indexes.collect::<Result<SmallVec<[Value; 4]>>>()?;
        let (array, class) = self.pop_object()?;
        self.guard(array, class, array_type)?;
        let mut position = self.ir.i32(0);
        for (dimension, &index) in indexes.iter().rev().enumerate() {
            let mut bound = |offset| self.ir.load(Mem::I32, Address::at(array, offset), Alias::Immutable);
            let length = bound(object::length_offset(dimension));
            let lower = bound(object::lower_offset(indexes.len(), dimension));
            let index = self.ir.binary(BinaryOp::Sub, index, lower);
            self.ir.check(Cond::GeU, index, length, Trap::IndexOutOfRange);
            let skipped = self.ir.binary(BinaryOp::Mul, position, length);
            position = self.ir.binary(BinaryOp::Add, skipped, index);
        }
        let place = self.element_at(Address::at(array, elements_offset(array_type)), position, ty)?;
        Ok(Element { array, class, place })
    }

    fn finish_store(&mut self, element: &Element, ty: Type, value: Item) -> Result<()> {
        let value = value.reinterpret(&mut self.ir, ty.storage);
        if let (true, &Item::Ref(object, class)) = (ty.is_reference(), &value) {
            self.check_covariant_store(element, object, class)?;
        }
        self.store(element.place, ty, value)
    }

    fn check_covariant_store(&mut self, element: &Element, object: Value, class: KnownClass) -> Result<()> {
        let root = self.basics.object;
        if let KnownClass::Exactly(array) = element.class
            && let Some(wanted) = array.array_element()
            && class.ty().unwrap_or(root).is_subtype_of(wanted)?
        {
            return Ok(());
        }
        let root = self.vtable(root)?;
        self.ir.when_not_null(object, |ir| {
            let (array, vtable) = (ir.vtable_of(element.array), ir.vtable_of(object));
            let target = ir.fixed_word(array, vtable::ELEMENT);
            ir.when(Cond::Ne, target, vtable, |ir| {
                ir.when(Cond::Ne, target, root, |ir| {
                    let (fits, no) = (ir.is_subtype(vtable, target), ir.i32(0));
                    ir.check(Cond::Eq, fits, no, Trap::ArrayTypeMismatch);
                });
            });
        });
        Ok(())
    }

    fn finish_address(&mut self, element: &Element, ty: Type, is_read_only: bool) -> Result<()> {
        if !is_read_only {
            // Only an array of references is checked.
            self.sharing.require_layout(&self.cursor, ty)?;
        }
        let is_known =
            matches!(element.class, KnownClass::Exactly(array) if array.array_element() == Some(ty));
        if ty.is_reference() && !is_read_only && !is_known && !has_no_subtypes(ty) {
            let array = self.ir.vtable_of(element.array);
            let (actual, expected) = (self.ir.fixed_word(array, vtable::ELEMENT), self.vtable(ty)?);
            self.ir.check(Cond::Ne, actual, expected, Trap::ArrayTypeMismatch);
        }
        self.push(Item::Address(element.place))
    }

    /// Element `index` of those at `first`, after a check against `length`.
    pub fn checked_element(
        &mut self,
        first: Address,
        index: Value,
        length: Value,
        ty: Type,
    ) -> Result<Place> {
        let width = self.ir.ty(index);
        let length = self.ir.resize(length, width, false);
        self.ir.check(Cond::GeU, index, length, Trap::IndexOutOfRange);
        self.element_at(first, index, ty)
    }

    fn element_at(&mut self, first: Address, index: Value, ty: Type) -> Result<Place> {
        let mut index = self.ir.resize(index, Ty::WORD, false);
        if ty.lacks_value_layout() {
            let size = self.size_from_context(ty)?;
            let index = Some((self.ir.binary(BinaryOp::Mul, index, size), 1));
            return Ok(Place { address: Address { index, ..first }, alias: Alias::Any });
        }
        let (size, alias) =
            (ty.size()?, if ty.is_reference() { Alias::ReferenceElement } else { Alias::Element });
        let scale = 1 << size.trailing_zeros().min(3);
        if scale != size {
            let factor = self.ir.word((size / scale) as usize);
            index = self.ir.binary(BinaryOp::Mul, index, factor);
        }
        Ok(Place { address: Address { index: Some((index, scale as u8)), ..first }, alias })
    }
}
