//! Methods of the core library that the importer expands itself, because their CIL is absent, wrong or slow.
//!
//! An intrinsic takes its arguments from the stack and leaves its result there. It also serves as the body of
//! the method, for callers that reach it through an entry.

mod atomics;
mod data;
mod types;

use super::{Deferred, Importer, Item};
use crate::ir::UnaryOp;
use crate::loader::{Method, Primitive, Result, Storage};

pub type Intrinsic = for<'a> fn(&mut Importer<'a>, Method) -> Result<()>;

/// The expansion of a call of `method` with the arguments at the top of `stack`, if there is one.
pub fn find(method: Method, stack: &[Item]) -> Result<Option<Intrinsic>> {
    let class = method.def.owner;
    if !class.assembly.is_core {
        return Ok(None);
    }
    let top_is = |test: fn(&Deferred) -> bool| matches!(stack.last(), Some(Item::Deferred(top)) if test(top));
    let first = method.signature()?.params.first().map(|param| param.storage);
    let takes_float = matches!(first, Some(Storage::Primitive(Primitive::R4 | Primitive::R8)));
    Ok(Some(match (class.name, method.def.name) {
        // The constructor of a struct may call these too, with its pointer.
        ("Object" | "ValueType", ".ctor") => |importer, _| importer.pop_raw().map(drop),
        ("Object", "GetType") => types::type_of_object,
        ("Type", "GetTypeFromHandle") if top_is(|top| matches!(top, Deferred::Token(_))) => {
            types::type_of_token
        }
        ("Type", "op_Equality" | "op_Inequality") => types::equality,
        ("Type", "get_IsValueType") if top_is(|top| matches!(top, Deferred::TypeOf(_))) => {
            types::is_value_type
        }
        ("RuntimeHelpers", "IsReferenceOrContainsReferences") => types::has_references,

        ("String" | "Array", "get_Length") => data::length,
        ("String", "get_Chars") => data::character,
        ("RuntimeHelpers", "get_OffsetToStringData") => data::offset_to_characters,
        ("Array", "GetRawSzArrayData") => data::first_element,
        ("Array", "GetGenericValueImpl" | "GetGenericValue_icall") => data::get_element,
        ("Array", "SetGenericValueImpl" | "SetGenericValue_icall") => data::set_element,
        ("Array", "UnsafeMov") => data::reinterpret,
        ("ByReference`1", ".ctor") => data::set_by_reference,
        ("ByReference`1", "get_Value") => data::get_by_reference,
        ("GC", "KeepAlive") => data::keep_alive,
        ("Math" | "MathF", "Sqrt") => |importer, _| importer.unary(UnaryOp::Sqrt),
        ("Math" | "MathF", "Abs") if takes_float => |importer, _| importer.unary(UnaryOp::Abs),

        ("Interlocked" | "Thread", "MemoryBarrier") => atomics::fence,
        ("Interlocked" | "Volatile", _) | ("Thread", "VolatileRead" | "VolatileWrite") => {
            return atomics::find(method);
        }
        _ => return Ok(None),
    }))
}
