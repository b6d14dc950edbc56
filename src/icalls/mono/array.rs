//! `System.Array`

use crate::abi::object::Bounds;
use crate::icalls::binding::{Class, bindings};
use crate::loader::{Storage, Type, TypeKind};
use crate::vm::{Array, Fault, Object, Result, Thread, Variable, values};

pub const BINDINGS: &[Class] = bindings! {
    "System.Array" {
        "GetRank()" => |_: &Thread, this: Array| this.rank() as i32,
        "GetLength(int32)" => |thread: &Thread, this: Array, dimension: i32| Result::Ok(bounds(thread, this, dimension)?.length),
        "GetLowerBound(int32)" => |thread: &Thread, this: Array, dimension: i32| Result::Ok(bounds(thread, this, dimension)?.lower),
        "GetValueImpl(int32)" => get,
        "SetValueImpl(object, int32)" => set,
        "GetValue(int32[])" => |thread: &'t Thread, this: Array<'t>, at: Option<Array<'t>>| get(thread, this, position(thread, this, at)?),
        "SetValue(object, int32[])" => |thread: &Thread, this: Array, value: Option<Object>, at: Option<Array>| {
            set(thread, this, value, position(thread, this, at)?)
        },
        "FastCopy(Array, int32, Array, int32, int32)" => copy,
        "ClearInternal(Array, int32, int32)" => clear,
        "CreateInstanceImpl(Type, int32[], int32[])" => create,
    }
};

fn bounds(thread: &Thread, array: Array, dimension: i32) -> Result<Bounds> {
    array.bounds(dimension as usize).ok_or_else(|| thread.fault(Fault::IndexOutOfRange))
}

/// The number of the element that has these indexes.
fn position(thread: &Thread, array: Array, indexes: Option<Array>) -> Result<u32> {
    let indexes = indexes.ok_or_else(|| thread.throw(Fault::ArgumentNull, "indices"))?;
    if indexes.len() != array.rank() {
        return Err(thread.throw(Fault::Argument, "Indices length does not match the array rank."));
    }
    indexes.iter::<i32>().zip(0..).try_fold(0, |position, (index, dimension)| {
        let Bounds { length, lower } = bounds(thread, array, dimension)?;
        let offset = Some(index.wrapping_sub(lower) as u32).filter(|&offset| offset < length as u32);
        Ok(position * length as u32 + offset.ok_or_else(|| thread.fault(Fault::IndexOutOfRange))?)
    })
}

/// An element, unless its values cannot be boxed.
fn element<'t>(thread: &Thread, array: Array<'t>, position: u32) -> Result<Variable<'t>> {
    if matches!(array.element_type().kind, TypeKind::Pointer(_)) {
        return Err(thread.throw(Fault::NotSupported, "Type is not supported."));
    }
    array.variable(position as usize).ok_or_else(|| thread.fault(Fault::IndexOutOfRange))
}

fn get<'t>(thread: &'t Thread, array: Array<'t>, position: u32) -> Result<Option<Object<'t>>> {
    element(thread, array, position)?.boxed(thread)
}

fn set(thread: &Thread, array: Array, value: Option<Object>, position: u32) -> Result<()> {
    let (ty, element) = (array.element_type(), element(thread, array, position)?);
    let is_number = |ty: Type| matches!(ty.storage, Storage::Primitive(_));
    match value.filter(|value| value.ty() != ty && is_number(value.ty()) && is_number(ty)) {
        Some(_) if ty.is_enum() => Err(thread.fault(Fault::InvalidCast)),
        Some(number) if element.widen(number) => Ok(()),
        Some(_) => Err(thread.throw(Fault::Argument, "Cannot widen from source type to target type.")),
        None => element.unbox(thread, value),
    }
}

/// False sends the library down its slow path, which converts each element and reports errors.
fn copy(thread: &Thread, source: Array, from: u32, target: Array, to: u32, count: u32) -> Result<bool> {
    let ty = source.element_type();
    let is_alike = source.ty() == target.ty() || {
        let other = target.element_type();
        let is_upcast = ty.is_reference() && thread.load(ty.is_subtype_of(other))?;
        source.rank() == target.rank() && (is_upcast || ty.unboxes_as(other))
    };
    let has_offsets = |array: Array| array.bounds(0).is_some_and(|bounds| bounds.lower != 0);
    let ranges = source.range(from as usize, count as usize).zip(target.range(to as usize, count as usize));
    match ranges.filter(|_| is_alike && !has_offsets(source) && !has_offsets(target)) {
        // SAFETY: both ranges are in their arrays, and the target takes each element as it is.
        Some((from, to)) => unsafe { values::copy(thread, ty, to, from, count as usize) }.map(|()| true),
        None => Ok(false),
    }
}

fn clear(thread: &Thread, array: Array, start: u32, count: u32) -> Result<()> {
    let first =
        array.range(start as usize, count as usize).ok_or_else(|| thread.fault(Fault::IndexOutOfRange))?;
    // SAFETY: the array has that many elements from there on.
    unsafe { values::clear(thread, array.element_type(), first, count as usize) }
}

fn create<'t>(
    thread: &'t Thread,
    element: Object<'t>,
    lengths: Array<'t>,
    lowers: Option<Array<'t>>,
) -> Result<Array<'t>> {
    let lowers = lowers.into_iter().flat_map(Array::iter::<i32>).chain(std::iter::repeat(0));
    let bounds: Vec<_> = lengths.iter().zip(lowers).map(|(length, lower)| Bounds { length, lower }).collect();
    if bounds.iter().any(|bounds| bounds.length < 0) {
        return Err(thread.throw(Fault::ArgumentOutOfRange, "lengths"));
    }
    let element = thread.type_of(element)?;
    let kind = match bounds[..] {
        [Bounds { lower: 0, .. }] => TypeKind::Vector(element),
        _ => TypeKind::Array(element, bounds.len() as u32),
    };
    thread.new_array(thread.load(thread.vm.loader.intern(kind))?, &bounds)
}
