//! A program's files that nothing refers to, such as its settings, its levels and its plugins.
//!
//! No list names them. A folder that `dotnet build` has made holds nothing else beside code, so there all are taken. Any
//! other folder may hold anything, so there they are only mentioned.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::files::entries;
use crate::api::Error;
use crate::api::link::Step;

/// How the names end of the files that describe some assembly.
const DESCRIPTIONS: [&str; 6] =
    [".pdb", ".dll.config", ".exe.config", ".deps.json", ".runtimeconfig.json", ".runtimeconfig.dev.json"];
/// A build's folders of code for each platform, and of code to compile against.
const CODE_FOLDERS: [&str; 3] = ["runtimes", "ref", "refs"];
/// How many names a note gives.
const MOST_NAMED: usize = 3;

pub struct Content<'a> {
    program: &'a Path,
    home: &'a Path,
    /// Each file, and its place in the bundle.
    pub files: Vec<(PathBuf, PathBuf)>,
}

pub fn is_code(file: &Path) -> bool {
    file.extension().is_some_and(|end| end == "dll" || end == "exe")
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The first few names, and how many more there are.
pub fn some_of(places: &BTreeSet<PathBuf>) -> String {
    let names: Vec<_> = places.iter().take(MOST_NAMED).map(|it| format!("'{}'", it.display())).collect();
    match places.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}

impl<'a> Content<'a> {
    pub fn of(program: &'a Path) -> Self {
        Self { program, home: program.parent().unwrap_or(program), files: Vec::new() }
    }

    /// What the program's folder has, without what only serves to build, describe or launch code.
    pub fn beside_program(&self, has_own_framework: bool) -> Vec<PathBuf> {
        let is_for_tools = |path: &PathBuf| {
            let name = name_of(path);
            if path.is_dir() {
                return name.starts_with('.')
                    || entries(path).next().is_none()
                    || CODE_FOLDERS.contains(&&*name)
                    || self.is_other_build(path);
            }
            // A launcher, or the text of the comments.
            let assembly = format!("{}.dll", name.strip_suffix(".xml").unwrap_or(&name));
            name.starts_with('.')
                || DESCRIPTIONS.iter().any(|end| name.ends_with(end))
                || self.home.join(assembly).is_file()
                || has_own_framework && (is_code(path) || name.ends_with(".so") || name == "createdump")
        };
        entries(self.home).filter(|path| !is_for_tools(path)).collect()
    }

    /// Such as `publish`, or an earlier bundle.
    fn is_other_build(&self, folder: &Path) -> bool {
        folder.join(self.program.file_name().unwrap_or_default()).exists()
    }

    /// Whether a build has made the program's folder, and no project lives there.
    pub fn is_of_build(&self) -> bool {
        self.program.with_extension("deps.json").is_file()
            && !entries(self.home)
                .any(|file| file.extension().is_some_and(|end| end.to_string_lossy().ends_with("proj")))
    }

    /// Adds a file or a folder. It stays where it is below the program's folder, and from elsewhere goes to the top.
    pub fn add(&mut self, path: &Path) -> Step<()> {
        let missing = |error| Error::NotFound(format!("Could not read '{}': {error}.", path.display()));
        let mut whole = path.canonicalize().map_err(missing)?;
        // A link keeps its own name.
        if let Some((folder, name)) = path.parent().zip(path.file_name()) {
            whole = Path::new(".").join(folder).canonicalize().map_err(missing)?.join(name);
        }
        let place = whole.strip_prefix(self.home).map_or_else(|_| name_of(&whole).into(), Path::to_owned);
        self.walk(whole, place, &mut Vec::new());
        Ok(())
    }

    /// A link may lead back to one of the folders `above`.
    fn walk(&mut self, path: PathBuf, place: PathBuf, above: &mut Vec<PathBuf>) {
        if path.is_file() {
            self.files.push((path, place));
        } else if let Ok(folder) = path.canonicalize()
            && !above.iter().any(|it| it.starts_with(&folder))
        {
            above.push(folder);
            for entry in entries(&path) {
                if !self.is_other_build(&entry) {
                    let place = place.join(entry.file_name().unwrap_or_default());
                    self.walk(entry, place, above);
                }
            }
            above.pop();
        }
    }
}
