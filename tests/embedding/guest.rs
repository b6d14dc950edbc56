//! A runtime with `guest.cs` loaded.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rgctx::{ClassLibrary, Config, Error, Exception, Runtime, Type};

use crate::support::program::Program;
use crate::support::repository;

/// The built `guest.cs`.
pub fn path() -> &'static Path {
    static PATH: OnceLock<PathBuf> = OnceLock::new();
    PATH.get_or_init(|| built("guest"))
}

/// One of the programs in this folder.
pub fn built(name: &str) -> PathBuf {
    let programs = Program::all_in(&repository("tests/embedding")).unwrap();
    programs.iter().find(|program| program.name == name).unwrap().assembly().unwrap()
}

pub fn mono() -> Config {
    Config::new().class_library(ClassLibrary::Directory("/usr/lib/mono/4.5".into()))
}

#[cfg(target_pointer_width = "64")]
pub fn dotnet() -> Config {
    Config::new().class_library(ClassLibrary::Dotnet)
}

/// A runtime with `dotnet/system.cs` loaded.
#[cfg(target_pointer_width = "64")]
pub fn start_system(config: Config) -> Runtime {
    static PATH: OnceLock<PathBuf> = OnceLock::new();
    let build = || {
        let (sdk, source) =
            (crate::support::dotnet::Sdk::get().unwrap(), repository("tests/embedding/dotnet/system.cs"));
        sdk.compile_as_new_project(&source, &["-target:library"]).unwrap()
    };
    let runtime = Runtime::new(config).unwrap();
    runtime.load(PATH.get_or_init(build)).unwrap();
    runtime
}

pub fn builtin() -> Config {
    Config::new().class_library(crate::support::host_library())
}

pub fn start(config: Config) -> Runtime {
    let runtime = Runtime::new(config).unwrap();
    runtime.load(path()).unwrap();
    runtime
}

/// A runtime on the built-in core, and one of its types.
pub fn with_type(name: &str) -> (Runtime, Type) {
    let runtime = start(builtin());
    let ty = runtime.find_type(name).unwrap();
    (runtime, ty)
}

#[track_caller]
pub fn thrown<T: std::fmt::Debug>(result: rgctx::Result<T>) -> Exception {
    match result {
        Err(Error::Exception(exception)) => exception,
        other => panic!("expected an exception, not {other:?}"),
    }
}

/// Asserts that a call fails with an error of this form.
macro_rules! assert_fails {
    ($call:expr, $error:pat) => {{
        let result: rgctx::Result<_> = $call;
        assert!(matches!(result, Err($error)), "{result:?}");
    }};
}
pub(crate) use assert_fails;
