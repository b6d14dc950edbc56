//! Accepts only the release of .NET whose private contract with its runtime this one knows.

use std::path::Path;

use crate::loader::{Assembly, LoadError, LoadErrorKind, Loader, Origin, Result};

pub const CORE_FILE: &str = "System.Private.CoreLib.dll";

/// The contract barely moves within a major version, and a quarter of it changes with the next.
const MAJOR_VERSION: u16 = 10;

pub fn load_core(loader: &'static Loader, folder: &Path) -> Result<&'static Assembly> {
    let refusal = |reason: &str| {
        let message = format!("Cannot use '{}' as the class library: {reason}.", folder.display());
        LoadError::new(LoadErrorKind::FileNotFound, message)
    };
    if cfg!(not(target_arch = "x86_64")) {
        return Err(refusal(".NET's library is built for AMD64 alone, and this rgctx is for 32-bit x86"));
    }
    let core = loader.load_file_as(&folder.join(CORE_FILE), Origin::Core)?;
    match core.name.version[0] {
        MAJOR_VERSION => Ok(core),
        other => Err(refusal(&format!("it is .NET {other}, and rgctx needs .NET {MAJOR_VERSION}"))),
    }
}
