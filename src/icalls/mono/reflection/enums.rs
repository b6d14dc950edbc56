//! `System.Enum`

use super::objects::{Info, array_of};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::reflection::constants::{Constant, box_bits, is_signed, unbox_bits};
use crate::icalls::common::reflection::error::{Result, raise};
use crate::loader::{Primitive, Storage, Type, known};
use crate::vm::{Array, ByRef, Fault, Object, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Enum" {
        "get_hashcode()" => |_: &Thread, this: Object| hash(this),
        "get_value()" => |thread: &'t Thread, this: Object<'t>| box_bits(thread, underlying(this.ty())?, bits(this)),
        "GetEnumValuesAndNames(RuntimeType, uint64[]&, string[]&)" => members,
        "InternalBoxEnum(RuntimeType, int64)" =>
            |thread: &'t Thread, Info(ty): Info<Type>, bits: u64| box_bits(thread, ty, bits),
        "InternalCompareTo(object, object)" => compare,
        "InternalGetUnderlyingType(RuntimeType)" => |_: &Thread, Info(ty): Info<Type>| underlying(ty).map(Info),
        "InternalHasFlag(Enum)" => |_: &Thread, this: Object, flag: Object| bits(this) & bits(flag) == bits(flag),
    }
};

fn bits(boxed: Object) -> u64 {
    unbox_bits(boxed).map_or(0, |(_, bits)| bits)
}

fn underlying(ty: Type) -> Result<Type> {
    match ty.storage {
        Storage::Primitive(primitive) if ty.is_enum() => Ok(ty.loader.basics().primitive(primitive)),
        _ => Err(raise(Fault::Argument, "Type provided must be an Enum.")),
    }
}

/// What `GetHashCode` of the underlying type gives.
fn hash(boxed: Object) -> i32 {
    match unbox_bits(boxed) {
        Some((Primitive::I1, bits)) => bits as i32 ^ (bits as i32) << 8,
        Some((Primitive::I2, bits)) => i32::from(bits as u16) | (bits as i32) << 16,
        Some((Primitive::I8 | Primitive::U8, bits)) => (bits ^ bits >> 32) as i32,
        _ => bits(boxed) as i32,
    }
}

fn compare(_: &Thread, this: Object, other: Option<Object>) -> i32 {
    const DIFFERENT_TYPES: i32 = 2;
    match (unbox_bits(this), other) {
        (_, None) => 1,
        (Some((primitive, own)), Some(other)) if other.ty() == this.ty() => {
            let other = bits(other);
            (if is_signed(primitive) { (own as i64).cmp(&(other as i64)) } else { own.cmp(&other) }) as i32
        }
        _ => DIFFERENT_TYPES,
    }
}

/// Gives the members in the order of their declaration, and says whether their values ascend.
fn members(
    thread: &Thread,
    Info(ty): Info<Type>,
    values_out: ByRef<Option<Array>>,
    names_out: ByRef<Option<Array>>,
) -> Result<bool> {
    let (mut names, mut values) = (Vec::new(), Vec::new());
    for field in ty.def().map(|def| def.fields()).transpose()?.unwrap_or_default() {
        if let Some(Constant::Primitive(_, bits)) = Constant::of(field.owner.assembly, field.token)? {
            names.push(field.name);
            values.push(bits);
        }
    }
    let element = ty.loader.basics().primitive(Primitive::U8);
    values_out.set(thread, Some(thread.vector_of(element, &values, |&bits| Ok(bits))?));
    names_out.set(thread, Some(array_of(thread, known::String, names)?));
    Ok(values.is_sorted())
}
