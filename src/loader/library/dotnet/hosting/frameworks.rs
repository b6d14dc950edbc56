//! Finds the installed frameworks. Each is in `ROOT/shared/NAME/VERSION`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::settings::Reference;
use crate::loader::library::dotnet::version::MAJOR_VERSION;
use crate::loader::{LoadError, LoadErrorKind, Result};

pub const CORE_FRAMEWORK: &str = "Microsoft.NETCore.App";

/// The version of a framework. A preview comes before its release.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub numbers: [u16; 3],
    is_release: bool,
    label: String,
}

impl Version {
    pub fn parse(text: &str) -> Option<Self> {
        let (numbers, label) = text.split('+').next()?.split_once('-').unwrap_or((text, ""));
        let numbers = numbers.split('.').map(|number| number.parse().ok()).collect::<Option<Vec<u16>>>()?;
        let numbers = std::array::from_fn(|index| numbers.get(index).copied().unwrap_or(0));
        Some(Self { numbers, is_release: label.is_empty(), label: label.to_owned() })
    }
}

impl Reference {
    /// What a program that names no framework gets.
    pub fn to_core() -> Self {
        Self { name: CORE_FRAMEWORK.into(), version: format!("{MAJOR_VERSION}.0.0-0"), roll_forward: None }
    }

    /// Whether an installed version serves. One for an older release always rolls forward, as only this one runs.
    fn accepts(&self, installed: &Version) -> bool {
        let is_pinned =
            self.roll_forward.as_ref().is_some_and(|policy| policy.eq_ignore_ascii_case("Disable"));
        installed.numbers[..2] == [MAJOR_VERSION, 0]
            && Version::parse(&self.version).is_some_and(|wanted| {
                if is_pinned && wanted.numbers[0] == MAJOR_VERSION {
                    *installed == wanted
                } else {
                    *installed >= wanted
                }
            })
    }
}

/// The folders that .NET may be installed in, in the order they are asked.
pub fn roots() -> Vec<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    // As for a program's own launcher, such a folder is the only one.
    if let Some(root) =
        ["DOTNET_ROOT_X64", "DOTNET_ROOT"].into_iter().filter_map(variable).find(|it| it.is_dir())
    {
        return vec![root];
    }
    let search_path = env::var_os("PATH").unwrap_or_default();
    let commands =
        env::split_paths(&search_path).filter_map(|folder| fs::canonicalize(folder.join("dotnet")).ok());
    let registered = ["/etc/dotnet/install_location_x64", "/etc/dotnet/install_location"]
        .into_iter()
        .filter_map(|file| Some(PathBuf::from(fs::read_to_string(file).ok()?.lines().next()?.trim())));
    let usual = ["/usr/share/dotnet", "/usr/lib/dotnet", "/usr/lib64/dotnet", "/usr/local/share/dotnet"];
    commands
        .filter_map(|command| command.parent().map(Path::to_owned))
        .chain(variable("CONDA_PREFIX").map(|prefix| prefix.join("lib/dotnet")))
        .chain(registered)
        .chain(usual.map(PathBuf::from))
        .chain(variable("HOME").map(|home| home.join(".dotnet")))
        .collect()
}

pub fn is_root(folder: &Path) -> bool {
    folder.join("shared").join(CORE_FRAMEWORK).is_dir()
}

fn installed(root: &Path, name: &str) -> Vec<(Version, PathBuf)> {
    let folders = fs::read_dir(root.join("shared").join(name)).into_iter().flatten().flatten();
    // Removing a version may leave its folder behind.
    let whole = folders.filter(|folder| folder.path().join(format!("{name}.deps.json")).is_file());
    whole.filter_map(|folder| Some((Version::parse(folder.file_name().to_str()?)?, folder.path()))).collect()
}

/// The folder of the newest version that serves, in the first root that has one.
pub fn find(roots: &[PathBuf], reference: &Reference) -> Result<PathBuf> {
    let newest = roots.iter().find_map(|root| {
        let fitting = installed(root, &reference.name).into_iter().filter(|(it, _)| reference.accepts(it));
        fitting.max_by(|(a, _), (b, _)| (a.is_release, a).cmp(&(b.is_release, b)))
    });
    let folder = newest.ok_or_else(|| missing(roots, reference))?.1;
    fs::canonicalize(&folder).map_err(|error| LoadError::unreadable(&folder, &error))
}

fn missing(roots: &[PathBuf], reference: &Reference) -> LoadError {
    let name = &reference.name;
    let version = match Version::parse(&reference.version) {
        Some(Version { numbers: [major, _, patch], is_release, .. })
            if major < MAJOR_VERSION || patch == 0 && (!is_release || reference.roll_forward.is_none()) =>
        {
            format!("{MAJOR_VERSION}.0")
        }
        _ => reference.version.clone(),
    };
    let others = roots.iter().flat_map(|root| installed(root, name)).map(|(_, folder)| folder);
    let others: Vec<_> = others.map(|folder| format!("'{}'", folder.display())).collect();
    let found = match roots {
        _ if !others.is_empty() => format!("only {} is installed", others.join(" and ")),
        [root] => format!("it is not in '{}'", root.display()),
        _ => "it is not installed".to_owned(),
    };
    let advice = match name.as_str() {
        CORE_FRAMEWORK => install_advice("dotnet-runtime"),
        "Microsoft.AspNetCore.App" => install_advice("dotnet-aspnetcore"),
        _ => "Set DOTNET_ROOT to an installation of .NET that has it.".to_owned(),
    };
    LoadError::new(LoadErrorKind::FileNotFound, format!("{name} {version} is needed, and {found}. {advice}"))
}

fn install_advice(package: &str) -> String {
    format!(
        "Install it, for example with `micromamba install -c conda-forge {package}={MAJOR_VERSION}.0`, or set \
         DOTNET_ROOT to the folder of its `dotnet`."
    )
}
