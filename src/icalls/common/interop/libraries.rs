//! Finding a shared library, and a function in it. A library stays loaded, since its threads may still run.

use std::error::Error;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use libloading::os::unix::{Library as Handle, RTLD_LAZY};

use crate::icalls::common::io::current_directory;
use crate::loader::Assembly;
use crate::vm::Vm;

/// The parts of the C library. Their plain `.so` names are linker scripts, or exist only with a compiler.
const SYSTEM: &[(&str, &str)] = &[
    ("c", "libc.so.6"),
    ("m", "libm.so.6"),
    ("dl", "libdl.so.2"),
    ("pthread", "libpthread.so.0"),
    ("rt", "librt.so.1"),
    ("util", "libutil.so.1"),
    // Windows programs call the C library so.
    ("msvcrt", "libc.so.6"),
];

/// The name by which a program means the process itself.
const PROCESS: &str = "__Internal";

pub struct Library(ManuallyDrop<Handle>);

/// The library and the function that an import means, by the `<dllmap>`s of its assembly or else of the machine.
pub fn mapped<'a>(assembly: &'a Assembly, library: &'a str, function: &'a str) -> (&'a str, &'a str) {
    let of_machine = || {
        // A library that the program has brought along comes first.
        if beside(library, assembly).any(|file| file.extension().is_some_and(|end| end == "so")) {
            return None;
        }
        assembly.loader.installation.configuration().native_name(library, function)
    };
    assembly.configuration().native_name(library, function).or_else(of_machine).unwrap_or((library, function))
}

fn stem(name: &str) -> &str {
    name.strip_suffix(".dll").or(name.strip_suffix(".so")).unwrap_or(name)
}

/// The names of the files that `name` may mean, in the order in which they are tried.
fn spellings(name: &str) -> Vec<String> {
    let stem = stem(name);
    let mut names = vec![name.to_owned(), format!("{stem}.so")];
    if !name.contains('/') {
        names.extend([format!("lib{stem}.so"), format!("lib{name}")]);
    }
    names.dedup();
    names
}

/// Those of them that lie beside the assembly.
fn beside<'a>(name: &'a str, assembly: &'a Assembly) -> impl Iterator<Item = PathBuf> {
    let files = assembly.folders().flat_map(|folder| spellings(name).into_iter().map(|it| folder.join(it)));
    files.filter(|file| file.is_file())
}

impl Library {
    /// Looks beside the assembly, then where the system does. The error is the system's about the first file tried.
    pub fn find(vm: &Vm, name: &str, assembly: &Assembly) -> Result<Self, String> {
        if name == PROCESS {
            return Ok(Self(ManuallyDrop::new(Handle::this())));
        }
        let places = &assembly.loader.installation.places;
        let libdir = places.native_folder.as_deref().unwrap_or(Path::new("/usr/lib"));
        let name = name.replace(places.native_folder_variable, &libdir.to_string_lossy());
        let short = stem(&name).strip_prefix("lib").unwrap_or(stem(&name));
        let system = SYSTEM.iter().find(|(part, _)| *part == short).map(|&(_, file)| vec![file.to_owned()]);
        // The system searches for a bare name, and takes any other from the current directory.
        let place = |name: String| {
            if name.contains('/') { current_directory::resolve(vm, name) } else { name.into() }
        };
        let elsewhere = system.unwrap_or_else(|| spellings(&name)).into_iter().map(place);
        let mut first_error = None;
        for file in beside(&name, assembly).chain(elsewhere) {
            // SAFETY: the program vouches for the library.
            match unsafe { Handle::open(Some(&file), RTLD_LAZY) } {
                Ok(handle) => return Ok(Self(ManuallyDrop::new(handle))),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        let explain = |error: libloading::Error| error.source().unwrap_or(&error).to_string();
        Err(first_error.map(explain).unwrap_or_default())
    }

    /// The address of a symbol.
    pub fn symbol(&self, name: &str) -> Option<usize> {
        // SAFETY: only the address is read, and the library is never closed.
        let symbol = unsafe { self.0.get::<*mut c_void>(name.as_bytes()) }.ok()?;
        Some(symbol.into_raw().expose_provenance()).filter(|&address| address != 0)
    }
}
