//! Builds programs with the SDK's compiler, which writes portable PDBs, for each class library.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use rgctx::{ClassLibrary, Config};

use crate::support::command::{Run, patient, rgctx};
use crate::support::dotnet::{Sdk, runtime_config};
use crate::support::{HAS_DOTNET, cache, repository};

const MONO: &str = "/usr/lib/mono/4.5";

pub const DEBUG: &[&str] = &["-debug:portable"];
pub const RELEASE: &[&str] = &["-debug:portable", "-optimize+"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Library {
    Builtin,
    Mono,
    Dotnet,
}

impl Library {
    /// Those that this processor has.
    pub fn all() -> Vec<Self> {
        [Self::Builtin].into_iter().chain(Self::full()).collect()
    }

    /// The same, without the built-in core.
    pub fn full() -> Vec<Self> {
        if HAS_DOTNET { vec![Self::Mono, Self::Dotnet] } else { vec![Self::Mono] }
    }

    pub fn options(self) -> [&'static str; 2] {
        let name = match self {
            Self::Builtin => "builtin",
            Self::Mono => MONO,
            Self::Dotnet => "dotnet",
        };
        ["--class-library", name]
    }

    pub fn config(self) -> Config {
        Config::new().class_library(match self {
            Self::Builtin => ClassLibrary::Builtin,
            Self::Mono => ClassLibrary::Directory(MONO.into()),
            Self::Dotnet => ClassLibrary::Dotnet,
        })
    }

    /// `rgctx run`, with no program yet.
    pub fn run(self) -> Command {
        let mut command = rgctx();
        command.arg("run").args(self.options());
        command
    }

    /// The library's own runtime, with lines in its traces.
    pub fn peer(self) -> Command {
        if self == Self::Dotnet {
            return Sdk::get().unwrap().dotnet();
        }
        let mut command = patient("mono");
        command.args(["--debug", "-O=-inline"]);
        command
    }

    /// Builds `source` as `NAME.cs` into `NAME.dll`, in a folder that tests only read.
    pub fn build(self, name: &str, source: &str, flags: &[&str]) -> Built {
        let (sdk, is_dotnet) = (Sdk::get().unwrap(), self == Self::Dotnet);
        let [file, output] = ["cs", "dll"].map(|extension| format!("{name}.{extension}"));
        let folder = cache::folder(name, (sdk.tools(), is_dotnet, source, flags), |folder| {
            fs::write(folder.join(&file), source)?;
            let references = if is_dotnet {
                fs::write(folder.join(format!("{name}.runtimeconfig.json")), runtime_config(""))?;
                sdk.references().to_vec()
            } else {
                ["mscorlib.dll", "System.dll", "System.Core.dll"].map(|it| Path::new(MONO).join(it)).to_vec()
            };
            let mut csc = sdk.csc();
            csc.args(references.iter().map(|file| format!("-reference:{}", file.display())));
            csc.args(["-deterministic", "-unsafe", &format!("-out:{output}")]).args(flags);
            csc.arg(format!("-pathmap:{}={}", folder.display(), Built::SOURCES));
            Run::of(csc.arg(&file).current_dir(folder))?.expect_exit_code(0)
        });
        let folder = folder.unwrap_or_else(|failure| panic!("{}", failure.message().unwrap_or_default()));
        Built { assembly: folder.join(output), source: folder.join(file) }
    }

    /// The same for a file in this folder.
    pub fn build_file(self, name: &str, flags: &[&str]) -> Built {
        self.build(name, &fs::read_to_string(repository(&format!("tests/editing/{name}.cs"))).unwrap(), flags)
    }
}

pub struct Built {
    pub assembly: PathBuf,
    pub source: PathBuf,
}

impl Built {
    /// Where the PDB says that the source is.
    pub const SOURCES: &str = "/sources";

    pub fn pdb(&self) -> PathBuf {
        self.assembly.with_extension("pdb")
    }

    /// The number of the line that ends in `// MARK`.
    #[track_caller]
    pub fn line(&self, mark: &str) -> usize {
        let (text, end) = (fs::read_to_string(&self.source).unwrap(), format!("// {mark}"));
        1 + text.lines().position(|line| line.ends_with(&end)).unwrap_or_else(|| panic!("no line has {end}"))
    }

    /// Copies the build into a folder, and returns the path of the assembly there.
    pub fn copy_to(&self, folder: &Path) -> PathBuf {
        for entry in fs::read_dir(self.assembly.parent().unwrap()).unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), folder.join(entry.file_name())).unwrap();
        }
        folder.join(self.assembly.file_name().unwrap())
    }
}
