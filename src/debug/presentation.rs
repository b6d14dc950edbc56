//! How a value is shown: its text, and the fields and elements that it opens into.
//!
//! None of the program's own code runs for this. The class library's does, to list a collection or to write a date.

use std::ops::Range;

use super::protocol::Answer;
use super::values::{Number, Value, attempt, call, fields_of, name_of, source_name};
use crate::loader::{Primitive, Type, TypeDef, TypeKind, known};
use crate::metadata::flags::FieldFlags;
use crate::vm::{Array, Str, Thread};

/// The most characters of a string that are shown.
const MAX_TEXT: usize = 4096;

/// A struct with at most this many fields shows them in its text, and a record shows so many of its own.
const MAX_PREVIEW: usize = 4;

/// Takes each part of a value, with its name.
pub type Visitor<'v, 't> = &'v mut dyn FnMut(String, Answer<Value<'t>>);

/// A value that has elements.
#[derive(Clone, Copy)]
enum Sequence<'t> {
    Array(Array<'t>),
    Span,
    Collection,
}

fn is_of_library(ty: Type) -> bool {
    ty.def().is_some_and(|def| def.assembly.is_library)
}

/// Whether the class library or the compiler has written its code. The latter does for a collection expression.
fn is_provided(ty: Type) -> bool {
    is_of_library(ty) || ty.def().is_some_and(|def| def.name.starts_with("<>z__ReadOnly"))
}

/// Whether it is a record or an anonymous type.
fn is_record(ty: Type) -> bool {
    ty.def().is_some_and(|def| {
        def.name.starts_with("<>f__AnonymousType")
            || def.methods().is_ok_and(|methods| methods.iter().any(|method| method.name == "<Clone>$"))
    })
}

fn enumerable(thread: &Thread, name: &str) -> Answer<Type> {
    Ok(thread.vm.loader.core().require_type("System.Collections", name)?.as_type()?)
}

/// What kind of sequence a value is, and its length.
fn sequence<'t>(thread: &'t Thread, value: Value<'t>) -> Option<(Sequence<'t>, usize)> {
    let count = |name| usize::try_from(value.member(thread, name).ok()??.number()?.integer()?).ok();
    let is_collection = |class: Type| {
        let outermost = class.def().and_then(|def| def.nesting().last());
        let is_listed = |def: &TypeDef| {
            !def.assembly.is_library
                || def.namespace.starts_with("System.Collections")
                || def.is("System", "ArraySegment`1")
        };
        is_provided(class) && outermost.is_some_and(is_listed)
    };
    let ty = value.ty()?;
    if let Some(array) = value.object().and_then(|object| object.as_array()) {
        Some((Sequence::Array(array), array.len()))
    } else if ty.is("System", "Span`1") || ty.is("System", "ReadOnlySpan`1") {
        Some((Sequence::Span, count("Length")?))
    } else if ty.lineage().ok()?.any(is_collection)
        && ty.is_subtype_of(enumerable(thread, "IEnumerable").ok()?).ok()?
    {
        Some((Sequence::Collection, count("Count").or_else(|| count("Length"))?))
    } else {
        None
    }
}

pub fn element_count<'t>(thread: &'t Thread, value: Value<'t>) -> Option<usize> {
    sequence(thread, value).map(|(_, count)| count)
}

fn quoted(chars: &[u16], quote: char) -> String {
    let mut text = String::from(quote);
    for decoded in char::decode_utf16(chars.iter().copied().take(MAX_TEXT)) {
        match decoded {
            Ok(special) if special == quote || special == '\\' => text.extend(['\\', special]),
            Ok(control @ ('\0' | '\t' | '\n' | '\r')) => text.extend(control.escape_debug()),
            Ok(control) if control.is_control() => text += &format!("\\u{:04x}", u32::from(control)),
            Ok(plain) => text.push(plain),
            Err(half) => text += &format!("\\u{:04x}", half.unpaired_surrogate()),
        }
    }
    text.push(quote);
    if chars.len() > MAX_TEXT { format!("{text}... ({} characters)", chars.len()) } else { text }
}

/// The member with this value, or the flags that make it up.
fn enum_text(thread: &Thread, ty: Type, integer: i128) -> String {
    let literals = fields_of(ty).into_iter().filter(|field| field.def.flags.contains(FieldFlags::LITERAL));
    let read = |field| Value::of_static(thread, field).ok()?.number()?.integer();
    let members: Vec<_> = literals.filter_map(|field| Some((field.def.name, read(field)?))).collect();
    if let Some((name, _)) = members.iter().find(|(_, own)| *own == integer) {
        return (*name).into();
    }
    let is_flags = ty.def().is_some_and(|def| {
        matches!(def.assembly.image.attribute(def.token, "System", "FlagsAttribute"), Ok(Some(_)))
    });
    let (names, bits): (Vec<_>, Vec<_>) =
        members.into_iter().filter(|(_, own)| own.count_ones() == 1 && integer & own != 0).unzip();
    if is_flags && integer != 0 && bits.iter().fold(0, |all, bit| all | bit) == integer {
        names.join(" | ")
    } else {
        integer.to_string()
    }
}

fn number_text(thread: &Thread, ty: Type, number: Number) -> String {
    let real = |text: String| text.trim_end_matches(".0").replace("inf", "Infinity");
    match number {
        Number::Integer(integer, _) if ty.is_enum() => enum_text(thread, ty, integer),
        Number::Integer(address, _) if matches!(ty.kind, TypeKind::Pointer(_)) => format!("{address:#x}"),
        Number::Integer(truth, Primitive::Bool) => (truth != 0).to_string(),
        Number::Integer(code, Primitive::Char) => quoted(&[code as u16], '\''),
        Number::Integer(integer, _) => integer.to_string(),
        Number::Real(single, Primitive::R4) => real(format!("{:?}", single as f32)),
        Number::Real(double, _) => real(format!("{double:?}")),
    }
}

/// What the class library writes for one of its own plain values, such as a `decimal`, a `DateTime` or a `Type`.
fn library_text<'t>(thread: &'t Thread, value: Value<'t>, ty: Type) -> Option<String> {
    let is_plain =
        ty.is_value_type() && ty.args().is_empty() && ty.value_layout().ok()?.references.is_empty();
    const TEXTS: [&str; 6] = ["BigInteger", "CultureInfo", "IPAddress", "StringBuilder", "Uri", "Version"];
    let is_text = TEXTS.contains(&ty.def()?.name) || ty.lineage().ok()?.any(|it| known::Type.is(it));
    if !is_of_library(ty) || !is_plain && !is_text {
        return None;
    }
    let text = value.call(thread, "ToString", &[]).ok()??.object()?.as_str()?;
    Some(String::from_utf16_lossy(&text.chars()[..text.chars().len().min(MAX_TEXT)]))
}

pub fn text<'t>(thread: &'t Thread, value: Value<'t>) -> String {
    text_within(thread, value, true)
}

fn text_within<'t>(thread: &'t Thread, value: Value<'t>, shows_fields: bool) -> String {
    let value = value.unwrapped(thread).unwrap_or(value);
    let Some(ty) = value.ty().filter(|_| !matches!(value, Value::Null(_))) else { return "null".into() };
    if let Some(number) = value.number() {
        return number_text(thread, ty, number);
    } else if let Some(string) = value.object().and_then(|object| object.as_str()) {
        return quoted(string.chars(), '"');
    } else if let Some(text) = library_text(thread, value, ty) {
        return text;
    }
    match sequence(thread, value) {
        Some((Sequence::Array(array), _)) => {
            let lengths: Vec<_> =
                (0..).map_while(|it| array.bounds(it)).map(|it| it.length.to_string()).collect();
            let (name, ranks) = (name_of(ty), format!("[{}]", ",".repeat(lengths.len() - 1)));
            let innermost = std::iter::successors(Some(ty), |it| it.array_element()).last().unwrap_or(ty);
            let (element, suffixes) = name.split_at_checked(name_of(innermost).len()).unwrap_or((&name, ""));
            format!("{{{element}{}}}", suffixes.replacen(&ranks, &format!("[{}]", lengths.join(", ")), 1))
        }
        Some((_, count)) => format!("Count = {count}"),
        None if let Some(message) = message_of(thread, value) => {
            format!("{{{}: {}}}", name_of(ty), quoted(message.chars(), '"'))
        }
        None if shows_fields
            && (is_record(ty) || ty.is_value_type() && (1..=MAX_PREVIEW).contains(&value.fields().len())) =>
        {
            let mut parts = Vec::new();
            visit_fields(thread, value, &mut |name, field| match parts.len() {
                ..MAX_PREVIEW => parts.push(format!(
                    "{name} = {}",
                    field.map_or("?".into(), |it| text_within(thread, it, false))
                )),
                MAX_PREVIEW => parts.push("...".into()),
                _ => {}
            });
            format!("{{{}}}", parts.join(", "))
        }
        None => format!("{{{}}}", name_of(ty)),
    }
}

/// The message that an exception was made with.
fn message_of<'t>(thread: &'t Thread, value: Value<'t>) -> Option<Str<'t>> {
    let exception = value.object().filter(|&object| thread.exception_class(object).is_some())?;
    exception.field(thread.vm.loader.library.exception.message).ok()?.get()
}

/// Whether there is anything to open.
pub fn has_parts<'t>(thread: &'t Thread, value: Value<'t>) -> bool {
    let is_simple =
        value.number().is_some() || value.object().is_some_and(|object| object.as_str().is_some());
    !is_simple
        && (element_count(thread, value).is_some_and(|count| count > 0)
            || !shown_fields(thread, value).is_empty())
}

/// A collection shows its elements in place of the fields that hold them.
fn shown_fields<'t>(thread: &'t Thread, value: Value<'t>) -> Vec<(&'static str, crate::loader::Field)> {
    let is_sequence = sequence(thread, value).is_some();
    let fields = value.fields().into_iter().filter(|field| !(is_sequence && is_provided(field.owner)));
    fields.filter_map(|field| Some((source_name(field)?, field))).collect()
}

pub fn visit_fields<'t>(thread: &'t Thread, value: Value<'t>, visit: Visitor<'_, 't>) {
    for (name, field) in shown_fields(thread, value) {
        visit(name.into(), value.field(field));
    }
}

/// The indexes of the element at this position.
fn indexes(array: Array, mut position: usize) -> String {
    let mut indexes = Vec::new();
    for bounds in (0..array.rank()).rev().filter_map(|dimension| array.bounds(dimension)) {
        let length = bounds.length.max(1) as usize;
        indexes.insert(0, (i64::from(bounds.lower) + (position % length) as i64).to_string());
        position /= length;
    }
    indexes.join(", ")
}

/// Visits the elements at these positions. Those of a dictionary are named by their keys.
pub fn visit_elements<'t>(
    thread: &'t Thread,
    value: Value<'t>,
    wanted: Range<usize>,
    visit: Visitor<'_, 't>,
) -> Answer<()> {
    let Some((sequence, count)) = sequence(thread, value) else { return Ok(()) };
    let wanted = wanted.start..wanted.end.min(count);
    match sequence {
        Sequence::Array(array) => {
            for (position, element) in
                wanted.map_while(|position| Some((position, array.variable(position)?)))
            {
                visit(format!("[{}]", indexes(array, position)), Ok(Value::of(element)));
            }
        }
        Sequence::Span => {
            for position in wanted {
                let index = Value::from_number(thread, Number::Integer(position as i128, Primitive::I4))?;
                let element = value.call(thread, "get_Item", &[index])?.ok_or("The span has no indexer.")?;
                visit(format!("[{position}]"), Ok(element));
            }
        }
        Sequence::Collection => {
            let (start, cursor) = (enumerable(thread, "IEnumerable")?, enumerable(thread, "IEnumerator")?);
            let enumerator = call(thread, start.method("GetEnumerator", 0)?, Some(value), &[])?;
            let ask = |name| call(thread, cursor.method(name, 0)?, Some(enumerator), &[]);
            for position in 0..wanted.end {
                if ask("MoveNext")?.number().and_then(Number::integer) == Some(0) {
                    break;
                } else if wanted.contains(&position) {
                    let element = ask("get_Current")?;
                    match key_and_value(thread, element)? {
                        Some((key, element)) => visit(format!("[{}]", text(thread, key)), Ok(element)),
                        None => visit(format!("[{position}]"), Ok(element)),
                    }
                }
            }
        }
    }
    attempt(thread, thread.check_entry())
}

fn key_and_value<'t>(thread: &'t Thread, element: Value<'t>) -> Answer<Option<(Value<'t>, Value<'t>)>> {
    let is_pair = |ty: Type| {
        ty.is("System.Collections.Generic", "KeyValuePair`2")
            || ty.is("System.Collections", "DictionaryEntry")
    };
    if !element.ty().is_some_and(is_pair) {
        return Ok(None);
    }
    Ok(element.member(thread, "Key")?.zip(element.member(thread, "Value")?))
}
