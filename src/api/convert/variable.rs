//! Managed variables whose types are known at run time.

use std::mem::MaybeUninit;

use super::target_of;
use crate::api::Error;
use crate::api::link::{Call, Failure, Step};
use crate::loader::{Field, Storage, Type};
use crate::vm::{self, Array, ByRef, Storable};

/// Room for a small temporary. It must be on the stack, where the collector sees what it holds.
pub struct Scratch(MaybeUninit<[u64; 4]>);

impl Scratch {
    pub const EMPTY: Scratch = Scratch(MaybeUninit::uninit());

    /// Stores two words, and returns their address.
    #[inline(always)]
    pub fn hold(&mut self, words: [usize; 2]) -> usize {
        let start = self.0.as_mut_ptr().cast::<[usize; 2]>();
        // SAFETY: there is room for them.
        unsafe { start.write(words) };
        start.expose_provenance()
    }
}

/// Room for an argument, and for a reference to it.
pub struct Room {
    pub value: Scratch,
    pointer: MaybeUninit<usize>,
}

impl Room {
    pub const EMPTY: Room = Room { value: Scratch::EMPTY, pointer: MaybeUninit::uninit() };

    /// Stores an address, and returns where.
    #[inline(always)]
    pub fn point_to(&mut self, address: usize) -> usize {
        std::ptr::from_mut(self.pointer.write(address)).expose_provenance()
    }

    /// # Safety
    /// It has been made to [point](Room::point_to) to something.
    pub unsafe fn target(&self) -> usize {
        // SAFETY: the caller's promise.
        unsafe { self.pointer.assume_init() }
    }
}

/// A variable, whose misuse is the host's mistake and so no exception.
#[derive(Clone, Copy)]
pub struct Variable<'a>(vm::Variable<'a>);

impl<'a> Variable<'a> {
    /// # Safety
    /// A variable of this type is at `address`, and stays there while the result is on the stack.
    #[inline]
    pub unsafe fn at(ty: Type, address: usize) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { vm::Variable::at(ty, address) })
    }

    /// A new variable that holds zero: in `scratch` if it fits, and otherwise on the heap.
    #[inline(always)]
    pub fn temporary(call: Call<'_>, ty: Type, scratch: &'a mut Scratch) -> Step<Self> {
        let words = scratch.0.write([0; 4]);
        if ty.storage == Storage::Struct
            && let Some(boxed) = Self::box_if_large(call, ty)?
        {
            words[0] = boxed.address() as u64;
            // SAFETY: the box is of this type, and the words keep it.
            return Ok(unsafe { Self::at(ty, boxed.value().address()) });
        }
        // SAFETY: the words are large enough, and zero is a value of every type.
        Ok(unsafe { Self::at(ty, words.as_mut_ptr().expose_provenance()) })
    }

    fn box_if_large(call: Call<'_>, ty: Type) -> Step<Option<vm::Object<'_>>> {
        Ok((ty.size()? as usize > size_of::<Scratch>()).then(|| call.thread.new_object(ty)).transpose()?)
    }

    pub fn element(array: Array<'a>, index: usize) -> Step<Self> {
        let outside = || Error::Mismatch(format!("The array has no element {index}."));
        Ok(Self(array.variable(index).ok_or_else(outside)?))
    }

    pub fn static_field(call: Call<'a>, field: Field) -> Step<Self> {
        Ok(Self(call.thread.vm.statics.field(call.thread, field)?))
    }

    /// An instance field of an object or a box.
    pub fn field_of(object: vm::Object<'a>, field: Field) -> Step<Self> {
        object.variable(field)?.map(Self).ok_or_else(|| no_field(field, object.ty()))
    }

    /// An instance field of this struct.
    pub fn field(self, field: Field) -> Step<Self> {
        if !self.ty().is_value_type() {
            return Err(self.mismatch("a struct"));
        }
        self.0.field(field)?.map(Self).ok_or_else(|| no_field(field, self.ty()))
    }

    #[inline]
    pub fn ty(self) -> Type {
        self.0.ty()
    }

    #[inline]
    pub fn address(self) -> usize {
        self.0.address()
    }

    /// What it refers to if it is a `ref`, and otherwise itself.
    #[inline(always)]
    pub fn target(self) -> Step<Self> {
        if self.ty().storage != Storage::ByRef {
            return Ok(self);
        }
        // SAFETY: such a variable has an address.
        let address = unsafe { std::ptr::with_exposed_provenance::<usize>(self.address()).read() };
        match target_of(self.ty()) {
            // SAFETY: it is that of a variable of this type, which the reference keeps where it is.
            Some(ty) if address != 0 => Ok(unsafe { Self::at(ty, address) }),
            _ => Err(self.mismatch("null")),
        }
    }

    /// The object, if this is a reference to one.
    #[inline]
    pub fn reference(self) -> Option<vm::Object<'a>> {
        // SAFETY: a variable of a reference type holds an object or null.
        self.ty().is_reference().then(|| unsafe { ByRef::<Option<vm::Object>>::new(self.address()) }.get())?
    }

    /// The variable as a `T`, if it is a primitive of that size.
    #[inline]
    pub fn bits<T: Storable<'a> + Default>(self) -> Option<ByRef<'a, T>> {
        self.0.as_number()
    }

    /// The value as an object: boxed, unless it is a reference.
    pub fn object(self, call: Call<'_>) -> Step<Option<vm::Object<'_>>> {
        if !can_be_object(self.ty()) {
            return Err(self.mismatch("an object"));
        }
        Ok(self.0.boxed(call.thread)?)
    }

    /// Stores a reference, or the value in a box.
    pub fn set_object(self, call: Call<'_>, object: Option<vm::Object>) -> Step<()> {
        let fits = match object {
            None => self.is_nullable(),
            Some(object) if self.ty().is_reference() => object.is_instance_of(self.ty())?,
            Some(object) => object.ty().unboxes_as(self.ty().nullable_value().unwrap_or(self.ty())),
        };
        if !fits {
            return Err(self.mismatch(&object.map_or("null".into(), |object| format!("'{}'", object.ty()))));
        }
        Ok(self.0.unbox(call.thread, object)?)
    }

    pub fn is_nullable(self) -> bool {
        self.ty().is_reference() || self.ty().nullable_value().is_some()
    }

    /// Copies a variable of the same type.
    pub fn assign(self, call: Call<'_>, from: Variable<'_>) -> Step<()> {
        if from.ty() != self.ty() {
            return Err(self.mismatch(&format!("'{}'", from.ty())));
        }
        Ok(self.0.assign(call.thread, from.0)?)
    }

    #[cold]
    pub fn mismatch(self, other: &str) -> Failure {
        Error::Mismatch(format!("There is no conversion between '{}' and {other}.", self.ty().short_name()))
            .into()
    }
}

fn no_field(field: Field, ty: Type) -> Failure {
    Error::Mismatch(format!("'{field}' is no instance field of '{ty}'.")).into()
}

/// Whether a value of this type is an object, or can be put in a box.
pub fn can_be_object(ty: Type) -> bool {
    ty.is_reference()
        || ty.is_value_type() && ty.storage != Storage::Void && matches!(ty.is_by_ref_like(), Ok(false))
}
