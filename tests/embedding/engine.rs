//! A runtime with `engine.cs` loaded, on each class library, and the Rust side of its structs.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rgctx::{Assembly, Blittable, Config, Result, Runtime};

use super::guest;

#[derive(Clone, Copy, Debug, Default, PartialEq, Blittable)]
#[repr(C)]
pub struct Vec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

pub fn vec3(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3 { x, y, z }
}

/// It is built for Mono's library. What needs no span and no task also runs on the built-in core.
pub fn path() -> &'static Path {
    static PATH: OnceLock<PathBuf> = OnceLock::new();
    PATH.get_or_init(|| guest::built("engine"))
}

pub fn start(config: Config) -> Result<(Runtime, Assembly)> {
    let runtime = Runtime::new(config)?;
    let assembly = runtime.load(path())?;
    Ok((runtime, assembly))
}

#[cfg(target_pointer_width = "64")]
fn start_on_dotnet(config: Config) -> Result<(Runtime, Assembly)> {
    static PATH: OnceLock<PathBuf> = OnceLock::new();
    let source = crate::support::repository("tests/embedding/engine.cs");
    let build = || {
        crate::support::dotnet::Sdk::get().unwrap().compile_as_new_project(&source, &["-optimize+"]).unwrap()
    };
    let runtime = Runtime::new(config.property("System.Globalization.Invariant", "true"))?;
    let assembly = runtime.load(PATH.get_or_init(build))?;
    Ok((runtime, assembly))
}

/// Runs a test on Mono's library, and on .NET's where there is one.
pub fn on_libraries(
    configure: impl Fn(Config) -> Config,
    test: impl Fn(Runtime, Assembly) -> Result<()>,
) -> Result<()> {
    #[cfg(target_pointer_width = "64")]
    start_on_dotnet(configure(guest::dotnet())).and_then(|(runtime, assembly)| test(runtime, assembly))?;
    start(configure(guest::mono())).and_then(|(runtime, assembly)| test(runtime, assembly))
}

/// The same, and on the built-in core.
pub fn everywhere(test: impl Fn(Runtime, Assembly) -> Result<()>) -> Result<()> {
    on_libraries(|config| config, &test)?;
    start(Config::new().class_library(rgctx::ClassLibrary::Builtin))
        .and_then(|(runtime, assembly)| test(runtime, assembly))
}
