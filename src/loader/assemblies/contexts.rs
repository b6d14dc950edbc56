//! Load contexts: how names are bound when the runtime has a deployment.
//!
//! A context has at most one assembly of a name, which serves for any version up to its own. The default context takes
//! the others from the deployment's list. All further steps run the program's code, so they follow a
//! [notice](crate::loader::Notice).

use std::fs;
use std::path::{Path, PathBuf};

use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use super::image;
use super::origin::Source;
use crate::loader::library::deployment::add_once;
use crate::loader::{Assembly, LoadError, Loader, Origin, Result, Wanted, by_address, dotnet};
use crate::metadata::Bytes;

#[derive(Default)]
pub struct LoadContext {
    /// What the class library calls it. The default context has none until a program asks for it.
    pub handle: OnceCell<usize>,
    /// Whether the program is asked for a name before the default context is.
    pub intercepts: bool,
    /// The name and the culture of each request that it has had answered from elsewhere, and that answer.
    answers: Mutex<Vec<(String, String, &'static Assembly)>>,
}

by_address!(LoadContext, |this| this);

impl LoadContext {
    pub fn new(handle: usize, intercepts: bool) -> Self {
        Self { handle: OnceCell::with_value(handle), intercepts, answers: Mutex::default() }
    }

    /// Has the same request get the same answer from now on.
    pub fn remember(&self, wanted: Wanted<'_>, answer: &'static Assembly) {
        self.answers.lock().push((wanted.name.to_owned(), wanted.culture.to_owned(), answer));
    }

    fn recall(&self, wanted: Wanted<'_>) -> Option<&'static Assembly> {
        let answers = self.answers.lock();
        let mut named = answers.iter().filter(|(name, culture, _)| wanted.is_named(name, culture));
        named.find(|(.., answer)| answer.is_recent_enough(wanted)).map(|&(.., answer)| answer)
    }
}

impl Assembly {
    /// Whether its name finds it in this context.
    pub(super) fn is_named_in(&self, context: Option<&'static LoadContext>) -> bool {
        self.context == context && !matches!(self.origin, Origin::Inspection | Origin::Dynamic)
    }

    fn is_recent_enough(&self, wanted: Wanted<'_>) -> bool {
        self.is_core || self.origin == Origin::Host || wanted.version.is_none_or(|it| it <= self.name.version)
    }
}

fn find_in(
    loaded: &[&'static Assembly],
    context: Option<&'static LoadContext>,
    wanted: Wanted<'_>,
) -> Option<&'static Assembly> {
    let mut visible = loaded.iter().copied().filter(|it| it.is_core || it.is_named_in(context));
    visible.find(|it| wanted.is_named(it.name.name, it.name.culture))
}

impl Loader {
    /// The assembly that a name means in a context, as far as that is known without asking the program.
    pub fn bind(
        &'static self,
        context: Option<&'static LoadContext>,
        wanted: Wanted<'_>,
    ) -> Result<Option<&'static Assembly>> {
        if let Some(known) = self.bound(context, wanted) {
            return Ok(Some(known));
        }
        let is_too_old =
            || find_in(&self.loaded.lock(), None, wanted).is_some_and(|it| !it.is_recent_enough(wanted));
        match context {
            Some(context) if context.intercepts || !wanted.culture.is_empty() => Ok(None),
            Some(_) => self.bind(None, wanted),
            None if is_too_old() || !wanted.is_file_name() => Ok(None),
            None => {
                let found = match self.listed_file(wanted) {
                    Some(file) => Some(self.load_file_as(&file, Origin::Name)?),
                    None => self.ask_supplier(wanted)?,
                };
                let is_meant = |it: &&Assembly| wanted.is_named(it.name.name, it.name.culture);
                Ok(found.filter(is_meant).filter(|it| it.is_recent_enough(wanted)))
            }
        }
    }

    /// The same, as far as the context has had it answered already.
    pub(super) fn bound(
        &self,
        context: Option<&'static LoadContext>,
        wanted: Wanted<'_>,
    ) -> Option<&'static Assembly> {
        let own = find_in(&self.loaded.lock(), context, wanted).filter(|own| own.is_recent_enough(wanted));
        own.or_else(|| context.unwrap_or(&self.default_context).recall(wanted))
    }

    /// The deployment's file for a name, or else that of an assembly which the host has loaded.
    fn listed_file(&self, wanted: Wanted<'_>) -> Option<PathBuf> {
        let (deployment, applications) = (self.installation.deployment.as_ref()?, self.applications.lock());
        let listed = [&deployment.assets, &applications.assets].into_iter().find_map(|assets| {
            if wanted.culture.is_empty() {
                return assets.assembly(wanted.name).map(|it| it.path.clone()).filter(|file| file.is_file());
            }
            wanted.file_in(assets.resource_folders.iter().cloned())
        });
        listed.or_else(|| wanted.file_in(applications.folders.iter().cloned()))
    }

    /// Lets the default context find what one of the host's assemblies needs.
    pub(super) fn add_component(&self, assembly: &'static Assembly) {
        let program = self.installation.deployment.as_ref().and_then(|it| it.program.as_deref());
        let Some(path) =
            assembly.path.as_deref().filter(|&path| Some(path) != program && !assembly.is_library)
        else {
            return;
        };
        // Without a list that can be read, its folder still serves.
        let assets = dotnet::hosting::assets_of(path, &[]).unwrap_or_default();
        let mut applications = self.applications.lock();
        applications.assets.extend(assets);
        assembly.folders().for_each(|folder| add_once(&mut applications.folders, folder.to_owned()));
    }

    /// The folders of the native libraries that the program, the frameworks and the host's assemblies have.
    pub fn native_folders(&self) -> Vec<PathBuf> {
        let deployed = self.installation.deployment.iter().flat_map(|it| &it.assets.native_folders);
        deployed.chain(&self.applications.lock().assets.native_folders).cloned().collect()
    }

    /// Loads the file at an absolute path into a context. See [`Loader::load_bytes_into`].
    pub fn load_file_into(
        &'static self,
        context: Option<&'static LoadContext>,
        file: &Path,
    ) -> Result<Result<&'static Assembly, &'static Assembly>> {
        let path =
            fs::canonicalize(file).map_err(|_| LoadError::no_such_assembly(&file.to_string_lossy()))?;
        let (bytes, source) = self.read_file(file, file, path, Origin::Path)?;
        self.load_into(context, bytes, Some(source))
    }

    /// Loads an assembly into a context. The inner error is another assembly that has its name there.
    pub fn load_bytes_into(
        &'static self,
        context: Option<&'static LoadContext>,
        bytes: Bytes,
    ) -> Result<Result<&'static Assembly, &'static Assembly>> {
        self.load_into(context, bytes, None)
    }

    fn load_into(
        &'static self,
        context: Option<&'static LoadContext>,
        bytes: Bytes,
        source: Option<Source>,
    ) -> Result<Result<&'static Assembly, &'static Assembly>> {
        let path = source.as_ref().map(|source| source.path.as_path());
        let (image, name) = image::parse(self.library, &bytes, path, Origin::Path)?;
        let wanted = Wanted::from(&name);
        let deployment = self.installation.deployment.as_ref();
        if context.is_none()
            && deployment.is_some_and(|it| it.assets.assembly(name.name).is_some())
            && let Some(listed) = self.bind(None, wanted)?
        {
            return Ok(Ok(listed));
        }
        let mut loaded = self.loaded.lock();
        match find_in(&loaded, context, wanted) {
            Some(known) if known.context == context && known.image.module_id()? == image.module_id()? => {
                Ok(Ok(known))
            }
            Some(other) => Ok(Err(other)),
            None => self.keep(&mut loaded, bytes, source, Origin::Path, context).map(Ok),
        }
    }

    /// Adds an assembly that no name finds.
    pub fn load_dynamic(
        &'static self,
        context: Option<&'static LoadContext>,
        bytes: Bytes,
    ) -> Result<&'static Assembly> {
        self.keep(&mut self.loaded.lock(), bytes, None, Origin::Dynamic, context)
    }
}
