//! `MetadataImport`: reading the rows of a module by their tokens. Names and blobs are addresses in its image.
//!
//! Most of these calls return an `HRESULT`. Here they throw by themselves, so that is always [`OK`].

use super::objects::{assembly_of, c_name};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::records::Handle;
use crate::icalls::common::reflection::error::Result;
use crate::icalls::common::reflection::types::same_ignoring_case;
use crate::icalls::dotnet::arguments::{Bool, OnStack};
use crate::loader::{Assembly, LoadError, Primitive, dotnet};
use crate::metadata::{Image, TableId, Token, element};
use crate::vm::{ByRef, Object, Thread};

const OK: i32 = 0;

type Scope = Handle<Assembly>;

pub const BINDINGS: &[Class] = bindings! {
    "System.Reflection.MetadataImport" {
        "GetClassLayout(nint, int32, int32&, int32&)" => class_layout,
        "GetCustomAttributeProps(nint, int32, int32&, ConstArray&)" => attribute,
        "GetDefaultValue(nint, int32, int64&, char*&, int32&, int32&)" => constant,
        "GetEventProps(nint, int32, void*&, int32&)" => association,
        "GetFieldDefProps(nint, int32, int32&)" => |thread: &Thread, Handle(scope): Scope, token: u32, flags: ByRef<u32>| {
            give(thread, flags, scope.image.field(Token(token).rid())?.flags.bits().into())
        },
        "GetFieldMarshal(nint, int32, ConstArray&)" => |thread: &Thread, Handle(scope): Scope, token: u32, blob: Pointer| {
            give_blob(thread, blob, scope.image.marshalling_of(Token(token))?.unwrap_or_default())
        },
        "GetFieldOffset(nint, int32, int32, int32&, bool&)" => field_offset,
        "GetGenericParamProps(nint, int32, int32&)" => |thread: &Thread, Handle(scope): Scope, token: u32, flags: ByRef<u32>| {
            give(thread, flags, scope.image.generic_param(Token(token).rid())?.flags.bits().into())
        },
        "GetMemberRefProps(nint, int32, ConstArray&)" => signature,
        "GetMetadataImport(RuntimeModule)" => |_: &Thread, module: Object| assembly_of(module).map(Assembly::address),
        "GetName(nint, int32, uint8*&)" => name,
        "GetNamespace(nint, int32, uint8*&)" => namespace,
        "GetPInvokeMap(nint, int32, int32&, uint8*&, uint8*&)" => import,
        "GetParamDefProps(nint, int32, int32&, int32&)" => parameter,
        "GetParentToken(nint, int32, int32&)" => |thread: &Thread, Handle(scope): Scope, token: u32, parent: ByRef<u32>| {
            give(thread, parent, scope.image.parent_of(Token(token))?.0)
        },
        "GetPropertyProps(nint, int32, void*&, int32&, ConstArray&)" => property,
        "GetScopeProps(nint, Guid&)" => |_: &Thread, Handle(scope): Scope, id: Pointer| {
            id.write(&scope.image.module_id()?);
            Result::Ok(OK)
        },
        "GetSigOfFieldDef(nint, int32, ConstArray&)" => signature,
        "GetSigOfMethodDef(nint, int32, ConstArray&)" => signature,
        "GetSignatureFromToken(nint, int32, ConstArray&)" => signature,
        "GetUserString(nint, int32, char*&, int32&)" => user_string,
        "IsValidToken(nint, int32)" => is_valid,
    }
    "QCall" {
        "MdUtf8String_EqualsCaseInsensitive" => |_: &Thread, left: Pointer, right: Pointer, length: u32| {
            let [left, right] = [&left, &right].map(|text| String::from_utf8_lossy(text.bytes(length as usize)));
            Bool(same_ignoring_case(&left, &right))
        },
        "MetadataImport_Enum" => list,
    }
};

fn give(thread: &Thread, variable: ByRef<u32>, value: u32) -> Result<i32> {
    variable.set(thread, value);
    Ok(OK)
}

/// Fills a `ConstArray`.
fn give_blob(thread: &Thread, variable: Pointer, blob: &'static [u8]) -> Result<i32> {
    let variable = variable.of_type(thread.known(dotnet::ConstArray)?);
    variable.known(dotnet::ConstArray::m_constArray)?.set(thread, blob.as_ptr().expose_provenance());
    give(thread, variable.known(dotnet::ConstArray::m_length)?, blob.len() as u32)
}

fn is_valid(_: &Thread, Handle(scope): Scope, token: u32) -> bool {
    let token = Token(token);
    match token.table() {
        Some(table) => (1..=scope.image.row_count(table)).contains(&token.rid()),
        None => token.is_string() && !token.is_null() && scope.image.user_string(token).is_ok(),
    }
}

fn name(thread: &Thread, Handle(scope): Scope, token: u32, result: ByRef<usize>) -> Result<i32> {
    let (image, token) = (&scope.image, Token(token));
    let name = match token.table() {
        Some(TableId::MethodDef) => image.method_def(token.rid())?.name,
        Some(TableId::Field) => image.field(token.rid())?.name,
        Some(TableId::Param) => image.param_name(token)?,
        Some(TableId::Property | TableId::Event) => image.association(token)?.name,
        Some(TableId::Module) => image.module_name()?,
        _ => {
            image
                .type_name(token)?
                .ok_or_else(|| LoadError::bad_image(format!("Token {token} has no name.")))?
                .1
        }
    };
    result.set(thread, c_name(name));
    Ok(OK)
}

fn namespace(thread: &Thread, Handle(scope): Scope, token: u32, result: ByRef<usize>) -> Result<i32> {
    let token = Token(token);
    // For a generic parameter, the library has gone on to its class.
    let (namespace, _) = scope.image.type_name(token)?.unwrap_or_default();
    result.set(thread, if namespace.is_empty() { 0 } else { c_name(namespace) });
    Ok(OK)
}

fn signature(thread: &Thread, Handle(scope): Scope, token: u32, blob: Pointer) -> Result<i32> {
    give_blob(thread, blob, scope.image.signature(Token(token))?)
}

fn attribute(
    thread: &Thread,
    Handle(scope): Scope,
    token: u32,
    constructor: ByRef<u32>,
    blob: Pointer,
) -> Result<i32> {
    let row = scope.image.attribute_at(Token(token).rid())?;
    constructor.set(thread, row.constructor.0);
    give_blob(thread, blob, row.value)
}

fn association(
    thread: &Thread,
    Handle(scope): Scope,
    token: u32,
    name: ByRef<usize>,
    flags: ByRef<u32>,
) -> Result<i32> {
    let row = scope.image.association(Token(token))?;
    name.set(thread, c_name(row.name));
    give(thread, flags, row.flags.into())
}

fn property(
    thread: &Thread,
    Handle(scope): Scope,
    token: u32,
    name: ByRef<usize>,
    flags: ByRef<u32>,
    blob: Pointer,
) -> Result<i32> {
    association(thread, Handle(scope), token, name, flags)?;
    signature(thread, Handle(scope), token, blob)
}

fn parameter(
    thread: &Thread,
    Handle(scope): Scope,
    token: u32,
    sequence: ByRef<u32>,
    flags: ByRef<u32>,
) -> Result<i32> {
    let row = scope.image.param(Token(token).rid())?;
    sequence.set(thread, row.sequence.into());
    give(thread, flags, row.flags.into())
}

fn class_layout(
    thread: &Thread,
    Handle(scope): Scope,
    token: u32,
    packing: ByRef<u32>,
    size: ByRef<u32>,
) -> Result<i32> {
    let row = scope.image.class_layout(Token(token))?;
    packing.set(thread, row.packing.into());
    give(thread, size, row.size)
}

fn field_offset(
    thread: &Thread,
    Handle(scope): Scope,
    _class: u32,
    field: u32,
    offset: ByRef<u32>,
    is_given: ByRef<u8>,
) -> Result<i32> {
    let found = scope.image.field_offset(Token(field))?;
    is_given.set(thread, found.is_some().into());
    give(thread, offset, found.unwrap_or(0))
}

fn import(
    thread: &Thread,
    Handle(scope): Scope,
    token: u32,
    flags: ByRef<u32>,
    function: ByRef<usize>,
    library: ByRef<usize>,
) -> Result<i32> {
    let row = scope.image.import_of(Token(token))?;
    let row = row.ok_or_else(|| LoadError::bad_image("A platform invoke names no function."))?;
    function.set(thread, c_name(row.entry_point));
    library.set(thread, c_name(row.library));
    give(thread, flags, row.flags.into())
}

/// The type `void` says that there is none.
fn constant(
    thread: &Thread,
    Handle(scope): Scope,
    token: u32,
    bits: ByRef<u64>,
    chars: ByRef<usize>,
    length: ByRef<u32>,
    kind: ByRef<u32>,
) -> Result<i32> {
    let row = scope.image.constant_of(Token(token))?;
    let (element_type, bytes) = row.map_or((element::VOID, &[][..]), |row| (row.element_type, row.value));
    let is_string = element_type == element::STRING;
    let low_bytes = bytes.iter().take(if is_string { 0 } else { size_of::<u64>() });
    bits.set(thread, low_bytes.rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)));
    chars.set(thread, if is_string && !bytes.is_empty() { bytes.as_ptr().expose_provenance() } else { 0 });
    length.set(thread, if is_string { bytes.len() / size_of::<u16>() } else { bytes.len() } as u32);
    give(thread, kind, element_type.into())
}

/// The characters are those of the literal, which lasts as long as the runtime.
fn user_string(
    thread: &Thread,
    Handle(scope): Scope,
    token: u32,
    chars: ByRef<usize>,
    length: ByRef<u32>,
) -> Result<i32> {
    let text = thread.new_string_utf16(&scope.image.user_string(Token(token))?)?;
    let text = thread.vm.strings.intern(thread, text);
    chars.set(thread, text.chars().as_ptr().expose_provenance());
    give(thread, length, text.chars().len() as u32)
}

/// The tokens of the rows of `table` that belong to `parent`. For accessors, each is followed by its role.
fn children(image: &Image<'_>, table: TableId, parent: Token) -> Result<Vec<u32>> {
    let rows: Vec<u32> = match table {
        TableId::ExportedType => (1..=image.row_count(table)).collect(),
        _ if parent.is_null() => Vec::new(),
        TableId::CustomAttribute => image.attributes_of(parent)?,
        TableId::TypeDef => image.nested_types(parent)?,
        TableId::Field => image.fields_of(parent)?.collect(),
        TableId::Property => image.properties_of(parent)?.collect(),
        TableId::Event => image.events_of(parent)?.collect(),
        TableId::Param => image.params_of(parent)?.map(|row| Ok(row?.token.rid())).collect::<Result<_>>()?,
        TableId::MethodDef => {
            let mut pairs = Vec::new();
            for row in image.accessors_of(parent)? {
                let row = row?;
                pairs.extend([Token::new(table, row.method).0, row.semantics.into()]);
            }
            return Ok(pairs);
        }
        _ => {
            return Err(
                LoadError::bad_image(format!("The rows of the {table} table cannot be listed.")).into()
            );
        }
    };
    Ok(rows.into_iter().map(|row| Token::new(table, row).0).collect())
}

/// A list that is too long for the caller's buffer becomes an array.
fn list<'t>(
    thread: &'t Thread,
    Handle(scope): Scope,
    table: u32,
    parent: u32,
    count: ByRef<u32>,
    buffer: Pointer,
    array: OnStack<'t>,
) -> Result<()> {
    let tokens = children(&scope.image, Token(table).table().unwrap_or(TableId::Module), Token(parent))?;
    if tokens.len() <= count.get() as usize {
        for (index, &token) in tokens.iter().enumerate() {
            buffer.plus(index * size_of::<u32>()).set(thread, token);
        }
    } else {
        let element = thread.vm.loader.basics().primitive(Primitive::I4);
        array.set(thread, *thread.vector_of(element, &tokens, |&token| Ok(token))?);
    }
    count.set(thread, tokens.len() as u32);
    Ok(())
}
