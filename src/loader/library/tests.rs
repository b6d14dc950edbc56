//! Holds the tables and the descriptions against the libraries that they are about.

use super::description::{Ambient, Replacement};
use super::table::{Known, KnownField, KnownMethod, KnownType};
use super::{Library, known};
use crate::abi::Arena;
use crate::loader::{Loader, MethodDef};
use crate::metadata::TableId;
use crate::metadata::flags::ImplFlags;

fn load(library: Library) -> &'static Loader {
    Loader::new(Arena::leaked(), library, 0).unwrap()
}

fn mono() -> &'static Loader {
    load(Library::Directory("/usr/lib/mono/4.5".into()))
}

/// .NET's library, found as for a program.
pub fn load_dotnet() -> &'static Loader {
    load(Library::Deployed(super::dotnet::hosting::deploy(None, None, &[]).unwrap().into()))
}

/// Each row of a class, as `Class` or `Class.member`, and whether the library has it.
fn rows(loader: &'static Loader, class: KnownType) -> Vec<(String, bool)> {
    let mut rows = vec![(class.0.name.to_owned(), class.resolve(loader).is_ok())];
    for (index, name) in class.0.fields.iter().enumerate() {
        rows.push((format!("{}.{name}", class.0.name), KnownField { class, index }.resolve(loader).is_ok()));
    }
    for (index, (name, _)) in class.0.methods.iter().enumerate() {
        rows.push((format!("{}.{name}", class.0.name), KnownMethod { class, index }.resolve(loader).is_ok()));
    }
    rows
}

fn assert_has_every_row(loader: &'static Loader) {
    let all = known::ALL.iter().chain(loader.library.known).flat_map(|&class| rows(loader, class));
    let missing: Vec<_> = all.filter(|(_, is_found)| !is_found).map(|(name, _)| name).collect();
    assert!(missing.is_empty(), "{missing:?}");
    assert!(loader.library.ambient.is_some_and(|ambient| ambient.others.len() <= Ambient::MOST_OTHERS));
}

#[test]
fn monos_library_has_every_row() {
    let loader = mono();
    loader.find_assembly("System").unwrap();
    assert_has_every_row(loader);
}

#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = ".NET's library is for x86-64")]
fn dotnets_library_has_every_row() {
    assert_has_every_row(load_dotnet());
}

#[test]
fn the_built_in_cores_readme_lists_the_private_fields_that_the_runtime_uses() {
    let loader = load(Library::Builtin);
    let readme = include_str!("../../../corlib/README.md");
    for &class in loader.library.known {
        for (index, name) in class.0.fields.iter().enumerate() {
            let Ok(field) = (KnownField { class, index }).resolve(loader) else { continue };
            let owner = field.def.owner.name;
            let is_listed = |line: &str| line.contains(owner) && line.contains(&format!("`{name}`"));
            assert!(readme.lines().any(is_listed), "{owner}.{name}");
        }
    }
}

#[test]
fn a_field_is_found_only_in_its_class_and_those_that_extend_it() {
    let loader = load(Library::Builtin);
    let message = loader.library.exception.message;
    let offset_in =
        |class: KnownType| message.place_in(class.resolve(loader).unwrap()).map(|place| place.offset);
    assert_eq!(offset_in(known::OverflowException).unwrap(), offset_in(known::Exception).unwrap());
    assert!(offset_in(known::Object).is_err() && offset_in(known::Attribute).is_err());
}

#[test]
fn a_replaced_method_has_other_cil_or_none() {
    let (loader, mut changed) = (mono(), Vec::new());
    let core = loader.core();
    for row in 1..=core.image.row_count(TableId::MethodDef) {
        let def: &MethodDef = core.method_def(row).unwrap();
        let Some(replacement) = (loader.library.replacement)(def) else { continue };
        let (original, body) = (def.body_in_image().unwrap().unwrap(), def.body().unwrap());
        let is_internal_call = def.impl_flags.contains(ImplFlags::INTERNAL_CALL);
        assert_eq!(is_internal_call, matches!(replacement, Replacement::Rust), "{def}");
        assert_eq!(is_internal_call, body.is_none(), "{def}");
        if body.is_none_or(|body| body.code != original.code || body.clauses.len() != original.clauses.len())
        {
            changed.push(def.owner.name);
        }
    }
    changed.sort_unstable();
    changed.dedup();
    assert_eq!(
        changed,
        [
            "CStreamWriter",
            "Delegate",
            "FileStream",
            "GC",
            "GCSettings",
            "SafeFileHandle",
            "UnexceptionalStreamWriter"
        ]
    );
}
