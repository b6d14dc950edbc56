//! Values that lie one after another, and the arrays that hold them.

use super::choice::converter;
use super::converter::{Converter, Position};
use crate::abi::object::Bounds;
use crate::arch::CType;
use crate::icalls::common::interop::crossing::Crossing;
use crate::icalls::common::interop::directive::Directive;
use crate::icalls::common::interop::refusal::Planned;
use crate::icalls::common::pointer::Pointer;
use crate::loader::{Known, Type, TypeKind};
use crate::vm::{Array, Fault, Object, Result, Thread};

/// Values of one type that lie one after another.
pub struct Elements {
    pub ty: Type,
    pub converter: Box<dyn Converter>,
    pub managed_size: usize,
    pub native_size: usize,
}

impl Elements {
    pub fn new(ty: Type, directive: Directive, position: Position) -> Planned<Self> {
        Self::converted_by(ty, converter(ty, directive, position)?)
    }

    pub fn converted_by(ty: Type, converter: Box<dyn Converter>) -> Planned<Self> {
        Ok(Self { ty, managed_size: ty.size()? as usize, native_size: converter.c_type().size(), converter })
    }

    /// Whether a run of them is the same bytes on both sides.
    pub fn are_blittable(&self) -> bool {
        self.converter.is_blittable()
    }

    /// A new array of type `ty` for `count` of them, which are all in its last dimension.
    pub fn new_array<'t>(&self, thread: &'t Thread, ty: Type, count: usize) -> Result<Array<'t>> {
        let TypeKind::Array(_, rank) = ty.kind else { return thread.new_vector(self.ty, count) };
        let length = i32::try_from(count).map_err(|_| thread.fault(Fault::Overflow))?;
        let lengths = (1..=rank).map(|dimension| if dimension == rank { length } else { 1 });
        thread.new_array(ty, &lengths.map(|length| Bounds { length, lower: 0 }).collect::<Vec<_>>())
    }

    pub fn to_native(
        &self,
        cx: &Crossing<'_>,
        managed: Pointer,
        native: Pointer,
        count: usize,
    ) -> Result<()> {
        (0..count).try_for_each(|index| {
            let (managed, native) =
                (managed.plus(index * self.managed_size), native.plus(index * self.native_size));
            self.converter.to_native(cx, managed, native)
        })
    }

    pub fn to_managed(
        &self,
        cx: &Crossing<'_>,
        native: Pointer,
        managed: Pointer,
        count: usize,
    ) -> Result<()> {
        (0..count).try_for_each(|index| {
            let (managed, native) =
                (managed.plus(index * self.managed_size), native.plus(index * self.native_size));
            self.converter.to_managed(cx, native, managed)
        })
    }

    pub fn release(&self, native: Pointer, count: usize) {
        for index in 0..count {
            self.converter.release(native.plus(index * self.native_size));
        }
    }
}

/// A fixed number of values: the contents of a struct that is marked `InlineArray`.
pub struct Run {
    pub elements: Elements,
    pub count: usize,
}

impl Converter for Run {
    fn c_type(&self) -> CType {
        CType::Array(Box::new(self.elements.converter.c_type()), self.count)
    }

    fn is_blittable(&self) -> bool {
        self.elements.are_blittable()
    }

    fn to_native(&self, cx: &Crossing<'_>, managed: Pointer, native: Pointer) -> Result<()> {
        self.elements.to_native(cx, managed, native, self.count)
    }

    fn to_managed(&self, cx: &Crossing<'_>, native: Pointer, managed: Pointer) -> Result<()> {
        self.elements.to_managed(cx, native, managed, self.count)
    }

    fn release(&self, native: Pointer) {
        self.elements.release(native, self.count);
    }
}

/// An array of any rank whose elements lie inside a struct: `ByValArray`. Null gives zeros.
pub struct InlineArray {
    pub ty: Type,
    pub run: Run,
}

impl Converter for InlineArray {
    fn c_type(&self) -> CType {
        self.run.c_type()
    }

    fn to_native(&self, cx: &Crossing<'_>, managed: Pointer, native: Pointer) -> Result<()> {
        let Some(array) = managed.get::<Option<Array>>() else {
            native.write(&vec![0; self.run.count * self.run.elements.native_size]);
            return Ok(());
        };
        let too_short = || cx.throw(Fault::Argument, "The array is shorter than its field's SizeConst.");
        let first = array.range(0, self.run.count).ok_or_else(too_short)?;
        // SAFETY: the array has as many elements as the run.
        self.run.to_native(cx, unsafe { Pointer::to(first) }, native)
    }

    /// C does not know a matrix's shape, so the new one takes that of the old.
    fn to_managed(&self, cx: &Crossing<'_>, native: Pointer, managed: Pointer) -> Result<()> {
        let array = match managed.get::<Option<Array>>() {
            Some(old) if old.rank() > 1 && old.len() == self.run.count => {
                let bounds: Vec<_> = (0..old.rank()).filter_map(|dimension| old.bounds(dimension)).collect();
                cx.new_array(self.ty, &bounds)?
            }
            _ => self.run.elements.new_array(cx, self.ty, self.run.count)?,
        };
        managed.set(cx, Some(array));
        // SAFETY: the array has as many elements as the run.
        self.run.to_managed(cx, native, unsafe { Pointer::to_elements(array) })
    }

    fn release(&self, native: Pointer) {
        self.run.release(native);
    }
}

/// An `ArrayWithOffset`, with the offsets of its two fields. C gets a pointer into the array.
pub struct WithOffset {
    array: usize,
    offset: usize,
}

impl WithOffset {
    pub fn new(ty: Type) -> Planned<Self> {
        let [array, offset] =
            ty.loader.library.interop.array_with_offset.map(|field| field.resolve(ty.loader)?.offset());
        Ok(Self { array: array? as usize, offset: offset? as usize })
    }
}

impl Converter for WithOffset {
    fn to_native(&self, cx: &Crossing<'_>, managed: Pointer, native: Pointer) -> Result<()> {
        let Some(object) = managed.plus(self.array).get::<Option<Object>>() else {
            native.set(cx, 0usize);
            return Ok(());
        };
        let offset = managed.plus(self.offset).get::<u32>() as usize;
        match object.as_array() {
            Some(array) if array.with_bytes(|bytes| offset <= bytes.len()) == Some(true) => {
                native.set(cx, cx.pins.add(array.address()) + array.vtable().base_size as usize + offset);
                Ok(())
            }
            _ => Err(
                cx.throw(Fault::Argument, "An ArrayWithOffset must point into an array without references.")
            ),
        }
    }

    fn to_managed(&self, cx: &Crossing<'_>, _: Pointer, _: Pointer) -> Result<()> {
        Err(cx.throw(Fault::MarshalDirective, "An ArrayWithOffset cannot come from unmanaged code."))
    }
}
