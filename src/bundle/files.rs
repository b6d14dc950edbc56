//! The files of a bundle: where each comes from, where it goes, and the copying.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::Bundled;
use super::content::{Content, some_of};
use crate::api::link::Step;
use crate::icalls::libraries;
use crate::loader::{Assembly, LoadError};
use crate::metadata::{TableId, Token};

/// What takes the place of an assembly's extension, in the names of the files that describe it.
const SIDECARS: [&str; 5] = ["dll.config", "exe.config", "pdb", "deps.json", "runtimeconfig.json"];

enum Source {
    Copied(PathBuf),
    Written(String),
}

pub struct Files {
    /// The program's folder.
    home: PathBuf,
    /// By their places.
    files: BTreeMap<PathBuf, Source>,
    pub notes: Vec<String>,
}

pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

impl Files {
    pub fn of(program: &Path) -> Self {
        Self {
            home: program.parent().unwrap_or(program).to_owned(),
            files: BTreeMap::new(),
            notes: Vec::new(),
        }
    }

    fn add(&mut self, file: &Path, place: PathBuf) {
        self.files.entry(place).or_insert_with(|| Source::Copied(file.to_owned()));
    }

    /// A file of the program stays where it is below the program's folder. One from elsewhere goes to the top.
    fn place_of_own(&self, file: &Path) -> PathBuf {
        let place = file.strip_prefix(&self.home).ok().filter(|place| !place.iter().any(|part| part == ".."));
        place.or(file.file_name().map(Path::new)).unwrap_or(file).to_owned()
    }

    fn add_own(&mut self, file: &Path) {
        self.add(file, self.place_of_own(file));
    }

    /// Lets the program find by name each assembly that has been loaded so far, and that its list of dependencies lacks.
    pub fn list_included(&mut self, program: &Assembly) -> Step<()> {
        let (Some(file), Some(deployment)) = (&program.path, &program.loader.installation.deployment) else {
            return Ok(());
        };
        let mut unlisted = program.loader.assemblies();
        unlisted.retain(|it| {
            !it.is_library && it.path != program.path && deployment.assets.assembly(it.name.name).is_none()
        });
        let places: Vec<_> =
            unlisted.iter().filter_map(|it| Some(self.place_of_own(it.path.as_ref()?))).collect();
        if !places.is_empty()
            && let Some((place, text)) = (program.loader.library.shipping.listing)(file, &places)?
        {
            self.files.insert(place, Source::Written(text));
        }
        Ok(())
    }

    /// Adds the content, and says which that is and what else is `beside` the program.
    pub fn add_content(&mut self, content: &Content<'_>, beside: &[PathBuf]) {
        let mut added = BTreeSet::new();
        for (file, place) in &content.files {
            if !self.files.contains_key(place) {
                self.add(file, place.clone());
                added.insert(place.clone());
            }
        }
        if !added.is_empty() {
            self.notes.push(format!("Its content is {}.", some_of(&added)));
        }
        let mut left: BTreeSet<_> = beside.iter().map(|path| self.place_of_own(path)).collect();
        left.retain(|name| !self.files.keys().any(|place| place.starts_with(name)));
        if !left.is_empty() {
            self.notes.push(format!(
                "Beside the program, and left out: {}. Add what it needs with --content or --include.",
                some_of(&left)
            ));
        }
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
            Some(Source::Copied(other)) => {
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
            self.files.insert(place, Source::Written(text));
            self.notes.push(
                "The bundle has the invariant culture alone. With --icu it uses the other machine's ICU."
                    .into(),
            );
        }
        Ok(())
    }

    pub fn write(self, folder: &Path) -> Result<Bundled, String> {
        let mut present = fs::create_dir_all(folder)
            .and_then(|()| fs::read_dir(folder))
            .map_err(|error| error.to_string())?;
        if present.next().is_some() {
            return Err("the folder is not empty".into());
        }
        match self.copy_to(folder) {
            Ok(bytes) => Ok(Bundled { files: self.files.into_keys().collect(), bytes, notes: self.notes }),
            Err(why) => {
                self.remove_from(folder);
                Err(why)
            }
        }
    }

    fn copy_to(&self, folder: &Path) -> Result<u64, String> {
        let mut bytes = 0;
        for (place, source) in &self.files {
            let target = folder.join(place);
            fs::create_dir_all(target.parent().unwrap_or(folder)).map_err(|error| error.to_string())?;
            bytes += match source {
                Source::Copied(file) => {
                    fs::copy(file, target).map_err(|error| format!("'{}': {error}", file.display()))?
                }
                Source::Written(text) => {
                    fs::write(target, text).map(|()| text.len() as u64).map_err(|error| error.to_string())?
                }
            };
        }
        Ok(bytes)
    }

    /// Takes back what has been copied. Half a bundle would pass for a whole one, and be in the way of the next attempt.
    fn remove_from(&self, folder: &Path) {
        for place in self.files.keys() {
            let _ = fs::remove_file(folder.join(place));
            for inner in place.ancestors().skip(1).filter(|it| !it.as_os_str().is_empty()) {
                let _ = fs::remove_dir(folder.join(inner));
            }
        }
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
