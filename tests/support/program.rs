//! Finds test programs and builds them: with Mono's compilers, or in a folder named `modern` or `dotnet` with the SDK's.
//!
//! A program is `NAME.cs` or `NAME.il`. Where both exist, the CIL is a library named `opcodes` that the C# calls.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::{fs, io};

use libtest_mimic::Failed;

use super::cache;
use super::command::{RGCTX, Run, after, patient};
use super::dotnet::Sdk;

/// A compiler, and the Debian package that has it.
#[derive(Hash)]
pub struct Tool {
    name: &'static str,
    package: &'static str,
    pub flags: &'static [&'static str],
}

pub const MCS: Tool = Tool { name: "mcs", package: "mono-mcs", flags: &["-optimize+", "-unsafe"] };
pub const ILASM: Tool = Tool { name: "ilasm", package: "mono-devel", flags: &["/quiet"] };

impl Tool {
    pub fn run(&self, source: &Path, folder: &Path, arguments: &[&str]) -> Result<(), Failed> {
        let Self { name, package, flags } = self;
        let output = Command::new(name).args(*flags).args(arguments).arg(source).current_dir(folder).output();
        let output = output
            .map_err(|error| format!("cannot run {name}: {error}; install the Debian package {package}"))?;
        if output.status.success() {
            return Ok(());
        }
        let messages = [output.stdout, output.stderr].concat();
        Err(format!("{} does not build:\n{}", source.display(), String::from_utf8_lossy(&messages)).into())
    }
}

/// A program that is built when a test first needs it.
pub struct Program {
    /// The file name of its sources, without the extension.
    pub name: String,
    /// The source that has the entry point.
    pub main: PathBuf,
    library: Option<PathBuf>,
    built: OnceLock<Result<PathBuf, Failed>>,
}

impl Program {
    /// The programs in `folder`, sorted by name.
    pub fn all_in(folder: &Path) -> io::Result<Vec<Self>> {
        let mut sources = BTreeMap::<String, Vec<PathBuf>>::new();
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if let (Some(name), Some("cs" | "il")) =
                (path.file_stem(), path.extension().and_then(|e| e.to_str()))
            {
                sources.entry(name.display().to_string()).or_default().push(path);
            }
        }
        let programs = sources.into_iter().map(|(name, mut files)| {
            files.sort();
            Self { name, main: files.remove(0), library: files.pop(), built: OnceLock::new() }
        });
        Ok(programs.collect())
    }

    /// What the program must print: the contents of `NAME.out`.
    pub fn expected_stdout(&self) -> Result<String, Failed> {
        read(&self.main.with_extension("out"))
    }

    /// The number on a source line `// Exit code: N`, or 0 if there is no such line.
    pub fn expected_exit_code(&self) -> Result<i32, Failed> {
        Ok(self.directives("Exit code")?.first().map_or(Ok(0), |code| code.parse())?)
    }

    /// The rest of each source line that starts with `// NAME: `.
    pub fn directives(&self, name: &str) -> Result<Vec<String>, Failed> {
        let start = format!("// {name}: ");
        Ok(read(&self.main)?.lines().filter_map(|line| line.strip_prefix(&start)).map(String::from).collect())
    }

    /// Runs a copy of the program with these options of `rgctx run`, in a folder of its own. The shell that starts
    /// it first runs each `// Before:` command, and `// Flags:` adds options.
    pub fn run(&self, options: &[&str]) -> Result<Run, Failed> {
        let flags = self.directives("Flags")?;
        let flags = flags.iter().flat_map(|flags| flags.split(' '));
        self.run_by(
            RGCTX,
            &["run"].into_iter().chain(options.iter().copied()).chain(flags).collect::<Vec<_>>(),
        )
    }

    /// The same, on any runtime.
    pub fn run_by(&self, runtime: &str, options: &[&str]) -> Result<Run, Failed> {
        let (assembly, folder) = (self.assembly()?, tempfile::tempdir()?);
        for entry in fs::read_dir(assembly.with_file_name(""))? {
            let entry = entry?;
            fs::copy(entry.path(), folder.path().join(entry.file_name()))?;
        }
        let before = self.directives("Before")?;
        let mut command =
            if before.is_empty() { patient(runtime) } else { after(&before.join(" && "), runtime) };
        command.current_dir(&folder).env("CASES", self.main.with_file_name("")).args(options);
        Run::of(command.arg(folder.path().join(assembly.file_name().unwrap_or_default())))
    }

    /// The path of the built assembly.
    pub fn assembly(&self) -> Result<PathBuf, Failed> {
        self.built.get_or_init(|| self.build_unless_cached()).clone()
    }

    fn build_unless_cached(&self) -> Result<PathBuf, Failed> {
        if self.main.parent().is_some_and(|folder| folder.ends_with("modern") || folder.ends_with("dotnet")) {
            return Sdk::get()?.compile_as_new_project(&self.main, &["-optimize+", "-debug:portable"]);
        }
        let inputs = (MCS, ILASM, read(&self.main)?, self.library.as_deref().map(read).transpose()?);
        let file = format!("{}.exe", self.name);
        let folder = cache::folder(&self.name, inputs, |folder| self.build(folder, &file))?;
        Ok(folder.join(file))
    }

    fn build(&self, folder: &Path, file: &str) -> Result<(), Failed> {
        if let Some(library) = &self.library {
            ILASM.run(library, folder, &["/dll", "/output:opcodes.dll"])?;
            MCS.run(&self.main, folder, &[&format!("-out:{file}"), "-reference:opcodes.dll"])
        } else if self.main.extension().is_some_and(|extension| extension == "il") {
            ILASM.run(&self.main, folder, &[&format!("/output:{file}")])
        } else if let Some(reference) = self.directives("Reference")?.first() {
            let name = Path::new(reference).file_name().unwrap_or_default();
            fs::copy(reference, folder.join(name)).map_err(|error| format!("{reference}: {error}"))?;
            MCS.run(&self.main, folder, &[&format!("-out:{file}"), &format!("-reference:{reference}")])
        } else {
            MCS.run(&self.main, folder, &[&format!("-out:{file}")])
        }
    }
}

fn read(path: &Path) -> Result<String, Failed> {
    fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()).into())
}
