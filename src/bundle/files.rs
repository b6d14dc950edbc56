//! The files of a bundle: where each comes from, where it goes, and the copying.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::Bundled;
use crate::api::Error;
use crate::api::link::Step;
use crate::icalls::libraries;
use crate::loader::{Assembly, LoadError};
use crate::metadata::{TableId, Token};

/// What takes the place of an assembly's extension, in the names of the files that describe it.
const SIDECARS: [&str; 5] = ["dll.config", "exe.config", "pdb", "deps.json", "runtimeconfig.json"];

enum Content {
    Copied(PathBuf),
    Written(String),
}

pub struct Files {
    /// The program's folder.
    home: PathBuf,
    /// By their places.
    files: BTreeMap<PathBuf, Content>,
    pub notes: Vec<String>,
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

impl Files {
    pub fn of(program: &Assembly) -> Step<Self> {
        let no_file = || Error::Load(format!("'{}' was not loaded from a file.", program.name.name));
        let home = program.path.as_deref().and_then(Path::parent).ok_or_else(no_file)?.to_owned();
        Ok(Self { home, files: BTreeMap::new(), notes: Vec::new() })
    }

    fn add(&mut self, file: &Path, place: PathBuf) {
        self.files.entry(place).or_insert_with(|| Content::Copied(file.to_owned()));
    }

    /// A file of the program stays where it is below the program's folder. One from elsewhere goes to the top.
    fn add_own(&mut self, file: &Path) {
        let place = file.strip_prefix(&self.home).ok().filter(|place| !place.iter().any(|part| part == ".."));
        self.add(file, place.or(file.file_name().map(Path::new)).unwrap_or(file).to_owned());
    }

    pub fn add_assembly(&mut self, assembly: &'static Assembly) -> Step<()> {
        let Some(file) = assembly.path.as_deref() else { return Ok(()) };
        let (shipping, installation) = (assembly.loader.library.shipping, &assembly.loader.installation);
        let natives = native_files(assembly)?;
        if assembly.is_library {
            let settings = Some(file.with_extension("dll.config")).filter(|it| it.is_file());
            for file in natives.iter().chain(&settings).map(PathBuf::as_path).chain([file]) {
                self.add(file, (shipping.place)(file));
            }
            (shipping.companions)(installation, file)
                .into_iter()
                .for_each(|(file, place)| self.add(&file, place));
            return Ok(());
        }
        let sidecars = SIDECARS.into_iter().map(|end| file.with_extension(end)).filter(|it| it.is_file());
        sidecars.chain(natives).chain([file.to_owned()]).for_each(|file| self.add_own(&file));
        let satellite = format!("{}.resources.dll", assembly.name.name);
        for culture in file.parent().into_iter().flat_map(entries).filter(|it| it.join(&satellite).is_file())
        {
            self.add(
                &culture.join(&satellite),
                Path::new(culture.file_name().unwrap_or_default()).join(&satellite),
            );
        }
        Ok(())
    }

    /// Adds the native libraries of the program's packages, which may need each other or be loaded by hand.
    pub fn add_listed(&mut self, program: &Assembly) {
        let home = self.home.join("runtimes");
        for folder in program.loader.native_folders().iter().filter(|folder| folder.starts_with(&home)) {
            entries(folder).filter(|file| file.is_file()).for_each(|file| self.add_own(&file));
        }
    }

    pub fn add_licence(&mut self, file: &Path) {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let mut places = (1..).map(|number| match number {
            1 => Path::new("licences").join(&*name),
            _ => Path::new("licences").join(format!("{number}-{name}")),
        });
        let is_free = |place: &PathBuf| match self.files.get(place) {
            Some(Content::Copied(other)) => {
                fs::read(other).ok().is_some_and(|text| fs::read(file).ok() == Some(text))
            }
            other => other.is_none(),
        };
        if let Some(place) = places.find(is_free) {
            self.add(file, place);
        }
    }

    pub fn do_without_icu(&mut self, program: &Assembly) -> Step<()> {
        let Some(file) = &program.path else { return Ok(()) };
        if let Some((place, text)) = (program.loader.library.shipping.without_icu)(file)? {
            self.files.insert(place, Content::Written(text));
            self.notes.push(
                "The bundle has the invariant culture alone. With --icu it uses the other machine's ICU."
                    .into(),
            );
        }
        Ok(())
    }

    pub fn write(self, folder: &Path) -> Result<Bundled, String> {
        if entries(folder).next().is_some() {
            return Err("the folder is not empty".into());
        }
        let mut bytes = 0;
        for (place, content) in &self.files {
            let target = folder.join(place);
            fs::create_dir_all(target.parent().unwrap_or(folder)).map_err(|error| error.to_string())?;
            bytes += match content {
                Content::Copied(file) => {
                    fs::copy(file, target).map_err(|error| format!("'{}': {error}", file.display()))?
                }
                Content::Written(text) => {
                    fs::write(target, text).map(|()| text.len() as u64).map_err(|error| error.to_string())?
                }
            };
        }
        Ok(Bundled { files: self.files.into_keys().collect(), bytes, notes: self.notes })
    }
}

/// The native libraries that the assembly imports from, except those of the system.
fn native_files(assembly: &'static Assembly) -> Step<Vec<PathBuf>> {
    let mut names = BTreeSet::new();
    for row in 1..=assembly.image.row_count(TableId::MethodDef) {
        if let Some(import) =
            assembly.image.import_of(Token::new(TableId::MethodDef, row)).map_err(LoadError::from)?
            && !assembly.loader.library.interop.runtime_libraries.contains(&import.library)
        {
            names.insert(libraries::mapped(assembly, import.library, import.entry_point).0);
        }
    }
    Ok(names.into_iter().filter_map(|name| libraries::installed_file(assembly, name)).collect())
}
