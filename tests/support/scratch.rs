//! A temporary folder in which a test builds the few lines of source that it needs.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::cache;
use super::program::{ILASM, MCS, Tool};

pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// Builds C# into `output`, a program or a library by its extension.
    pub fn csharp(&self, output: &str, source: &str, flags: &[&str]) -> PathBuf {
        let target = if output.ends_with(".dll") { "-target:library" } else { "-target:exe" };
        let out = format!("-out:{output}");
        self.build(&MCS, output, "source.cs", source, &[&[target, &out], flags].concat())
    }

    /// Assembles a program whose class `Program` has these members.
    pub fn cil(&self, output: &str, members: &str) -> PathBuf {
        let source = format!(
            ".assembly extern mscorlib {{ }}\n.assembly program {{ }}\n\
             .class Program extends [mscorlib]System.Object {{\n{members}\n}}\n"
        );
        self.build(&ILASM, output, "source.il", &source, &[&format!("/output:{output}")])
    }

    /// Assembles a library that has these declarations.
    pub fn cil_library(&self, output: &str, declarations: &str) -> PathBuf {
        let source =
            format!(".assembly extern mscorlib {{ }}\n.assembly declarations {{ }}\n{declarations}\n");
        self.build(&ILASM, output, "source.il", &source, &["/dll", &format!("/output:{output}")])
    }

    fn build(&self, tool: &Tool, output: &str, file: &str, source: &str, flags: &[&str]) -> PathBuf {
        let path = self.write(file, source);
        // Unless an option names another file, the source is all that goes into it.
        if flags.iter().all(|flag| {
            flag.ends_with(output)
                || !flag.contains(['.', '@']) && !flag.starts_with("-r") && !flag.starts_with("-debug")
        }) && !output.contains('/')
        {
            let build = |folder: &Path| tool.run(&path, folder, flags);
            let built = cache::folder("scratch", (tool, source, flags), build).unwrap();
            for entry in fs::read_dir(built).unwrap().map(Result::unwrap) {
                fs::copy(entry.path(), self.path().join(entry.file_name())).unwrap();
            }
        } else {
            tool.run(&path, self.path(), flags).unwrap();
        }
        self.path().join(output)
    }
}
