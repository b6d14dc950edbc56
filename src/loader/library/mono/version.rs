//! Accepts only the releases of Mono's class library whose internal calls and layouts the runtime knows.

use std::path::Path;

use crate::loader::{Assembly, LoadError, LoadErrorKind, Loader, Origin, Result};

pub const CORE_FILE: &str = "mscorlib.dll";

/// Each release, and its `Environment.mono_corlib_version`, which changes whenever that contract does.
const RELEASES: &[(&str, &str)] =
    &[("6.8", "ABB721D6-116A-4555-B4FD-9248146D2051"), ("6.12", "1A5E0066-58DC-428A-B21C-0AD6CDAE2789")];

/// The error for a folder that cannot serve as the class library.
fn refusal(folder: &Path, reason: &str) -> LoadError {
    let releases: Vec<_> = RELEASES.iter().map(|&(release, _)| release).collect();
    let message = format!(
        "Cannot use '{}' as the class library: {reason}. rgctx needs that of Mono {} (the Debian package \
         libmono-system-core4.0-cil), or its built-in core.",
        folder.display(),
        releases.join(" or ")
    );
    LoadError::new(LoadErrorKind::FileNotFound, message)
}

pub fn load_core(loader: &'static Loader, folder: &Path) -> Result<&'static Assembly> {
    let path = folder.join(CORE_FILE);
    if !path.is_file() {
        return Err(refusal(folder, "it has no mscorlib.dll"));
    }
    let core = loader.load_file_as(&path, Origin::Core)?;
    let Some(version) = version_constant(core)? else {
        return Err(refusal(folder, "its mscorlib.dll is not one that Mono runs on"));
    };
    let is_known = |&(_, known): &(&str, &str)| {
        known.encode_utf16().flat_map(u16::to_le_bytes).eq(version.iter().copied())
    };
    if !RELEASES.iter().any(is_known) {
        return Err(refusal(folder, "its mscorlib.dll is from another version of Mono"));
    }
    Ok(core)
}

fn version_constant(core: &'static Assembly) -> Result<Option<&'static [u8]>> {
    let Some(class) = core.defined_type("System", "Environment")? else { return Ok(None) };
    let Some(field) = class.fields()?.iter().find(|field| field.name == "mono_corlib_version") else {
        return Ok(None);
    };
    Ok(core.image.constant_of(field.token)?.map(|constant| constant.value))
}
