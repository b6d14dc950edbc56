//! What `dotnet` does before it starts a runtime: it chooses the frameworks, and lists the assemblies and properties.

mod dependencies;
mod frameworks;
mod json;
mod settings;
mod shipping;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

pub use dependencies::assets_of;
use frameworks::{CORE_FRAMEWORK, Version};
use settings::{Reference, Settings};
pub(super) use shipping::SHIPPING;

use super::version::{self, CORE_FILE, MAJOR_VERSION};
use crate::loader::library::deployment::{Assets, Deployment, Listed};
use crate::loader::{LoadError, LoadErrorKind, Result};
use crate::metadata::{AssemblyName, Bytes, Image, TableId};

/// The properties that hold unless the program or the host says otherwise.
const DEFAULTS: &[(&str, &str)] = &[
    // Reflection calls a method through the runtime's own stub, which needs no CIL to be emitted and compiled.
    ("Switch.System.Reflection.ForceInterpretedInvoke", "true"),
];

fn with_image<T>(path: &Path, read: impl FnOnce(&Image<'_>) -> Option<T>) -> Option<T> {
    read(&Image::parse(&Bytes::read(path).ok()?).ok()?)
}

fn references<'a>(image: &Image<'a>) -> impl Iterator<Item = AssemblyName<'a>> {
    (1..=image.row_count(TableId::AssemblyRef)).flat_map(|row| image.reference(row))
}

fn version_of(assembly: &Path) -> Option<[u16; 4]> {
    with_image(assembly, |image| Some(image.name().ok()??.version))
}

/// The major version of `System.Runtime` that an assembly was built for, if that is .NET's. Before 4.2 it is that
/// of .NET Standard.
pub fn built_for(image: &Image<'_>) -> Option<u16> {
    let is_core = |it: &AssemblyName<'_>| matches!(it.name, "System.Runtime" | "System.Private.CoreLib");
    references(image).filter(|it| is_core(it) && it.version >= [4, 2, 0, 0]).map(|it| it.version[0]).max()
}

/// Whether the file is a program or a library for .NET, and not for .NET Framework or .NET Standard.
pub fn is_needed_by(program: &Path) -> bool {
    let program = fs::canonicalize(program).unwrap_or_else(|_| program.to_owned());
    program.is_file() && (Settings::file_of(&program).is_file() || with_image(&program, built_for).is_some())
}

/// Whether the folder is that of the framework, or of a whole installation.
pub fn is_at(folder: &Path) -> bool {
    super::is_in(folder) || frameworks::is_root(folder)
}

/// The deployment of a program, or of none. `chosen` is a folder that the library [is at](is_at).
pub fn deploy(
    chosen: Option<&Path>,
    program: Option<&Path>,
    given: &[(String, String)],
) -> Result<Deployment> {
    version::check_processor()?;
    // A file that is not there is reported when it is loaded.
    let program = program.and_then(|path| fs::canonicalize(path).ok());
    let settings = program.as_deref().map(Settings::read).transpose()?.unwrap_or_default();
    let own = program.as_deref().map(|program| assets_of(program, &settings.additional_probing_paths));
    let mut own = own.transpose()?.unwrap_or_default();
    let base = program.as_deref().and_then(Path::parent);
    let has_framework =
        |base: &&Path| version_of(&base.join(CORE_FILE)).is_some_and(|it| it[0] == MAJOR_VERSION);

    let mut deployment = Deployment::default();
    let mut lists: Vec<_> = program.iter().map(|program| dependencies::file_of(program)).collect();
    if let Some(base) = base.filter(|_| chosen.is_none()).filter(has_framework) {
        if !own.assemblies.values().any(|it| it.is_of_framework) {
            own.assemblies.retain(|_, it| Some(&it.path) == program.as_ref());
            own.extend(dependencies::in_folder(base, true));
        }
        own.native_folders.insert(0, base.to_owned());
        (deployment.folder, deployment.is_self_contained, deployment.assets) = (base.to_owned(), true, own);
    } else {
        let folders = choose_frameworks(chosen, &settings)?;
        for (name, folder) in &folders {
            deployment.assets.extend(dependencies::in_folder(folder, true));
            lists.push(folder.join(format!("{name}.deps.json")));
        }
        deployment.folder.clone_from(&folders[0].1);
        // A self-contained program for an older release rolls forward too.
        own.assemblies.retain(|_, it| !it.is_of_framework);
        own.native_folders.retain(|folder| !super::is_in(folder));
        deployment.assets = merge(own, deployment.assets);
    }
    deployment.program = program;
    deployment.properties = properties(&deployment, &lists);
    deployment.properties.extend(settings.properties().chain(given.iter().cloned()));
    Ok(deployment)
}

/// The name and the folder of each framework, the core first.
fn choose_frameworks(chosen: Option<&Path>, settings: &Settings) -> Result<Vec<(String, PathBuf)>> {
    let mut references = settings.frameworks();
    for Reference { name, version, .. } in &references {
        let reason = match Version::parse(version) {
            None => "that is no version".to_owned(),
            Some(it) if it.numbers[..2] > [MAJOR_VERSION, 0][..] => version::newer_advice(),
            Some(_) => continue,
        };
        let message = format!("The program needs {name} {version}, but {reason}.");
        return Err(LoadError::new(LoadErrorKind::FileNotFound, message));
    }
    let core = references.iter().position(|it| it.name == CORE_FRAMEWORK);
    let core = core.map_or_else(Reference::to_core, |index| references.remove(index));
    let (folder, roots) = match chosen {
        Some(folder) if super::is_in(folder) => {
            let folder = fs::canonicalize(folder).map_err(|error| LoadError::unreadable(folder, &error))?;
            let around = folder.ancestors().nth(3).map(Path::to_owned);
            (folder, around.into_iter().chain(frameworks::roots()).collect())
        }
        _ => {
            let roots = chosen.map_or_else(frameworks::roots, |root| vec![root.to_owned()]);
            (frameworks::find(&roots, &core)?, roots)
        }
    };
    let mut folders = vec![(core.name, folder)];
    for reference in references {
        let folder = frameworks::find(&roots, &reference)?;
        folders.push((reference.name, folder));
    }
    Ok(folders)
}

/// The program's assets and then the frameworks'. Of two assemblies with one name, the program's counts if it is newer.
fn merge(mut own: Assets, frameworks: Assets) -> Assets {
    own.assemblies.retain(|name, own| {
        let is_older = |theirs: &Listed| own.version.is_some() && version_of(&theirs.path) < own.version;
        frameworks.assemblies.get(name).is_none_or(is_older)
    });
    own.extend(frameworks);
    own
}

/// What libraries expect to be told. `lists` are the `.deps.json` of the program, the core and each other framework.
fn properties(deployment: &Deployment, lists: &[PathBuf]) -> BTreeMap<String, String> {
    let text = |path: &PathBuf| path.to_string_lossy().into_owned();
    let folders = |all: &[PathBuf]| all.iter().map(|folder| text(folder) + "/:").collect::<String>();
    let Deployment { assets, program, .. } = deployment;
    let assemblies: Vec<_> = assets.assemblies.values().map(|it| text(&it.path)).collect();
    let lists: Vec<_> = lists.iter().map(text).collect();
    // The library's own events cost time at every start, and only a listener in the program could hear them.
    let traces =
        |image: &Image<'_>| references(image).find(|it| it.name == "System.Diagnostics.Tracing").map(drop);
    let has_events = program.as_ref().is_some_and(|program| with_image(program, traces).is_some());
    let mut properties = vec![
        ("APP_CONTEXT_DEPS_FILES", lists.join(";")),
        ("FX_DEPS_FILE", lists.get(usize::from(program.is_some())).cloned().unwrap_or_default()),
        ("NATIVE_DLL_SEARCH_DIRECTORIES", folders(&assets.native_folders)),
        ("PLATFORM_RESOURCE_ROOTS", folders(&assets.resource_folders)),
        ("PROBING_DIRECTORIES", String::new()),
        ("RUNTIME_IDENTIFIER", dependencies::PLATFORMS[0].to_owned()),
        ("TRUSTED_PLATFORM_ASSEMBLIES", assemblies.join(":")),
        ("System.Diagnostics.Tracing.EventSource.IsSupported", has_events.to_string()),
    ];
    if let Some(base) = program.as_deref().and_then(Path::parent) {
        properties.push(("APP_CONTEXT_BASE_DIRECTORY", text(&base.join(""))));
    }
    properties.extend(DEFAULTS.iter().map(|&(name, value)| (name, value.to_owned())));
    properties.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}
