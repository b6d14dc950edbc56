//! The .NET SDK: its command, and its C# compiler, which is much faster to call directly.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use assert_cmd::Command;
use libtest_mimic::Failed;

use super::command::Run;
use super::{cache, repository};

/// Catches a hang, and says nothing about speed.
const PATIENCE: Duration = Duration::from_secs(600);

/// The `.runtimeconfig.json` of a program. Unless the source says otherwise, it needs no ICU.
pub fn runtime_config(source: &str) -> String {
    let options = serde_json::json!({
        "tfm": "net10.0",
        "framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"},
        "configProperties": {"System.Globalization.Invariant": !source.contains("\n// Globalization: ICU")},
    });
    serde_json::json!({ "runtimeOptions": options }).to_string()
}

pub struct Sdk {
    root: PathBuf,
    tools: PathBuf,
    /// The reference assemblies of the framework.
    references: Vec<PathBuf>,
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let entries = fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    Ok(entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?)
}

fn version_10(folder: &Path) -> Result<PathBuf, Box<dyn Error>> {
    let is_10 =
        |path: &PathBuf| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"10."));
    Ok(entries(folder)?
        .into_iter()
        .filter(is_10)
        .max()
        .ok_or("these tests need version 10 of the .NET SDK")?)
}

fn pack(root: &Path, name: &str) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let mut files = entries(&version_10(&root.join("packs").join(name))?.join("ref/net10.0"))?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "dll"));
    Ok(files)
}

impl Sdk {
    /// The SDK that `scripts/find-dotnet` names.
    pub fn get() -> Result<&'static Self, Failed> {
        static SDK: LazyLock<Result<Sdk, Failed>> = LazyLock::new(|| Ok(Sdk::find()?));
        SDK.as_ref().map_err(Clone::clone)
    }

    fn find() -> Result<Self, Box<dyn Error>> {
        let found = std::process::Command::new(repository("scripts/find-dotnet")).output()?;
        if !found.status.success() {
            return Err(String::from_utf8_lossy(&found.stderr).into());
        }
        let root = PathBuf::from(str::from_utf8(&found.stdout)?.trim_end());
        let references = pack(&root, "Microsoft.NETCore.App.Ref")?;
        Ok(Self { tools: version_10(&root.join("sdk"))?, root, references })
    }

    /// The `dotnet` command. It sends nothing anywhere, and leaves no server running.
    pub fn dotnet(&self) -> Command {
        let mut command = Command::new(self.host());
        command.timeout(PATIENCE).env("DOTNET_CLI_HOME", env!("CARGO_TARGET_TMPDIR")).envs([
            ("DOTNET_CLI_TELEMETRY_OPTOUT", "1"),
            ("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "1"),
            ("DOTNET_GENERATE_ASPNET_CERTIFICATE", "false"),
            ("DOTNET_NOLOGO", "1"),
            ("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1"),
            ("MSBUILDDISABLENODEREUSE", "1"),
            ("NuGetAudit", "false"),
            ("UseSharedCompilation", "false"),
        ]);
        command
    }

    /// The compiler, with no references yet.
    pub fn csc(&self) -> Command {
        let mut command = self.dotnet();
        command
            .arg(self.tools.join("Roslyn/bincore/csc.dll"))
            // A server does the work of all the runs, and ends soon after the last.
            .args(["-nologo", "-nostdlib", "-shared", "-keepalive:10"]);
        command
    }

    /// The reference assemblies of another framework.
    pub fn pack(&self, name: &str) -> Result<Vec<PathBuf>, Failed> {
        Ok(pack(&self.root, name)?)
    }

    /// The reference assembly of .NET Standard 2.0.
    pub fn netstandard(&self) -> PathBuf {
        self.tools.join("ref/netstandard.dll")
    }

    /// Builds `NAME.dll` and its `.runtimeconfig.json` as `dotnet build` does, unless an earlier run has. For a
    /// library, the flags have `-target:library`.
    pub fn compile_as_new_project(&self, source: &Path, flags: &[&str]) -> Result<PathBuf, Failed> {
        let (usings, text) = (repository("tests/support/usings.cs"), fs::read_to_string(source)?);
        let name = source.file_stem().unwrap_or_default().to_string_lossy();
        let folder = cache::folder(&name, (&self.tools, &text, fs::read(&usings)?, flags), |folder| {
            fs::write(
                folder.join(format!("{name}.runtimeconfig.json")),
                runtime_config(&format!("\n{text}")),
            )?;
            let mut csc = self.csc();
            csc.args(self.references.iter().map(|file| format!("-reference:{}", file.display())));
            csc.args(["-unsafe", &format!("-out:{name}.dll")]).args(flags);
            Run::of(csc.arg(source).arg(&usings).current_dir(folder))?.expect_exit_code(0)
        })?;
        Ok(folder.join(format!("{name}.dll")))
    }

    /// The `dotnet` command, as a path.
    pub fn host(&self) -> PathBuf {
        self.root.join("dotnet")
    }

    /// The reference assemblies of the framework.
    pub fn references(&self) -> &[PathBuf] {
        &self.references
    }

    /// The folder of the SDK's tools.
    pub fn tools(&self) -> &Path {
        &self.tools
    }
}
