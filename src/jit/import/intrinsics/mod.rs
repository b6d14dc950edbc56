//! The expansion of each [`Intrinsic`]. The class library says which of its methods those are.
//!
//! An intrinsic takes its arguments from the stack and leaves its result there. It also serves as the body of
//! the method, for callers that reach it through an entry.

mod atomics;
mod data;
mod enums;
mod lanes;
mod leaves;
mod numbers;
mod platform;
mod types;
mod vectors;

use crate::ir::UnaryOp;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::{Deferred, Item};
use crate::loader::{Intrinsic, Method, Primitive, Result, Storage};

pub type Expansion = for<'a> fn(&mut Importer<'a>, Method) -> Result<()>;

/// The expansion of a call of `method` with the arguments on the stack of `caller`, or with any, if there is one.
pub fn find(method: Method, caller: Option<&Importer<'_>>) -> Result<Option<Expansion>> {
    let Some(intrinsic) = method.def.intrinsic() else { return Ok(None) };
    let stack = caller.map_or(&[][..], |caller| caller.stack.items());
    let top_is = |test: fn(&Deferred) -> bool| matches!(stack.last(), Some(Item::Deferred(top)) if test(top));
    let first = method.signature()?.params.first().map(|param| param.storage);
    let extended = caller.filter(|caller| caller.compiler.options.uses_extensions);
    let takes_float = matches!(first, Some(Storage::Primitive(Primitive::R4 | Primitive::R8)));
    Ok(Some(match intrinsic {
        Intrinsic::EmptyConstructor => |importer, _| importer.stack.pop().map(drop),
        Intrinsic::TypeOfObject => types::type_of_object,
        Intrinsic::TypeOfHandle if top_is(|top| matches!(top, Deferred::Token(_))) => types::type_of_token,
        Intrinsic::TypeEquality => types::equality,
        Intrinsic::IsValueType if top_is(|top| matches!(top, Deferred::TypeOf(_))) => types::is_value_type,
        Intrinsic::HasReferences => types::has_references,
        Intrinsic::IsPrimitive if top_is(|top| matches!(top, Deferred::TypeOf(_))) => types::is_primitive,
        Intrinsic::IsEnum if top_is(|top| matches!(top, Deferred::TypeOf(_))) => types::is_enum,
        Intrinsic::IsBitwiseEquatable => types::is_bitwise_equatable,
        Intrinsic::HandleOfObject => types::handle_of_object,
        Intrinsic::AddressOfHandle
            if top_is(|top| matches!(top, Deferred::Token(_) | Deferred::MemberToken(_))) =>
        {
            types::address_of_handle
        }
        Intrinsic::SpanOfField if data::spanned_field(method, stack).is_some() => data::span_of_field,
        Intrinsic::FillArray if caller.and_then(data::short_filling).is_some() => data::fill_array,
        Intrinsic::Unsupported => |importer, _| importer.push_bool(false),
        Intrinsic::IsAccelerated => {
            |importer, _| importer.push_bool(importer.compiler.options.uses_extensions)
        }
        Intrinsic::Vector => return Ok(extended.and_then(|caller| vectors::find(caller, method))),
        Intrinsic::Platform => return Ok(platform::find(extended, method)),
        Intrinsic::Bits | Intrinsic::Rounding | Intrinsic::WideProduct if extended.is_some() => {
            return numbers::find(method);
        }

        Intrinsic::Mathematics if extended.is_some() => return leaves::mathematics(method),
        Intrinsic::MoveBytes if extended.is_some() => leaves::move_bytes,
        Intrinsic::TargetOfHandle if extended.is_some() => data::target_of_handle,

        Intrinsic::Length => data::length,
        Intrinsic::NewString => data::new_string,
        Intrinsic::Character => data::character,
        Intrinsic::OffsetToCharacters => data::offset_to_characters,
        Intrinsic::FirstElement => data::first_element,
        Intrinsic::GetElement => data::get_element,
        Intrinsic::SetElement => data::set_element,
        Intrinsic::Reinterpret => data::reinterpret,
        Intrinsic::SetByReference => data::set_by_reference,
        Intrinsic::GetByReference => data::get_by_reference,
        Intrinsic::HasFlag if enums::are_boxes_of_one_enum(stack) => enums::has_flag,
        Intrinsic::CompareEnums => enums::compare,
        Intrinsic::KeepAlive => data::keep_alive,
        Intrinsic::SquareRoot => |importer, _| importer.unary(UnaryOp::Sqrt),
        Intrinsic::Absolute if takes_float => |importer, _| importer.unary(UnaryOp::Abs),

        Intrinsic::Fence => atomics::fence,
        Intrinsic::Atomic => return atomics::find(method),
        // With other arguments, these run their CIL.
        Intrinsic::TypeOfHandle
        | Intrinsic::IsValueType
        | Intrinsic::IsPrimitive
        | Intrinsic::IsEnum
        | Intrinsic::AddressOfHandle
        | Intrinsic::SpanOfField
        | Intrinsic::FillArray
        | Intrinsic::HasFlag
        | Intrinsic::Bits
        | Intrinsic::Rounding
        | Intrinsic::WideProduct
        | Intrinsic::Mathematics
        | Intrinsic::MoveBytes
        | Intrinsic::TargetOfHandle
        | Intrinsic::Absolute => return Ok(None),
    }))
}
