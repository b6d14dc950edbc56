//! Accepts only the release of .NET whose private contract with its runtime this one knows.

use std::path::Path;

use crate::loader::{Assembly, LoadError, LoadErrorKind, Loader, Origin, Result};

pub const CORE_FILE: &str = "System.Private.CoreLib.dll";

/// The contract barely moves within a major version, and a quarter of it changes with the next.
pub const MAJOR_VERSION: u16 = 10;

pub fn check_processor() -> Result<()> {
    if cfg!(target_arch = "x86_64") {
        return Ok(());
    }
    let message = "Cannot use .NET's class library: it is built for x86-64 alone, and this rgctx is for 32-bit x86. \
                   Install rgctx for x86-64, or build the program for .NET Framework 4.8.";
    Err(LoadError::new(LoadErrorKind::FileNotFound, message))
}

/// What to say of a program that needs a later release.
pub fn newer_advice() -> String {
    format!("rgctx runs programs for .NET {MAJOR_VERSION} and older: build it for net{MAJOR_VERSION}.0")
}

pub fn load_core(loader: &'static Loader, folder: &Path) -> Result<&'static Assembly> {
    let refusal = |reason: &str| {
        let message = format!("Cannot use '{}' as the class library: {reason}.", folder.display());
        LoadError::new(LoadErrorKind::FileNotFound, message)
    };
    let core = loader.load_file_as(&folder.join(CORE_FILE), Origin::Core)?;
    match core.name.version[0] {
        MAJOR_VERSION => Ok(core),
        other => Err(refusal(&format!("it is .NET {other}, and rgctx needs .NET {MAJOR_VERSION}"))),
    }
}
