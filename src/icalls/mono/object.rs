//! `System.Object` and `System.ValueType`.

use crate::icalls::binding::{Class, bindings};
use crate::loader::{Field, Primitive, Storage};
use crate::vm::{Array, ByRef, Fault, Object, Result, Thread, Variable, values};

pub const BINDINGS: &[Class] = bindings! {
    "System.Object" {
        "MemberwiseClone()" => values::clone_object,
        "InternalGetHashCode(object)" => |_: &Thread, object: Option<Object>| object.map_or(0, Object::identity_hash),
    }
    "System.ValueType" {
        "InternalEquals(object, object, object[]&)" => equals,
        "InternalGetHashCode(object, object[]&)" => hash,
    }
};

/// The fields of a boxed value: the primitives as numbers, and the rest with their records.
#[derive(Default)]
struct Fields {
    numbers: Vec<u64>,
    others: Vec<Field>,
}

impl Fields {
    fn of(thread: &Thread, value: Object) -> Result<Self> {
        let (owner, mut fields) = (value.ty(), Fields::default());
        let defs = thread.load(owner.def().map(|def| def.fields()).transpose())?.unwrap_or_default();
        for field in defs.iter().filter(|def| !def.is_static()).map(|def| Field { owner, def }) {
            match number(variable(thread, value, field)?) {
                Some(number) => fields.numbers.push(number),
                None => fields.others.push(field),
            }
        }
        Ok(fields)
    }
}

fn variable<'t>(thread: &Thread, value: Object<'t>, field: Field) -> Result<Variable<'t>> {
    thread.load(value.variable(field))?.ok_or_else(|| thread.fault(Fault::InvalidCast))
}

/// For a primitive, a number that is the same for two values just if `Equals` holds for them.
fn number(variable: Variable) -> Option<u64> {
    let bits = variable.bits()?;
    let float = match variable.ty().storage {
        Storage::Primitive(Primitive::R4) => f32::from_bits(bits as u32).into(),
        Storage::Primitive(Primitive::R8) => f64::from_bits(bits),
        _ => return Some(bits),
    };
    // Adding zero makes a negative zero positive.
    Some((if float.is_nan() { f64::NAN } else { float + 0.0 }).to_bits())
}

/// Gives the library, to compare or hash itself, each of these fields of each of the values.
fn hand_back(thread: &Thread, fields: &[Field], values: &[Object], out: ByRef<Option<Array>>) -> Result<()> {
    let boxed = |index: usize| {
        variable(thread, values[index % values.len()], fields[index / values.len()])?.boxed(thread)
    };
    let all = || thread.vector_of(thread.vm.loader.basics().object, 0..fields.len() * values.len(), boxed);
    out.set(thread, (!fields.is_empty()).then(all).transpose()?);
    Ok(())
}

/// True if the values are equal; false if they differ, or if that depends on the fields that are handed back.
fn equals(thread: &Thread, a: Object, b: Option<Object>, pairs: ByRef<Option<Array>>) -> Result<bool> {
    pairs.set(thread, None);
    let Some(b) = b.filter(|b| b.ty() == a.ty()) else { return Ok(false) };
    let fields = Fields::of(thread, a)?;
    if fields.numbers != Fields::of(thread, b)?.numbers {
        return Ok(false);
    }
    hand_back(thread, &fields.others, &[a, b], pairs)?;
    Ok(fields.others.is_empty())
}

fn hash(thread: &Thread, value: Object, others: ByRef<Option<Array>>) -> Result<i32> {
    let fields = Fields::of(thread, value)?;
    hand_back(thread, &fields.others, &[value], others)?;
    let mix =
        |hash: u32, number: &u64| hash.wrapping_mul(0x9e37_79b1) ^ *number as u32 ^ (number >> 32) as u32;
    Ok(fields.numbers.iter().fold(0, mix) as i32)
}
