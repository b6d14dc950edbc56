//! Configurations, runtimes and assemblies.

use std::ffi::{c_char, c_void};
use std::io::{self, Write};
use std::mem::MaybeUninit;
use std::time::Duration;

use super::handles::rgctx_type;
use super::pointers::{Fault, give, required, rgctx_text, slice};
use super::status::{guard, rgctx_status};
use super::value::{Dynamic, rgctx_value};
use crate::report::Format;
use crate::{Assembly, ClassLibrary, Config, Error, Policy, Runtime};

/// The settings of a runtime. Unlike other handles, it is for one thread at a time.
pub struct rgctx_config(Config);

/// A .NET runtime, with its own types, code and heap.
pub struct rgctx_runtime(pub(super) Runtime);

/// A loaded assembly.
pub struct rgctx_assembly(pub(super) Assembly);

/// Receives console output, on any thread.
pub type rgctx_writer = Option<unsafe extern "C" fn(data: *mut c_void, bytes: *const c_char, length: usize)>;

/// The host's function, and the address that it takes.
struct Writer(unsafe extern "C" fn(*mut c_void, *const c_char, usize), usize);

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // SAFETY: the caller of `rgctx_config_output` lets any thread call it with that address.
        unsafe { self.0(std::ptr::with_exposed_provenance_mut(self.1), bytes.as_ptr().cast(), bytes.len()) };
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) fn change(
    config: Option<&mut rgctx_config>,
    edit: impl FnOnce(Config) -> Config,
) -> Result<(), Fault> {
    let config = &mut required(config)?.0;
    *config = edit(std::mem::take(config));
    Ok(())
}

/// The version of the library that is running, such as "0.1.0". `RGCTX_VERSION` is that of this header.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The default settings.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_config_new() -> Box<rgctx_config> {
    Box::new(rgctx_config(Config::new()))
}

/// Frees settings that were not given to `rgctx_runtime_new`.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_config_free(config: Option<Box<rgctx_config>>) {
    drop(config);
}

/// Chooses "builtin", "dotnet", or the folder of Mono's or .NET's class library.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_config_class_library(
    config: Option<&mut rgctx_config>,
    name: rgctx_text,
) -> rgctx_status {
    guard(|| {
        let library = match name.get()? {
            "builtin" => ClassLibrary::Builtin,
            "dotnet" => ClassLibrary::Dotnet,
            folder => ClassLibrary::Directory(folder.into()),
        };
        change(config, |config| config.class_library(library))
    })
}

/// Sets the runtime up for the program at `path`, which you then load. One that is built for .NET gets .NET's
/// class library, and what its `.runtimeconfig.json` and `.deps.json` say.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_config_program(config: Option<&mut rgctx_config>, path: rgctx_text) -> rgctx_status {
    guard(|| {
        let path = path.get()?;
        change(config, |config| config.program(path))
    })
}

/// Sets a property of `AppContext`, on .NET's class library.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_config_property(
    config: Option<&mut rgctx_config>,
    name: rgctx_text,
    value: rgctx_text,
) -> rgctx_status {
    guard(|| {
        let (name, value) = (name.get()?, value.get()?);
        change(config, |config| config.property(name, value))
    })
}

/// Chooses the sharing policy: "off", "reference", "partial" or "layout".
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_config_sharing(config: Option<&mut rgctx_config>, name: rgctx_text) -> rgctx_status {
    guard(|| {
        let policy = match name.get()? {
            "off" => Policy::Off,
            "reference" => Policy::Reference,
            "partial" => Policy::Partial,
            "layout" => Policy::Layout,
            _ => return Err(Fault::Argument("There is no such sharing policy.")),
        };
        change(config, |config| config.sharing(policy))
    })
}

/// Whether generic code counts its calls, loops and lookups, for `rgctx_runtime_report`.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_config_record(config: Option<&mut rgctx_config>, records: bool) -> rgctx_status {
    guard(|| change(config, |config| config.record_instantiations(records)))
}

/// Limits the memory that objects may occupy.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_config_max_heap(config: Option<&mut rgctx_config>, bytes: usize) -> rgctx_status {
    guard(|| change(config, |config| config.max_heap(bytes)))
}

/// Whether the collector may start a thread. If not, it marks in slices on the threads that call into the runtime.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_config_collector_thread(
    config: Option<&mut rgctx_config>,
    allowed: bool,
) -> rgctx_status {
    guard(|| change(config, |config| config.collector_thread(allowed)))
}

/// Whether hot code may be optimised on a thread of its own. By default it may if the collector may start a thread.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_config_optimizer_thread(
    config: Option<&mut rgctx_config>,
    allowed: bool,
) -> rgctx_status {
    guard(|| change(config, |config| config.optimizer_thread(allowed)))
}

/// Keeps a list of the methods that the program needs in a folder, for the next run to compile ahead on other threads.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_config_cache(config: Option<&mut rgctx_config>, folder: rgctx_text) -> rgctx_status {
    guard(|| {
        let folder = folder.get()?;
        change(config, |config| config.cache(folder))
    })
}

/// Limits the time that each call into the runtime may take.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_config_timeout(config: Option<&mut rgctx_config>, milliseconds: u64) -> rgctx_status {
    guard(|| change(config, |config| config.timeout(Duration::from_millis(milliseconds))))
}

/// Whether the assemblies that you load may call native code.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_config_native_calls(
    config: Option<&mut rgctx_config>,
    allowed: bool,
) -> rgctx_status {
    guard(|| change(config, |config| config.native_calls(allowed)))
}

/// Redirects console output: stream 1 is the standard output, and 2 the standard error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_config_output(
    config: Option<&mut rgctx_config>,
    stream: i32,
    writer: rgctx_writer,
    data: *mut c_void,
) -> rgctx_status {
    guard(|| {
        let writer = Writer(required(writer)?, data.expose_provenance());
        match stream {
            1 => change(config, |config| config.stdout(writer)),
            2 => change(config, |config| config.stderr(writer)),
            _ => Err(Fault::Argument("There is no such stream.")),
        }
    })
}

/// Creates a runtime, and frees `config` whether or not that works. Null stands for the default settings.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_runtime_new(
    config: Option<Box<rgctx_config>>,
    runtime: Option<&mut MaybeUninit<*mut rgctx_runtime>>,
) -> rgctx_status {
    guard(|| give(runtime, rgctx_runtime(Runtime::new(config.map(|config| config.0).unwrap_or_default())?)))
}

/// Stops managed code and returns the runtime's memory. Its other handles can still be freed.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_runtime_free(runtime: Option<Box<rgctx_runtime>>) {
    drop(runtime);
}

/// Loads an assembly from a file.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_runtime_load(
    runtime: Option<&rgctx_runtime>,
    path: rgctx_text,
    assembly: Option<&mut MaybeUninit<*mut rgctx_assembly>>,
) -> rgctx_status {
    guard(|| give(assembly, rgctx_assembly(required(runtime)?.0.load(path.get()?)?)))
}

/// Loads an assembly from a copy of these bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_runtime_load_bytes(
    runtime: Option<&rgctx_runtime>,
    bytes: *const c_void,
    length: usize,
    assembly: Option<&mut MaybeUninit<*mut rgctx_assembly>>,
) -> rgctx_status {
    guard(|| {
        // SAFETY: the caller passes that many.
        let bytes = unsafe { slice(bytes.cast::<u8>(), length) }?;
        give(assembly, rgctx_assembly(required(runtime)?.0.load_bytes(bytes)?))
    })
}

/// A type of any loaded assembly, by its full name: "System.Int32", "Outer+Nested", "Pair`2".
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_runtime_find_type(
    runtime: Option<&rgctx_runtime>,
    name: rgctx_text,
    found: Option<&mut MaybeUninit<*mut rgctx_type>>,
) -> rgctx_status {
    guard(|| give(found, rgctx_type(required(runtime)?.0.find_type(name.get()?)?)))
}

/// Makes each call that is in progress fail with `RGCTX_STATUS_INTERRUPTED`. Not for a signal handler.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_runtime_interrupt(runtime: Option<&rgctx_runtime>) -> rgctx_status {
    guard(|| required(runtime).map(|runtime| runtime.0.interrupt_handle().interrupt()))
}

/// The runtime's counters, as a string of JSON.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_runtime_statistics(
    runtime: Option<&rgctx_runtime>,
    json: Option<&mut MaybeUninit<rgctx_value>>,
) -> rgctx_status {
    guard(|| {
        let text = serde_json::to_string(&required(runtime)?.0.statistics());
        Dynamic::String(text.map_err(|error| Error::Host(error.to_string()))?).give(json)
    })
}

/// What `rgctx report` says of the assembly, as a string of "text", "markdown", "json" or "html". If the runtime
/// records, that includes its run so far.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_runtime_report(
    runtime: Option<&rgctx_runtime>,
    assembly: Option<&rgctx_assembly>,
    format: rgctx_text,
    report: Option<&mut MaybeUninit<rgctx_value>>,
) -> rgctx_status {
    guard(|| {
        let format = match format.get()? {
            "text" => Format::Text,
            "markdown" => Format::Markdown,
            "json" => Format::Json,
            "html" => Format::Html,
            _ => return Err(Fault::Argument("There is no such format.")),
        };
        Dynamic::String(required(runtime)?.0.report_on(&required(assembly)?.0)?.render(format)?).give(report)
    })
}

/// Frees the handle. The assembly stays loaded.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_assembly_free(assembly: Option<Box<rgctx_assembly>>) {
    drop(assembly);
}

/// A type of this assembly, by its full name.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_assembly_find_type(
    assembly: Option<&rgctx_assembly>,
    name: rgctx_text,
    found: Option<&mut MaybeUninit<*mut rgctx_type>>,
) -> rgctx_status {
    guard(|| give(found, rgctx_type(required(assembly)?.0.find_type(name.get()?)?)))
}

/// Runs the entry point, and waits for the program's foreground threads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_assembly_run_main(
    assembly: Option<&rgctx_assembly>,
    arguments: *const rgctx_text,
    count: usize,
    exit_code: Option<&mut MaybeUninit<i32>>,
) -> rgctx_status {
    guard(|| {
        // SAFETY: the caller passes that many.
        let arguments: Result<Vec<_>, _> =
            unsafe { slice(arguments, count) }?.iter().map(rgctx_text::get).collect();
        required(exit_code)?.write(required(assembly)?.0.run_main(&arguments?)?);
        Ok(())
    })
}
