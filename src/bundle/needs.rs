//! Loads every assembly that a program can need, short of reflection.
//!
//! An assembly needs those that define the types which it names. So a facade brings only what is used through it.

use std::path::Path;

use super::content::is_code;
use crate::api::Error;
use crate::api::link::{Call, Step};
use crate::icalls::reflection::attributes::Attribute;
use crate::icalls::reflection::error::Result;
use crate::loader::{Assembly, LoadError, Origin, Scope};
use crate::metadata::{TableId, Token};

pub fn load_all(call: Call<'_>, included: &[String], notes: &mut Vec<String>) -> Step<()> {
    let loader = call.loader();
    for name in included {
        let path = Path::new(name);
        let found = match path.file_stem().and_then(|stem| stem.to_str()).filter(|_| is_code(path)) {
            Some(_) if path.is_file() => Some(loader.load_file(path)?),
            Some(stem) if !name.contains('/') => loader.find_assembly(stem)?,
            _ => loader.find_assembly(name)?,
        };
        load_forwarded(
            found.ok_or_else(|| Error::NotFound(format!("There is no assembly '{name}' to include.")))?,
        )?;
    }
    // A list of dependencies has those that the program finds by convention too. Without one, any file would count.
    if let Some(deployment) = &loader.installation.deployment
        && deployment.program.as_ref().is_some_and(|program| program.with_extension("deps.json").is_file())
    {
        for (name, _) in deployment.assets.assemblies.iter().filter(|(_, listed)| !listed.is_of_framework) {
            loader.find_assembly(name)?;
        }
    }
    follow(call, 0, notes);
    Ok(())
}

/// Loads what the assemblies among these files need. The program may load them by their paths.
pub fn load_plugins<'a>(call: Call<'_>, files: impl Iterator<Item = &'a Path>, notes: &mut Vec<String>) {
    let done = call.loader().assemblies().len();
    for file in files.filter(|file| is_code(file) && !file.to_string_lossy().ends_with(".resources.dll")) {
        // It may be no assembly, or a second copy of one.
        let _ = call.loader().load_file(file);
    }
    follow(call, done, notes);
}

fn follow(call: Call<'_>, mut done: usize, notes: &mut Vec<String>) {
    while let Some(&assembly) = call.loader().assemblies().get(done) {
        if assembly.origin != Origin::Dynamic {
            load_named(call, assembly, notes);
        }
        done += 1;
    }
}

fn rows(assembly: &Assembly, table: TableId) -> impl Iterator<Item = u32> + use<> {
    1..=assembly.image.row_count(table)
}

/// Reflection may ask a facade for any of its types. Some lead to assemblies that this platform lacks.
fn load_forwarded(assembly: &'static Assembly) -> Step<()> {
    for row in rows(assembly, TableId::ExportedType) {
        if let Some((namespace, name)) = assembly.image.forwarded_type(row).map_err(LoadError::from)? {
            let _ = assembly.find_type(namespace, name);
        }
    }
    Ok(())
}

/// What is missing here is missing for the program too, which may never use it.
fn load_named(call: Call<'_>, assembly: &'static Assembly, notes: &mut Vec<String>) {
    for row in rows(assembly, TableId::TypeRef) {
        if let Err(error) = assembly.member(Token::new(TableId::TypeRef, row))
            && let Some(missing) = error.missing_assembly().filter(|_| !assembly.is_library)
        {
            let note = format!("'{}' refers to '{missing}', which was not found.", assembly.name.name);
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
    }
    if !assembly.is_library {
        for row in rows(assembly, TableId::CustomAttribute) {
            let _ = load_arguments(call, Attribute { assembly, row });
        }
    }
}

/// An attribute names a type in text, and not through a reference.
fn load_arguments(call: Call<'_>, attribute: Attribute) -> Result<()> {
    let mut decoder = attribute.decoder(call.thread)?;
    for &ty in &attribute.constructor()?.signature()?.params {
        decoder.value(ty)?;
    }
    (0..decoder.named_count()?).try_for_each(|_| decoder.next_named().map(drop))
}
