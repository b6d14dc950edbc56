//! A copy of .NET's frameworks in a bundle, which is laid out as an installation: `shared/NAME/VERSION`.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::settings::Settings;
use super::{dependencies, json};
use crate::loader::library::shipping::{Placed, Rewritten, Shipping};
use crate::loader::{Installation, Result};

pub const SHIPPING: Shipping = Shipping {
    place,
    companions,
    packages: &["dotnet-runtime", "dotnet-host", "dotnet-aspnetcore", "aspnetcore-runtime"],
    without_icu,
    listing,
};

/// The files of a self-contained program stay beside it.
fn place(file: &Path) -> PathBuf {
    let shared = file.ancestors().nth(3).filter(|folder| folder.ends_with("shared"));
    let start = shared.and_then(Path::parent).or(file.parent());
    start.and_then(|start| file.strip_prefix(start).ok()).unwrap_or(file).to_owned()
}

/// The list without which a framework does not count as installed.
fn companions(_: &Installation, assembly: &Path) -> Vec<Placed> {
    let Some(framework) = assembly.ancestors().nth(2).and_then(Path::file_name) else { return Vec::new() };
    let list = assembly.with_file_name(format!("{}.deps.json", framework.display()));
    if list.is_file() { vec![(list.clone(), place(&list))] } else { Vec::new() }
}

fn without_icu(program: &Path) -> Result<Option<Rewritten>> {
    const INVARIANT: &str = "System.Globalization.Invariant";
    let file = Settings::file_of(program);
    let mut settings = json::read::<Map<String, Value>>(&file)?.unwrap_or_default();
    let Some(properties) =
        section(&mut settings, "runtimeOptions").and_then(|it| section(it, "configProperties"))
    else {
        return Ok(None);
    };
    if properties.contains_key(INVARIANT) {
        return Ok(None);
    }
    properties.insert(INVARIANT.into(), true.into());
    // Otherwise to name a culture would throw.
    properties.entry("System.Globalization.PredefinedCulturesOnly").or_insert(false.into());
    Ok(file.file_name().map(|name| (name.into(), format!("{:#}\n", Value::Object(settings)))))
}

fn listing(program: &Path, places: &[PathBuf]) -> Result<Option<Rewritten>> {
    let file = dependencies::file_of(program);
    let Some(mut list) = json::read::<Map<String, Value>>(&file)? else { return Ok(None) };
    for place in places.iter().map(|place| place.to_string_lossy()) {
        let name = format!("{place}/0.0.0");
        let targets = section(&mut list, "targets").into_iter().flat_map(Map::values_mut);
        for target in targets.filter_map(Value::as_object_mut) {
            target.insert(name.clone(), json!({ "runtime": { &*place: { "localPath": place } } }));
        }
        if let Some(libraries) = section(&mut list, "libraries") {
            libraries.insert(name, json!({ "type": "reference", "serviceable": false, "sha512": "" }));
        }
    }
    Ok(file.file_name().map(|name| (name.into(), format!("{:#}\n", Value::Object(list)))))
}

fn section<'a>(outer: &'a mut Map<String, Value>, name: &str) -> Option<&'a mut Map<String, Value>> {
    outer.entry(name).or_insert_with(|| Map::new().into()).as_object_mut()
}
