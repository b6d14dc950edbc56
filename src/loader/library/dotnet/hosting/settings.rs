//! What a program's `.runtimeconfig.json` says: its frameworks and its properties.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::json;
use crate::loader::Result;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct File {
    runtime_options: Settings,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    framework: Option<Reference>,
    frameworks: Vec<Reference>,
    /// Those of a self-contained program.
    included_frameworks: Vec<Reference>,
    roll_forward: Option<String>,
    config_properties: BTreeMap<String, Value>,
    /// Folders of packages, for the libraries that the build has not copied.
    pub additional_probing_paths: Vec<PathBuf>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reference {
    pub name: String,
    pub version: String,
    pub roll_forward: Option<String>,
}

impl Settings {
    pub fn file_of(program: &Path) -> PathBuf {
        program.with_extension("runtimeconfig.json")
    }

    /// Empty if the program has none.
    pub fn read(program: &Path) -> Result<Self> {
        let read =
            |path: PathBuf| json::read::<File>(&path).map(|file| file.unwrap_or_default().runtime_options);
        let mut settings = read(Self::file_of(program))?;
        let for_developer = read(program.with_extension("runtimeconfig.dev.json"))?;
        settings.additional_probing_paths.extend(for_developer.additional_probing_paths);
        Ok(settings)
    }

    pub fn frameworks(&self) -> Vec<Reference> {
        let mut all: Vec<_> =
            self.framework.iter().chain(&self.frameworks).chain(&self.included_frameworks).cloned().collect();
        let overriding = std::env::var("DOTNET_ROLL_FORWARD").ok().filter(|policy| !policy.is_empty());
        for reference in &mut all {
            reference.roll_forward =
                overriding.clone().or(reference.roll_forward.take()).or(self.roll_forward.clone());
        }
        all
    }

    pub fn properties(&self) -> impl Iterator<Item = (String, String)> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        self.config_properties.iter().map(move |(name, value)| (name.clone(), text(value)))
    }
}
