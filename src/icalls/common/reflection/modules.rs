//! What a module holds: its types, its resources, and the members that its tokens name.

use super::array_methods;
use super::error::{Result, vector};
use super::types::{definitions, is_public, same_ignoring_case};
use crate::loader::{self, Assembly, Generics, KnownType, LoadError, Member, Scope, Type, TypeDef, known};
use crate::metadata::blob::Reader;
use crate::metadata::{TableId, Token};
use crate::vm::{Array, Thread, Thrown, loader_events};

/// The types, in an array of `class`. If any cannot be loaded, a `failure` is made of the others and the errors.
pub fn types<'t>(
    thread: &'t Thread,
    assembly: &'static Assembly,
    only_exported: bool,
    [class, failure]: [KnownType; 2],
) -> Result<Array<'t>> {
    let mut outcomes = Vec::new();
    for def in definitions(assembly) {
        let def = def?;
        if !only_exported || def.nesting().all(is_public) {
            outcomes.push(with_bases(def));
        }
    }
    let errors: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).collect();
    if !errors.is_empty() && loader_events::ask_for_assemblies(thread)? {
        return types(thread, assembly, only_exported, [class, failure]);
    }
    let class = thread.known(if errors.is_empty() { class } else { known::Type })?;
    let loaded = thread.vector_of(class, &outcomes, |outcome| {
        outcome.as_ref().ok().map(|&ty| thread.type_object(ty)).transpose()
    })?;
    if errors.is_empty() {
        return Ok(loaded);
    }
    let failures = vector(thread, thread.known(known::Exception)?, errors, |error| {
        let thrown = thread.load_failure(error);
        Ok(Some(thrown.exception(thread).ok_or(thrown)?))
    })?;
    let constructor = thread.known(failure)?.constructor(&[loaded.ty(), failures.ty()])?;
    Err(Thrown::of(thread.construct(constructor, &[&loaded, &failures])?).into())
}

/// The type, unless what it derives from or implements cannot be loaded.
pub fn with_bases(def: &'static TypeDef) -> loader::Result<Type> {
    if !def.assembly.is_library {
        let inside = def.as_seen_inside()?;
        inside.ancestors()?;
        inside.interfaces()?;
    }
    def.as_type()
}

/// A type that the assembly defines or forwards. `path` has the outermost one, with its namespace, and then each that
/// is nested in the one before.
pub fn find_type(
    assembly: &'static Assembly,
    path: &[String],
    ignores_case: bool,
) -> Result<Option<&'static TypeDef>> {
    let is_named = |namespace: &str, name: &str, wanted: &str| {
        let own = if namespace.is_empty() { name.into() } else { format!("{namespace}.{name}") };
        own == wanted || ignores_case && same_ignoring_case(&own, wanted)
    };
    let Some((outermost, nested)) = path.split_first() else { return Ok(None) };
    let (namespace, name) = outermost.rsplit_once('.').unwrap_or(("", outermost));
    let mut found = assembly.find_type(namespace, name)?;
    if found.is_none() && ignores_case {
        let mut spelling = None;
        assembly.image.visit_top_level_types(|namespace, name, _| {
            if spelling.is_none() && is_named(namespace, name, outermost) {
                spelling = Some((namespace, name));
            }
        })?;
        if let Some((namespace, name)) = spelling {
            found = assembly.find_type(namespace, name)?;
        }
    }
    for name in nested {
        let candidates = found.map(TypeDef::nested_types).transpose()?.unwrap_or_default();
        found = candidates.into_iter().find(|def| is_named(def.namespace, def.name, name));
    }
    Ok(found)
}

/// The bytes of a resource, if it is embedded in the assembly.
pub fn resource(assembly: &'static Assembly, name: &str) -> Result<Option<&'static [u8]>> {
    let resources = assembly.image.resources()?;
    let offset =
        resources.iter().filter(|resource| resource.name == name).find_map(|resource| resource.offset);
    let Some(offset) = offset else { return Ok(None) };
    let mut all = Reader(assembly.image.resource_data()?);
    let length = all.bytes(offset as usize).and_then(|_| all.array()).map(u32::from_le_bytes);
    let bytes = length.and_then(|length| all.bytes(length as usize));
    Ok(Some(bytes.ok_or_else(|| LoadError::bad_image(format!("The resource '{name}' is cut short.")))?))
}

/// What a token means where its generic parameters stand for these types. `None` if they are too few, or do not fit.
pub fn resolve(
    thread: &Thread,
    assembly: &'static Assembly,
    token: Token,
    [class, method]: [&[Type]; 2],
) -> Result<Option<Member>> {
    let member = assembly.member(token)?;
    let class = match (token.table(), member) {
        (Some(TableId::MethodDef), Member::Method(own)) => own.def.owner.as_type()?.args(),
        (Some(TableId::Field), Member::Field(own)) => own.def.owner.as_type()?.args(),
        _ => class,
    };
    let generics = Generics { class, method: Some(method) };
    let exact = match member {
        Member::Type(ty) => ty.substitute(generics).map(Member::Type),
        Member::Method(method) | Member::VarArgCall(method, _) => {
            method.substitute(generics).map(Member::Method)
        }
        Member::Field(field) => field.substitute(generics).map(Member::Field),
        Member::ArrayMethod(array, expanded) => {
            let Ok(array) = array.substitute(generics) else { return Ok(None) };
            return Ok(array_methods::from_member(thread, array, expanded)?.map(Member::Method));
        }
    };
    Ok(exact.ok())
}

/// The major version of the tables' format, above the minor one.
pub fn stream_version(assembly: &Assembly) -> u32 {
    let (major, minor) = assembly.image.format_version();
    u32::from(major) << 16 | u32::from(minor)
}
