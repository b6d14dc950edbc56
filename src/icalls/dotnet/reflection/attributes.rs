//! Decoding custom attributes. The library chooses them, and sets their named arguments.

use super::objects::{QCallAssembly, give_type, method_of, module_object};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::records::Handle;
use crate::icalls::common::reflection::attribute_values::{Decoder, PROLOG, damaged};
use crate::icalls::common::reflection::error::{Result, vector};
use crate::icalls::common::reflection::invoke::construct;
use crate::icalls::dotnet::arguments::{Bool, OnStack, QCall};
use crate::loader::{Assembly, Type, dotnet};
use crate::metadata::blob::Reader;
use crate::vm::{ByRef, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "QCall" {
        "CustomAttribute_CreateCustomAttributeInstance" => instantiate,
        "CustomAttribute_CreatePropertyOrFieldData" => named_argument,
        "CustomAttribute_ParseAttributeUsageAttribute" => usage,
    }
};

/// The library resolves the name, in the assembly's load context.
fn find_type(thread: &Thread, assembly: &'static Assembly, name: &str) -> Result<Type> {
    let resolve = thread.known(dotnet::TypeNameResolver::GetTypeReferencedByCustomAttribute)?;
    Ok(thread
        .type_of(thread.call(resolve, &[&thread.new_string(name)?, &module_object(thread, assembly)?])?)?)
}

/// What is left of a blob.
fn rest(cursor: ByRef<usize>, end: usize) -> &'static [u8] {
    match end.saturating_sub(cursor.get()) {
        0 => &[],
        // SAFETY: the library has both addresses from `MetadataImport`, and an image lasts as long as the runtime.
        length => unsafe {
            std::slice::from_raw_parts(std::ptr::with_exposed_provenance(cursor.get()), length)
        },
    }
}

#[allow(clippy::too_many_arguments, reason = "the signature is the library's")]
fn instantiate<'t>(
    thread: &'t Thread,
    QCall(Handle(assembly)): QCallAssembly,
    _class: OnStack,
    constructor: OnStack,
    cursor: ByRef<usize>,
    end: usize,
    named_count: ByRef<u32>,
    result: OnStack<'t>,
) -> Result<()> {
    let constructor = method_of(thread, constructor.object(thread)?)?;
    let blob = rest(cursor, end).strip_prefix(PROLOG).ok_or_else(damaged)?;
    let mut decoder = Decoder::within(thread, assembly, blob, find_type);
    let any = thread.vm.loader.basics().object;
    let args = vector(thread, any, &constructor.signature()?.params, |&ty| decoder.value(ty))?;
    named_count.set(thread, decoder.named_count()?.into());
    cursor.set(thread, end - decoder.remaining());
    result.set(thread, construct(thread, constructor, Some(args))?);
    Ok(())
}

#[allow(clippy::too_many_arguments, reason = "the signature is the library's")]
fn named_argument<'t>(
    thread: &'t Thread,
    QCall(Handle(assembly)): QCallAssembly,
    cursor: ByRef<usize>,
    end: usize,
    name: OnStack<'t>,
    is_property: ByRef<u32>,
    ty: OnStack<'t>,
    value: OnStack<'t>,
) -> Result<()> {
    let mut decoder = Decoder::within(thread, assembly, rest(cursor, end), find_type);
    let named = decoder.next_named()?;
    value.set(thread, named.value);
    name.set_text(thread, named.name)?;
    is_property.set(thread, (!named.is_field).into());
    give_type(thread, ty, named.ty)?;
    cursor.set(thread, end - decoder.remaining());
    Ok(())
}

/// Reads an `AttributeUsageAttribute`, which cannot be made as others are: that would ask for its own usage.
fn usage(
    thread: &Thread,
    blob: Pointer,
    length: u32,
    targets: ByRef<u32>,
    allows_multiple: ByRef<u32>,
    is_inherited: ByRef<u32>,
) -> Bool {
    let read = || {
        let mut blob = Reader(blob.bytes(length as usize).strip_prefix(PROLOG)?);
        targets.set(thread, u32::from_le_bytes(blob.array()?));
        allows_multiple.set(thread, 0);
        is_inherited.set(thread, 1);
        for _ in 0..u16::from_le_bytes(blob.array()?) {
            let [_kind, _type] = blob.array()?;
            let property = match blob.text()?? {
                "AllowMultiple" => allows_multiple,
                "Inherited" => is_inherited,
                _ => return None,
            };
            property.set(thread, u8::from_le_bytes(blob.array()?).into());
        }
        Some(())
    };
    Bool(read().is_some())
}
