//! Copying, boxing and unboxing values whose type is known only at run time.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::abi::{WORD, object};
use crate::loader::{self, Field, KnownField, Nullable, Primitive, Storage, Type};
use crate::vm::{Array, ByRef, Fault, Object, Result, Storable, Thread, delegates};

/// A variable, and its type. To make one from an address is `unsafe`, so that to use one is not.
#[derive(Clone, Copy)]
pub struct Variable<'t> {
    ty: Type,
    place: ByRef<'t, ()>,
}

impl<'t> Object<'t> {
    /// The value, if this is a box.
    pub fn unboxed(self) -> Option<Variable<'t>> {
        let ty = self.ty();
        if ty.is_reference() { None } else { Some(Variable { ty, place: self.value() }) }
    }

    /// An instance field, if the object has it.
    pub fn variable(self, field: Field) -> loader::Result<Option<Variable<'t>>> {
        if field.def.is_static() || !self.ty().lineage()?.any(|owner| owner == field.owner) {
            return Ok(None);
        }
        let start = if field.owner.is_reference() { self.start() } else { self.value() };
        // SAFETY: the object has this field.
        Ok(Some(unsafe { Variable::at(field.ty()?, start.address() + field.offset()? as usize) }))
    }
}

impl<'t> Variable<'t> {
    /// # Safety
    /// A variable of this type is at `address`, and stays there while the result is on the stack.
    #[inline]
    pub unsafe fn at(ty: Type, address: usize) -> Self {
        // SAFETY: the caller's promise.
        Self { ty, place: unsafe { ByRef::new(address) } }
    }

    #[inline]
    pub fn ty(self) -> Type {
        self.ty
    }

    #[inline]
    pub fn place(self) -> ByRef<'t, ()> {
        self.place
    }

    #[inline]
    pub fn address(self) -> usize {
        self.place.address()
    }

    /// An instance field, if this is a struct that has it.
    pub fn field(self, field: Field) -> loader::Result<Option<Self>> {
        if field.def.is_static() || field.owner != self.ty || self.ty.is_reference() {
            return Ok(None);
        }
        // SAFETY: the value has this field.
        Ok(Some(unsafe { Self::at(field.ty()?, self.address() + field.offset()? as usize) }))
    }

    /// A well-known field of this struct, which must have the size and kind of a `T`.
    pub fn known<T: Storable<'t>>(self, field: KnownField) -> loader::Result<ByRef<'t, T>> {
        if self.ty.is_reference() {
            return Err(field.unexpected(self.ty));
        }
        // SAFETY: a value of that type is here.
        unsafe { self.place.field(self.ty, field) }
    }

    /// The variable as a reference, if it is one. What is stored through that must suit its type.
    pub(in crate::vm) fn as_reference(self) -> Option<ByRef<'t, Option<Object<'t>>>> {
        // SAFETY: a variable of a reference type holds an object or null.
        if self.ty.is_reference() { Some(unsafe { ByRef::new(self.address()) }) } else { None }
    }

    /// The variable as a `T`, if it is a primitive or an unmanaged pointer of that size.
    #[inline]
    pub fn as_number<T: Storable<'t> + Default>(self) -> Option<ByRef<'t, T>> {
        let Storage::Primitive(primitive) = self.ty.storage else { return None };
        if primitive.size() as usize != size_of::<T>() || T::HAS_REFERENCES {
            return None;
        }
        // SAFETY: the variable is that large, and holds no reference.
        Some(unsafe { ByRef::new(self.address()) })
    }

    /// The bits of a primitive, zero-extended.
    pub fn bits(self) -> Option<u64> {
        let Storage::Primitive(primitive) = self.ty.storage else { return None };
        let mut bytes = [0; 8];
        // SAFETY: the variable is that large.
        unsafe { bytes.as_mut_ptr().copy_from(self.address() as *const u8, primitive.size() as usize) };
        Some(u64::from_le_bytes(bytes))
    }

    /// Gives a primitive the low bits of `bits`. False if this is none.
    pub fn set_bits(self, bits: u64) -> bool {
        let Storage::Primitive(primitive) = self.ty.storage else { return false };
        // SAFETY: the variable is that large.
        unsafe {
            (self.address() as *mut u8).copy_from(bits.to_le_bytes().as_ptr(), primitive.size() as usize)
        };
        true
    }

    /// Copies a variable of the same type, or of one that unboxes as this.
    pub fn assign(self, thread: &Thread, from: Variable) -> Result<()> {
        if from.ty != self.ty && !from.ty.unboxes_as(self.ty) {
            return Err(thread.fault(Fault::InvalidCast));
        }
        // SAFETY: the two have one layout.
        unsafe { copy(thread, self.ty, self.place, from.place, 1) }
    }

    /// Stores a boxed number, if this is a primitive with room for all the values of the number's type.
    pub fn widen(self, number: Object) -> bool {
        use Primitive::*;
        let (Storage::Primitive(from), Storage::Primitive(target)) = (number.ty().storage, self.ty.storage)
        else {
            return false;
        };
        let (bits, spare) = (number.unboxed().and_then(Variable::bits).unwrap_or(0), 64 - 8 * from.size());
        let is_signed = matches!(from, I1 | I2 | I4 | I8);
        let integer = if is_signed { i128::from((bits << spare) as i64 >> spare) } else { bits.into() };
        let widened = match (from, target) {
            _ if from == target => bits,
            (R4, R8) => f64::from(f32::from_bits(bits as u32)).to_bits(),
            (Bool | R4 | R8 | I | U, _) | (_, Bool | I | U) => return false,
            (_, R4) => (integer as f32).to_bits().into(),
            (_, R8) => (integer as f64).to_bits(),
            (U2, Char) | (Char, U2) => bits,
            _ if target.size() > from.size() && (!is_signed || matches!(target, I2 | I4 | I8)) => {
                integer as u64
            }
            _ => return false,
        };
        self.set_bits(widened)
    }

    /// What `box` makes of the value.
    pub fn boxed<'u>(self, thread: &'u Thread) -> Result<Option<Object<'u>>> {
        if self.ty.is_reference() {
            // SAFETY: a variable of a reference type holds an object or null.
            return Ok(unsafe { ByRef::<Option<Object>>::new(self.address()) }.get());
        } else if let Some(nullable) = self.ty.as_nullable() {
            let (has_value, value) = thread.load(self.parts(nullable))?;
            return if has_value.bits() == Some(0) { Ok(None) } else { value.boxed(thread) };
        }
        let boxed = thread.new_object(self.ty)?;
        // SAFETY: the box is of this type.
        unsafe { copy(thread, self.ty, boxed.value(), self.place, 1) }?;
        Ok(Some(boxed))
    }

    /// Stores what `unbox.any` makes of `object`. Null gives the default.
    pub fn unbox(self, thread: &Thread, object: Option<Object<'t>>) -> Result<()> {
        // SAFETY: one value of this type is here.
        let Some(object) = object else { return unsafe { clear(thread, self.ty, self.place, 1) } };
        if let Some(reference) = self.as_reference() {
            if thread.load(object.is_instance_of(self.ty))? {
                reference.set(thread, Some(object));
                return Ok(());
            }
        } else if let Some(nullable) = self.ty.as_nullable() {
            let (has_value, value) = thread.load(self.parts(nullable))?;
            value.unbox(thread, Some(object))?;
            has_value.set_bits(1);
            return Ok(());
        } else if let Some(value) = object.unboxed() {
            return self.assign(thread, value);
        }
        Err(thread.fault(Fault::InvalidCast))
    }

    /// The flag and the value of this `Nullable<T>`.
    fn parts(self, nullable: Nullable) -> loader::Result<(Self, Self)> {
        let part = |field| self.field(field)?.ok_or_else(|| self.ty.unloadable("it is not a nullable value"));
        Ok((part(nullable.flag_field()?)?, part(nullable.value_field()?)?))
    }
}

/// Copies `size` bytes that may hold references, and may overlap, with the write barrier.
///
/// # Safety
/// Both ranges are valid and aligned, and have their references at the same offsets.
pub unsafe fn move_references(thread: &Thread, to: usize, from: usize, size: usize) {
    let (target, source) = (to as *const AtomicUsize, from as *const AtomicUsize);
    // Word by word, so that no other thread sees half of a reference.
    // SAFETY: the caller's promise.
    let copy =
        |index: usize| unsafe { (*target.add(index)).store((*source.add(index)).load(Relaxed), Relaxed) };
    if to <= from {
        (0..size / WORD).for_each(copy)
    } else {
        (0..size / WORD).rev().for_each(copy)
    }
    thread.vm.heap.write_barrier_range(to, size);
}

/// Copies `count` values that lie one after another.
///
/// # Safety
/// Both pointers are to that many values of type `ty`.
pub unsafe fn copy(thread: &Thread, ty: Type, to: ByRef<()>, from: ByRef<()>, count: usize) -> Result<()> {
    let layout = thread.load(ty.value_layout())?;
    let size = layout.size as usize * count;
    // SAFETY: the caller's promise. A type with references is aligned.
    unsafe {
        if layout.references.is_empty() {
            std::ptr::copy(from.address() as *const u8, to.address() as *mut u8, size);
        } else {
            move_references(thread, to.address(), from.address(), size);
        }
    }
    Ok(())
}

/// Gives `count` values their default.
///
/// # Safety
/// The pointer is to that many values of type `ty`.
pub unsafe fn clear(thread: &Thread, ty: Type, first: ByRef<()>, count: usize) -> Result<()> {
    let layout = thread.load(ty.value_layout())?;
    let (size, words) = (layout.size as usize * count, first.address() as *const AtomicUsize);
    // SAFETY: the caller's promise. Zero is a value of every type, and one with references is aligned.
    unsafe {
        if layout.references.is_empty() {
            std::ptr::write_bytes(first.address() as *mut u8, 0, size);
        } else {
            // Word by word, so that the marker never sees half of a reference.
            (0..size / WORD).for_each(|index| (*words.add(index)).store(0, Relaxed));
        }
    }
    Ok(())
}

/// A shallow copy.
pub fn clone_object<'t>(thread: &'t Thread, original: Object<'t>) -> Result<Object<'t>> {
    let vtable = original.vtable();
    // SAFETY: a string's length is where an array's is.
    let length = if vtable.element_size == 0 { 0 } else { unsafe { Array::new(original) }.len() };
    let copy = thread.allocate(vtable, length as u32)?;
    let size = vtable.instance_size(length).unwrap_or(0).saturating_sub(object::FIELDS as usize);
    // SAFETY: the objects have one type and one size.
    unsafe { move_references(thread, copy.value().address(), original.value().address(), size) };
    delegates::adopt_clone(thread, original, copy);
    Ok(copy)
}
