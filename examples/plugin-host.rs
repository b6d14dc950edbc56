//! Passes each line of its input to a plugin, and reloads the plugin whenever its file has changed.
//!
//! Run `cargo run --example plugin-host [PLUGIN]`, and rebuild `examples/plugin/plugin.cs` meanwhile. An empty line
//! makes the plugin throw, and `spin` makes it loop until its time is up.

use std::error::Error;
use std::time::Duration;
use std::{env, fs, io};

use rgctx::{ClassLibrary, Config, Function, Runtime};

/// One version of the plugin. Dropping it unloads its code, objects and threads.
struct Plugin {
    image: Vec<u8>,
    handle: Function<(String,), String>,
    _runtime: Runtime,
}

impl Plugin {
    fn load(image: Vec<u8>) -> rgctx::Result<Self> {
        let config = Config::new().class_library(ClassLibrary::Builtin).native_calls(false);
        let runtime = Runtime::new(config.max_heap(64 << 20).timeout(Duration::from_secs(3)))?;
        let class = runtime.load_bytes(image.clone())?.find_type("Plugin")?;
        class.method("Log")?.bind(|message: String| println!("[plugin] {message}"))?;
        Ok(Self { image, handle: class.function("Handle")?, _runtime: runtime })
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args().nth(1).unwrap_or_else(|| "examples/plugin/plugin.dll".into());
    let mut plugin = Plugin::load(fs::read(&path)?)?;
    for line in io::stdin().lines() {
        if let Some(image) = fs::read(&path).ok().filter(|image| *image != plugin.image) {
            match Plugin::load(image) {
                Ok(newer) => plugin = newer,
                Err(error) => println!("keeping the old plugin: {error}"),
            }
        }
        match plugin.handle.call((line?,)) {
            Ok(answer) => println!("{answer}"),
            Err(rgctx::Error::Exception(exception)) => println!("failed: {}", exception.message()),
            Err(error) => println!("failed: {error}"),
        }
    }
    Ok(())
}
