//! Copies a program, and what it needs of the class library, into a folder that runs where nothing is installed.

mod content;
mod files;
mod licences;
mod needs;

use std::path::{Path, PathBuf};

use content::{Content, is_code};
use files::Files;

use crate::api::{Assembly, Error, Result};

/// What goes into a bundle beside the program and what it refers to.
///
/// The folder that is written serves as a [`ClassLibrary::Directory`](crate::ClassLibrary::Directory), and has the program
/// at its top.
///
/// ```no_run
/// use rgctx::{Bundle, Config, Runtime};
///
/// let runtime = Runtime::new(Config::new().program("bin/Game.dll"))?;
/// let written = Bundle::new().include("System.Xml").write(&runtime.load("bin/Game.dll")?, "dist")?;
/// println!("{} bytes", written.bytes);
/// # Ok::<(), rgctx::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Bundle {
    included: Vec<String>,
    content: Vec<PathBuf>,
    licences: Vec<PathBuf>,
    uses_icu: bool,
}

/// What [`Bundle::write`] has done.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bundled {
    /// Each file, from the bundle's folder.
    pub files: Vec<PathBuf>,
    /// The size of them all.
    pub bytes: u64,
    /// What whoever ships it should know, a sentence or two for each subject.
    pub notes: Vec<String>,
}

impl Bundle {
    /// Nothing more.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an assembly that only reflection reaches, and what that needs. It is a simple name, or the path of a file.
    pub fn include(mut self, assembly: impl Into<String>) -> Self {
        self.included.push(assembly.into());
        self
    }

    /// Adds a file or a folder, and what any assemblies there need. It keeps its place below the program's folder, and from
    /// elsewhere goes to the top. The content of a folder that `dotnet build` has made is added without this.
    pub fn content(mut self, path: impl Into<PathBuf>) -> Self {
        self.content.push(path.into());
        self
    }

    /// Adds a file to the licences.
    pub fn licence(mut self, file: impl Into<PathBuf>) -> Self {
        self.licences.push(file.into());
        self
    }

    /// Whether a program on .NET's library takes its cultures from an ICU that the other machine must have. By default it
    /// gets the invariant culture, unless its own settings choose.
    pub fn uses_icu(self, uses_icu: bool) -> Self {
        Self { uses_icu, ..self }
    }

    /// Writes the bundle into a folder that is new or empty. It also gets every other assembly that the program's runtime
    /// has loaded from a file.
    pub fn write(&self, program: &Assembly, folder: impl AsRef<Path>) -> Result<Bundled> {
        let files = program.link.enter(|call, program| {
            let (library, installation) = (call.loader().library, &call.loader().installation);
            let no_file = || Error::Load(format!("'{}' was not loaded from a file.", program.name.name));
            let path = program.path.as_deref().ok_or_else(no_file)?;
            let (mut files, mut content) = (Files::of(path), Content::of(path));
            let beside = content
                .beside_program(installation.deployment.as_ref().is_some_and(|it| it.is_self_contained));
            let is_of_build = content.is_of_build();
            // The list of dependencies says which assemblies at the top are this program's.
            for path in
                beside.iter().filter(|it| is_of_build && !is_code(it) && it.exists()).chain(&self.content)
            {
                content.add(path)?;
            }
            needs::load_all(call, &self.included, &mut files.notes)?;
            files.list_included(program)?;
            needs::load_plugins(call, content.files.iter().map(|(file, _)| file.as_path()), &mut files.notes);
            for assembly in call.loader().assemblies() {
                files.add_assembly(assembly)?;
            }
            files.add_listed(program);
            let found =
                installation.folder.as_deref().map(|it| licences::find(it, library.shipping.packages));
            if found.as_ref().is_some_and(Vec::is_empty) && self.licences.is_empty() {
                files.notes.push("The class library's licence was not found. Add it with --licence.".into());
            }
            for licence in found.iter().flatten().chain(&self.licences) {
                files.add_licence(licence);
            }
            if !self.uses_icu {
                files.do_without_icu(program)?;
            }
            files.add_content(&content, &beside);
            Ok(files)
        })?;
        let folder = folder.as_ref();
        files
            .write(folder)
            .map_err(|why| Error::Load(format!("Could not write the bundle '{}': {why}.", folder.display())))
    }
}
