//! Where a name that a person types is looked for: in widening circles around one assembly.

use crate::loader::{Assembly, Scope, TypeDef};
use crate::metadata::flags::TypeFlags;
use crate::metadata::{TableId, Token};

pub(super) fn types(assembly: &'static Assembly) -> impl Iterator<Item = &'static TypeDef> {
    (1..=assembly.image.row_count(TableId::TypeDef)).filter_map(move |row| assembly.type_def(row).ok())
}

/// The types of other assemblies: those that `assembly` names, then the public ones of each that it reaches, and
/// then their others. An assembly is loaded only when the search gets to it.
pub(super) fn around(assembly: &'static Assembly) -> impl Iterator<Item = Vec<&'static TypeDef>> {
    let named = std::iter::once_with(move || {
        let rows = 1..=assembly.image.row_count(TableId::TypeRef);
        let mut named = Vec::new();
        for def in rows.filter_map(|row| assembly.ty(Token::new(TableId::TypeRef, row)).ok()?.def()) {
            // Two references may lead to one type.
            if !named.contains(&def) {
                named.push(def);
            }
        }
        named
    });
    let is_public =
        |def: &TypeDef| def.nesting().last().is_some_and(|top| top.flags.contains(TypeFlags::PUBLIC));
    let of_each = move |public| {
        reached(assembly).map(move |other| types(other).filter(|def| is_public(def) == public).collect())
    };
    named.chain(of_each(true)).chain(of_each(false))
}

/// The core library, what `assembly` refers to, directly or not and the nearest first, and all else that is loaded.
fn reached(assembly: &'static Assembly) -> impl Iterator<Item = &'static Assembly> {
    let (mut found, mut given, mut followed) = (vec![assembly], 1, 0);
    let add = |found: &mut Vec<&'static Assembly>, other| {
        if !found.contains(&other) {
            found.push(other);
        }
    };
    add(&mut found, assembly.loader.core());
    std::iter::from_fn(move || {
        while given == found.len() {
            let Some(&next) = found.get(followed) else {
                let rest = assembly.loader.assemblies().into_iter().find(|other| !found.contains(other))?;
                found.push(rest);
                break;
            };
            followed += 1;
            for row in 1..=next.image.row_count(TableId::AssemblyRef) {
                if let Ok(Some(other)) = next.referenced(row) {
                    add(&mut found, other);
                }
            }
        }
        given += 1;
        Some(found[given - 1])
    })
}
