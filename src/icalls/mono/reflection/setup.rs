//! The domain's `AppDomainSetup`.

use std::path::Path;

use super::objects::{Fields, unique};
use crate::icalls::common::program::Program;
use crate::icalls::common::reflection::error::Result;
use crate::loader::{Assembly, mono};
use crate::vm::{Object, Str, Thread};

pub fn entry(thread: &Thread) -> Option<&'static Assembly> {
    thread.vm.state::<Program>().command.lock().as_ref().map(|&(assembly, _)| assembly)
}

/// As on Mono, a link gives the domain its name and its base, and the file behind it its settings.
pub fn program(thread: &Thread) -> Option<&'static Path> {
    entry(thread)?.given_path()
}

pub fn setup(thread: &Thread) -> Result<Object<'_>> {
    unique(thread, mono::AppDomainSetup, 0, None, |object| {
        let (fields, program) = (Fields::of_object(thread, object), program(thread));
        let base = program.and_then(Path::parent).unwrap_or(Path::new(".")).join("");
        fields.reflect(mono::AppDomainSetup::application_base, &*base.to_string_lossy())?;
        let private_path = entry(thread).and_then(|it| it.configuration().private_path.as_deref());
        fields.reflect(mono::AppDomainSetup::private_bin_path, private_path)?;
        fields.reflect(mono::AppDomainSetup::configuration_file, configuration_file(thread))
    })
}

/// The library refuses to read any setting, even those of `Debug`, without a name for this file. It need not exist.
fn configuration_file(thread: &Thread) -> String {
    let library = thread.vm.loader.installation.folder.as_deref().unwrap_or(Path::new("/"));
    match entry(thread).and_then(|it| it.path.as_deref()) {
        Some(program) => format!("{}.config", program.display()),
        None => library.join("rgctx.config").display().to_string(),
    }
}

/// Tells the loader of the folders that the program has added with `AppendPrivatePath`.
pub fn apply_private_paths(thread: &Thread) -> Result<()> {
    if let Some(base) = program(thread).and_then(Path::parent)
        && let Some(list) =
            setup(thread)?.get::<Option<Str>>(thread, mono::AppDomainSetup::private_bin_path)?
    {
        thread.vm.loader.add_private_paths(base, &list.to_string());
    }
    Ok(())
}
