//! Finds the assembly that a name means. docs/class-library.md has the order of the search.

use std::path::{Component, Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use super::configuration::Dependency;
use super::restraint;
use crate::loader::library::deployment::{Assets, add_once};
use crate::loader::{Assembly, Loader, Origin, Result, TypeDef};
use crate::metadata::flags::TypeFlags;
use crate::metadata::{AssemblyName, KeyToken};

/// What a reference or a display name asks for. A version counts only together with a token.
#[derive(Clone, Copy, Default)]
pub struct Wanted<'a> {
    pub name: &'a str,
    pub culture: &'a str,
    pub version: Option<[u16; 4]>,
    pub token: Option<KeyToken>,
}

impl<'a> From<&AssemblyName<'a>> for Wanted<'a> {
    fn from(name: &AssemblyName<'a>) -> Self {
        Self { name: name.name, culture: name.culture, version: Some(name.version), token: name.token() }
    }
}

impl Wanted<'_> {
    pub(super) fn is_named(&self, name: &str, culture: &str) -> bool {
        self.name.eq_ignore_ascii_case(name) && self.culture.eq_ignore_ascii_case(culture)
    }

    pub(in crate::loader) fn is(&self, other: &AssemblyName<'_>) -> bool {
        let has_version = || self.version.is_none_or(|version| version == other.version);
        self.is_named(other.name, other.culture)
            && (self.token.is_none() || has_version() && self.token == other.token())
    }

    /// Whether it would be looked for inside a folder, and not through a path of its own.
    pub(super) fn is_file_name(&self) -> bool {
        [self.name, self.culture].iter().all(|part| !part.contains('/') && *part != "..")
    }

    fn is_meant_by(&self, dependency: &Dependency) -> bool {
        self.is_named(&dependency.name, &dependency.culture) && self.token == dependency.token
    }

    /// Takes the version that the first fitting `<bindingRedirect>` gives.
    fn redirect<'d>(&mut self, dependencies: impl Iterator<Item = &'d Dependency>) {
        let mut redirects = dependencies.filter(|it| self.is_meant_by(it)).flat_map(|it| &it.redirects);
        if let Some(&(_, new)) = redirects.find(|(old, _)| self.version.is_some_and(|own| old.contains(&own)))
        {
            self.version = Some(new);
        }
    }

    /// The first file for it in these folders.
    pub(super) fn file_in(&self, folders: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
        let Self { name, culture, .. } = self;
        folders.into_iter().find_map(|folder| {
            let places = [folder.join(culture), folder.join(culture).join(name)];
            let mut files =
                places.iter().flat_map(|place| ["dll", "exe"].map(|end| place.join(format!("{name}.{end}"))));
            files.find(|file| file.is_file())
        })
    }
}

/// What the host's assemblies add to the search.
#[derive(Clone, Default)]
pub(in crate::loader) struct Applications {
    /// The folder of each, and the private paths of the programs.
    pub(super) folders: Vec<PathBuf>,
    /// What their lists of dependencies have, if the library reads those.
    pub(super) assets: Assets,
    /// Those that have an entry point. Their `.config` files hold for every reference.
    programs: Vec<&'static Assembly>,
}

impl Applications {
    fn dependencies(&self) -> impl Iterator<Item = &'static Dependency> {
        self.programs.iter().flat_map(|&program| &program.configuration().dependencies)
    }

    /// The file that a `<codeBase>` names.
    fn code_base(&self, wanted: &Wanted<'_>) -> Option<PathBuf> {
        self.programs.iter().find_map(|program| {
            let base = program.path.as_deref()?.parent()?;
            let own = program.configuration().dependencies.iter().filter(|it| wanted.is_meant_by(it));
            let places = own.flat_map(|dependency| &dependency.code_bases);
            let places = places.filter(|(_, version)| wanted.token.is_none() || *version == wanted.version);
            places.map(|(url, _)| base.join(path_of_url(&url.replace('\\', "/")))).find(|file| file.is_file())
        })
    }
}

/// The path in a `file:` URL. Any other text is taken for a path.
pub fn path_of_url(text: &str) -> PathBuf {
    match text.split_at_checked("file://".len()) {
        Some((scheme, path)) if scheme.eq_ignore_ascii_case("file://") => {
            // `Assembly.CodeBase` is not escaped, so a `%` may stand for itself.
            let unescaped = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
            if Path::new(path).exists() { path.into() } else { unescaped.as_ref().into() }
        }
        _ => text.into(),
    }
}

/// An absolute path, with each `..` taking back the part before it.
pub(in crate::loader) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}

/// The folder that a private path means, unless it climbs out of `base`.
fn private_folder(base: &Path, private: &str) -> Option<PathBuf> {
    let private = PathBuf::from(private.trim().replace('\\', "/"));
    Some(without_dots(&base.join(&private)))
        .filter(|folder| private.is_absolute() || folder.starts_with(base))
}

impl Loader {
    /// Has references looked for beside one of the host's assemblies, and as its `.config` says.
    pub(in crate::loader) fn add_application(&self, assembly: &'static Assembly) {
        if self.installation.deployment.is_some() {
            return self.add_component(assembly);
        }
        let is_program = assembly.image.entry_point().is_some();
        let mut applications = self.applications.lock();
        // The class library has its own place in the order.
        for folder in assembly.folders().filter(|_| !assembly.is_library) {
            add_once(&mut applications.folders, folder.to_owned());
        }
        if is_program && !applications.programs.contains(&assembly) {
            applications.programs.push(assembly);
            drop(applications);
            if let Some(list) = &assembly.configuration().private_path {
                assembly.folders().for_each(|base| self.add_private_paths(base, list));
            }
        }
    }

    /// Adds folders below `base` to the search. The list has `;` or `:` between them.
    pub fn add_private_paths(&self, base: &Path, list: &str) {
        let mut applications = self.applications.lock();
        for folder in list.split([';', ':']).filter_map(|private| private_folder(base, private)) {
            add_once(&mut applications.folders, folder);
        }
    }

    /// The assembly with this simple name, or `None` if there is none to be found.
    pub fn find_assembly(&'static self, name: &str) -> Result<Option<&'static Assembly>> {
        self.search_widely(Wanted { name, ..Wanted::default() }, None)
    }

    pub(in crate::loader) fn search_widely(
        &'static self,
        wanted: Wanted<'_>,
        requester: Option<&Assembly>,
    ) -> Result<Option<&'static Assembly>> {
        if restraint::is_on() {
            let loaded = match self.installation.deployment {
                Some(_) => self.bound(requester.and_then(|it| it.context), wanted),
                None => self.find_loaded(wanted),
            };
            return loaded.map(Some).ok_or_else(restraint::lack);
        }
        match self.search(wanted, requester)? {
            None => self.search_further(wanted),
            found => Ok(found),
        }
    }

    /// Looks in each place that a reference may lead to.
    pub fn search(
        &'static self,
        mut wanted: Wanted<'_>,
        requester: Option<&Assembly>,
    ) -> Result<Option<&'static Assembly>> {
        if self.installation.deployment.is_some() {
            return self.bind(requester.and_then(|it| it.context), wanted);
        } else if let Some(loaded) = self.find_loaded(wanted) {
            return Ok(Some(loaded));
        } else if !wanted.is_file_name() {
            return Ok(None);
        }
        let applications = self.applications.lock().clone();
        wanted.redirect(applications.dependencies());
        let installation = &self.installation;
        // One version of the framework serves for all.
        let is_framework = (self.library.is_framework)(wanted.name);
        let refuses_policy = |it: &Dependency| it.refuses_publisher_policy && wanted.is_meant_by(it);
        if let Some((version, token)) = wanted.version.zip(wanted.token)
            && !is_framework
            && !applications.dependencies().any(refuses_policy)
        {
            wanted.redirect(installation.publisher_policy(wanted.name, version, token).dependencies.iter());
        }
        let in_cache = || {
            let mut all = installation.cached(wanted.name, wanted.culture).into_iter();
            all.find(|it| (Some(it.version), Some(it.token)) == (wanted.version, wanted.token))
                .map(|it| it.path)
        };
        let beside_requester = requester.filter(|it| !it.is_library).into_iter().flat_map(Assembly::folders);
        let file = applications
            .code_base(&wanted)
            .or_else(|| {
                wanted.file_in(applications.folders.iter().chain(&installation.places.search_path).cloned())
            })
            .or_else(|| if is_framework { None } else { in_cache() })
            .or_else(|| wanted.file_in(beside_requester.map(Path::to_owned).chain(installation.folders())))
            .or_else(|| if is_framework { in_cache() } else { None });
        if file.is_some() { self.load_found(file) } else { self.ask_supplier(wanted) }
    }

    /// The last resort: any version that is loaded, or a file beside one that the program has loaded by path.
    /// What a handler of `AssemblyResolve` has supplied does not count, since it expects to be asked again.
    pub fn search_further(&'static self, wanted: Wanted<'_>) -> Result<Option<&'static Assembly>> {
        if self.installation.deployment.is_some() {
            return Ok(None);
        }
        let mut loaded = self.assemblies();
        loaded.retain(|assembly| !assembly.was_supplied.load(Relaxed));
        let other_version = loaded.iter().find(|it| wanted.is_named(it.name.name, it.name.culture));
        if other_version.is_some() || !wanted.is_file_name() {
            return Ok(other_version.copied());
        }
        loaded.retain(|assembly| matches!(assembly.origin, Origin::Path | Origin::Separate));
        self.load_found(wanted.file_in(loaded.iter().flat_map(|it| it.folders()).map(Path::to_owned)))
    }

    /// The newest version in the global assembly cache that a partial name fits.
    pub fn search_cache(&'static self, wanted: Wanted<'_>) -> Result<Option<&'static Assembly>> {
        if !wanted.is_file_name() {
            return Ok(None);
        }
        let mut all = self.installation.cached(wanted.name, wanted.culture);
        all.retain(|it| {
            wanted.version.is_none_or(|own| own == it.version)
                && wanted.token.is_none_or(|own| own == it.token)
        });
        self.load_found(all.into_iter().max_by_key(|it| it.version).map(|newest| newest.path))
    }

    fn load_found(&'static self, file: Option<PathBuf>) -> Result<Option<&'static Assembly>> {
        file.map(|file| self.load_file_as(&file, Origin::Name)).transpose()
    }

    /// The first step of a search, which reads no folder.
    pub fn find_loaded(&self, mut wanted: Wanted<'_>) -> Option<&'static Assembly> {
        wanted.redirect(self.applications.lock().dependencies());
        let loaded = self.loaded.lock();
        let mut named = loaded
            .iter()
            .copied()
            .filter(|it| it.is_named_in(None) && wanted.is_named(it.name.name, it.name.culture));
        let serves_for_all = |it: &&Assembly| {
            it.origin == Origin::Host || it.is_library && (self.library.is_framework)(wanted.name)
        };
        named.clone().find(|it| it.is_core || wanted.is(&it.name)).or_else(|| named.find(serves_for_all))
    }

    /// Looks for a framework type by name alone, wherever this class library keeps it. Its parts have private
    /// copies of each other's types, so a private type counts only in the core, and last.
    pub(in crate::loader) fn find_framework_type(
        &'static self,
        namespace: &str,
        name: &str,
    ) -> Result<Option<&'static TypeDef>> {
        for assembly in self.library.implementations {
            if let Some(assembly) = self.find_assembly(assembly)?
                && let Some(found) = assembly.defined_type(namespace, name)?
                && found.flags.contains(TypeFlags::PUBLIC)
            {
                return Ok(Some(found));
            }
        }
        self.core().defined_type(namespace, name)
    }
}
