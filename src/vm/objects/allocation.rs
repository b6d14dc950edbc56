//! Making objects, strings and arrays, and collecting them.

use std::sync::atomic::Ordering::{AcqRel, Acquire};

use super::arrays::Array;
use super::by_ref::Storable;
use super::object::Object;
use super::scarcity;
use super::strings::Str;
use crate::abi::VTable;
use crate::abi::object::Bounds;
use crate::gc::{HandleKind, Mutator, Scarcity};
use crate::loader::{self, Known, LoadError, LoadErrorKind, Type, TypeKind, restraint};
use crate::vm::{Fault, Result, Thread};

/// As on .NET.
const LONGEST_STRING: u32 = 0x3fff_ffdf;

impl Thread {
    /// A zeroed object, box, array or string, or `None` if the heap is full.
    pub fn try_allocate(&self, vtable: &'static VTable, length: u32) -> Option<Object<'_>> {
        let object = self.mutator.allocate(vtable, length).map(Object);
        self.holds_nothing.set(false);
        let (finalizer, heap) = (&self.vm.finalizer, &self.vm.heap);
        // By the time that these objects die, they may have left no memory for the thread's stack.
        let is_due = vtable.has_finalizer && !finalizer.has_thread() && heap.collections() > 0;
        if is_due || finalizer.is_needed(heap) {
            finalizer.wake(self.vm);
        }
        object
    }

    pub fn allocate(&self, vtable: &'static VTable, length: u32) -> Result<Object<'_>> {
        if length > LONGEST_STRING && Type::of(vtable) == self.vm.loader.basics().string {
            return Err(self.out_of_memory());
        } else if self.vm.loader.library.longest_array.is_some_and(|longest| length > longest) {
            return Err(self.throw(Fault::OutOfMemory, "Array dimensions exceeded supported range."));
        }
        if self.vm.heap.scarcity() != Scarcity::None {
            scarcity::ration(self)?;
        }
        let mut object = self.try_allocate(vtable, length);
        if object.is_none() && self.vm.finalizer.catch_up(self)? {
            object = self.try_allocate(vtable, length);
        }
        object.ok_or_else(|| self.out_of_memory())
    }

    /// Tries again if `attempt` lacks memory that finalisers have yet to give up.
    pub(in crate::vm) fn insisting<T>(
        &self,
        attempt: impl Fn() -> loader::Result<T>,
    ) -> Result<loader::Result<T>> {
        let first = attempt();
        let lacks_memory = first.as_ref().is_err_and(|error| error.kind() == LoadErrorKind::OutOfMemory);
        // Under restraint, that error stands for a missing assembly.
        if lacks_memory && !restraint::is_on() && self.vm.finalizer.catch_up(self)? {
            return Ok(attempt());
        }
        Ok(first)
    }

    /// A zeroed object or box. No constructor runs.
    pub fn new_object(&self, ty: Type) -> Result<Object<'_>> {
        if ty.is_abstract() || !ty.is_closed() || ty.def().is_none() {
            return Err(self.throw(Fault::MemberAccess, &format!("Cannot create an instance of '{ty}'.")));
        }
        self.allocate(self.load(self.vm.vtable(ty))?, 0)
    }

    pub fn new_string(&self, text: &str) -> Result<Str<'_>> {
        self.new_string_utf16(&text.encode_utf16().collect::<Vec<_>>())
    }

    pub fn new_string_utf16(&self, chars: &[u16]) -> Result<Str<'_>> {
        self.load(self.insisting(|| self.try_new_string(chars))?)
    }

    /// A string of `length` NULs.
    pub fn allocate_string(&self, length: u32) -> Result<Str<'_>> {
        self.allocate(self.load(self.vm.vtable(self.vm.loader.basics().string))?, length).map(Str)
    }

    pub(in crate::vm) fn try_new_string(&self, chars: &[u16]) -> loader::Result<Str<'_>> {
        let vtable = self.vm.vtable(self.vm.loader.basics().string)?;
        let string = u32::try_from(chars.len()).ok().and_then(|length| self.try_allocate(vtable, length));
        let string = Str(string.ok_or_else(LoadError::out_of_memory)?);
        // SAFETY: nothing else has seen the string yet.
        unsafe { &mut *string.raw_chars() }.copy_from_slice(chars);
        Ok(string)
    }

    pub fn new_vector(&self, element: Type, length: usize) -> Result<Array<'_>> {
        let vtable = self.load(element.vector().and_then(|ty| self.vm.vtable(ty)))?;
        self.allocate(vtable, u32::try_from(length).unwrap_or(u32::MAX)).map(Array)
    }

    /// A vector with an element made from each item. Each is stored before the next is made.
    pub fn vector_of<'t, I, T: Storable<'t>>(
        &'t self,
        element: Type,
        items: impl IntoIterator<Item = I, IntoIter: ExactSizeIterator>,
        mut make: impl FnMut(I) -> Result<T>,
    ) -> Result<Array<'t>> {
        let items = items.into_iter();
        let array = self.new_vector(element, items.len())?;
        for (index, item) in items.enumerate() {
            let place = array.element(index).ok_or_else(|| self.fault(Fault::ArrayTypeMismatch))?;
            place.set(self, make(item)?);
        }
        Ok(array)
    }

    /// An array of type `ty`, with bounds for each of its dimensions.
    pub fn new_array(&self, ty: Type, bounds: &[Bounds]) -> Result<Array<'_>> {
        let mut total = 1u32;
        for &Bounds { length, lower } in bounds {
            let length = u32::try_from(length).map_err(|_| self.fault(Fault::Overflow))?;
            if length > 0 && lower.checked_add_unsigned(length - 1).is_none() {
                return Err(self.fault(Fault::ArgumentOutOfRange));
            }
            total = total.saturating_mul(length);
        }
        let stored = match (ty.kind, bounds) {
            (TypeKind::Vector(_), [Bounds { lower: 0, .. }]) => &[],
            (TypeKind::Array(_, rank), _) if rank as usize == bounds.len() => bounds,
            _ => return Err(self.throw(Fault::Argument, &format!("The bounds do not fit '{ty}'."))),
        };
        let array = Array(self.allocate(self.load(self.vm.vtable(ty))?, total)?);
        for (dimension, &bounds) in stored.iter().enumerate() {
            let [length, lower] = array.stored_bounds(dimension);
            // SAFETY: the array has bounds for each dimension.
            unsafe {
                length.write(bounds.length);
                lower.write(bounds.lower);
            }
        }
        Ok(array)
    }

    /// What an array type's constructor makes of its arguments (ECMA-335 II.14.2).
    pub fn construct_array(&self, ty: Type, args: &[i32]) -> Result<Array<'_>> {
        let from_zero = |&length: &i32| Bounds { length, lower: 0 };
        match (ty.kind, args) {
            (TypeKind::Array(element, 1), [length] | [0, length]) => {
                self.new_array(self.load(element.vector())?, &[from_zero(length)])
            }
            (TypeKind::Vector(element), [length, inner @ ..]) if !inner.is_empty() => {
                let length = u32::try_from(*length).map_err(|_| self.fault(Fault::Overflow))?;
                self.vector_of(element, 0..length, |_| self.construct_array(element, inner).map(Some))
            }
            (TypeKind::Array(_, rank), _) if args.len() == 2 * rank as usize => {
                let bounds = args.chunks(2).map(|pair| Bounds { lower: pair[0], length: pair[1] });
                self.new_array(ty, &bounds.collect::<Vec<_>>())
            }
            _ => self.new_array(ty, &args.iter().map(from_zero).collect::<Vec<_>>()),
        }
    }

    /// Collects the young objects, or all.
    pub fn collect(&self, full: bool) {
        self.collect_with(|mutator| mutator.collect(full));
    }

    /// Runs `work`, which may collect, and then sees to what has died.
    pub fn collect_with<R>(&self, work: impl FnOnce(&Mutator) -> R) -> R {
        let full_collections = || self.vm.heap.statistics().full_collections;
        let (before, result) = (full_collections(), work(&self.mutator));
        if full_collections() != before {
            self.vm.free_dead_units();
        }
        if self.vm.finalizer.is_needed(&self.vm.heap) {
            self.vm.finalizer.wake(self.vm);
        }
        result
    }

    /// Keeps an object, where it is, for as long as the runtime.
    pub fn make_immortal(&self, object: Object) {
        if self.vm.immortals.lock().insert(object.address()) {
            self.vm.heap.fix(object.0);
            self.vm.heap.new_handle(HandleKind::Strong, Some(object.0));
        }
    }

    /// The one `System.Type` of a type.
    pub fn type_object(&self, ty: Type) -> Result<Object<'_>> {
        self.load(self.try_type_object(ty))
    }

    pub(in crate::vm) fn try_type_object(&self, ty: Type) -> loader::Result<Object<'_>> {
        let mut address = ty.reflection.load(Acquire);
        if address == 0 {
            let handles = &self.vm.loader.library.handles;
            let vtable = self.vm.vtable(handles.type_class.resolve(self.vm.loader)?)?;
            let object = self.try_allocate(vtable, 0).ok_or_else(loader::LoadError::out_of_memory)?;
            object.field(handles.type_of_object)?.set(self, self.vm.type_handle(ty)?);
            self.make_immortal(object);
            address = ty
                .reflection
                .compare_exchange(0, object.address(), AcqRel, Acquire)
                .err()
                .unwrap_or(object.address());
        }
        // SAFETY: the object was made immortal before its address was published.
        Ok(unsafe { Object::from_address(address) })
    }

    /// The type that a `System.Type` stands for.
    pub fn type_of(&self, object: Object) -> Result<Type> {
        let handle = object.get(self, self.vm.loader.library.handles.type_of_object)?;
        // SAFETY: only the runtime fills that field.
        let ty = unsafe { self.vm.type_of_handle(handle) };
        ty.ok_or_else(|| self.throw(Fault::Argument, "The type was not made by the runtime."))
    }
}
