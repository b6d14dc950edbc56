//! Finding a shared library, and a function in it. A library stays loaded, since its threads may still run.

use std::error::Error;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use libloading::os::unix::{Library as Handle, RTLD_LAZY};
use once_cell::sync::OnceCell;

use crate::icalls::common::io::current_directory;
use crate::icalls::common::pointer::Pointer;
use crate::loader::{Assembly, MethodDef};
use crate::vm::{self, Fault, Thread, Thrown, Vm};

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

/// Finds the library with this name for a platform invoke of the program, or says why there is none.
pub type Search = fn(&Thread, &'static MethodDef, &str) -> vm::Result<Result<Library, String>>;

#[derive(Default)]
struct OwnSearch(OnceCell<Search>);

/// For a class library that gives programs a say in the search.
pub fn consult(vm: &Vm, search: Search) {
    vm.state::<OwnSearch>().0.get_or_init(|| search);
}

/// The library with this name, for a platform invoke.
pub fn of_import(thread: &Thread, method: &'static MethodDef, name: &str) -> vm::Result<Library> {
    let assembly = method.owner.assembly;
    let found = match thread.vm.state::<OwnSearch>().0.get() {
        Some(search) if !assembly.is_library => search(thread, method, name)?,
        _ => thread.mutator.blocking(|| Library::find(thread.vm, name, assembly)),
    };
    found.map_err(|why| not_found(thread, name, &why))
}

pub fn not_found(thread: &Thread, name: &str, why: &str) -> Thrown {
    thread.throw(Fault::DllNotFound, &format!("Unable to load shared library '{name}': {why}."))
}

fn explain(error: libloading::Error) -> String {
    error.source().unwrap_or(&error).to_string()
}

/// The system searches for a bare name, and takes any other from the current directory.
fn place(vm: &Vm, name: &str) -> PathBuf {
    if name.contains('/') { current_directory::resolve(vm, name) } else { name.into() }
}

/// The library and the function that an import means, by the `<dllmap>`s of its assembly or else of the machine.
pub fn mapped<'a>(assembly: &'a Assembly, library: &'a str, function: &'a str) -> (&'a str, &'a str) {
    let of_machine = || {
        // A library that the program has brought along comes first.
        if within(library, assembly.folders()).any(|file| file.extension().is_some_and(|end| end == "so")) {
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

/// Those of them that lie in these folders.
fn within<'a>(name: &str, folders: impl Iterator<Item = &'a Path>) -> impl Iterator<Item = PathBuf> {
    let files = folders.flat_map(move |folder| spellings(name).into_iter().map(|it| folder.join(it)));
    files.filter(|file| file.is_file())
}

/// The file that an import of the assembly means, if that has come with the program or the class library.
pub fn installed_file(assembly: &Assembly, name: &str) -> Option<PathBuf> {
    let (places, folders) = (&assembly.loader.installation.places, assembly.loader.native_folders());
    match name.strip_prefix(places.native_folder_variable) {
        Some(rest) => {
            within(rest.trim_start_matches('/'), places.native_folder.as_deref().into_iter()).next()
        }
        None if name.starts_with('/') => None,
        None => within(name, assembly.folders().chain(folders.iter().map(PathBuf::as_path))).next(),
    }
}

impl Library {
    /// Looks beside the assembly, then where the system does. The error is the system's about the first file tried.
    pub fn find(vm: &Vm, name: &str, assembly: &Assembly) -> Result<Self, String> {
        Self::find_in(vm, name, &[], assembly)
    }

    /// The same, after looking in these folders.
    pub fn find_in(vm: &Vm, name: &str, folders: &[&Path], assembly: &Assembly) -> Result<Self, String> {
        if name == PROCESS {
            return Ok(Self(ManuallyDrop::new(Handle::this())));
        }
        let places = &assembly.loader.installation.places;
        let libdir = places.native_folder.as_deref().unwrap_or(Path::new("/usr/lib"));
        let name = name.replace(places.native_folder_variable, &libdir.to_string_lossy());
        let short = stem(&name).strip_prefix("lib").unwrap_or(stem(&name));
        let system = SYSTEM.iter().find(|(part, _)| *part == short).map(|&(_, file)| vec![file.to_owned()]);
        let elsewhere = system.unwrap_or_else(|| spellings(&name)).into_iter().map(|name| place(vm, &name));
        let mut first_error = None;
        for file in within(&name, folders.iter().copied().chain(assembly.folders())).chain(elsewhere) {
            match Self::open_file(&file) {
                Ok(library) => return Ok(library),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        Err(first_error.unwrap_or_default())
    }

    /// The library with exactly this name. As on .NET, `libc` is the C library.
    pub fn open(vm: &Vm, name: &str) -> Result<Self, String> {
        Self::open_file(&place(vm, if name == "libc" { "libc.so.6" } else { name }))
    }

    fn open_file(file: &Path) -> Result<Self, String> {
        // SAFETY: the program vouches for the library.
        unsafe { Handle::open(Some(file), RTLD_LAZY) }
            .map(|handle| Self(ManuallyDrop::new(handle)))
            .map_err(explain)
    }

    /// What `dlopen` has returned.
    pub fn into_handle(self) -> usize {
        ManuallyDrop::into_inner(self.0).into_raw().expose_provenance()
    }

    pub fn of_handle(handle: Pointer) -> Self {
        // SAFETY: see `Pointer::new`.
        Self(ManuallyDrop::new(unsafe {
            Handle::from_raw(std::ptr::with_exposed_provenance_mut(handle.address()))
        }))
    }

    /// Closes a library that the program has opened, and no longer uses.
    pub fn close(handle: Pointer) -> Result<(), String> {
        ManuallyDrop::into_inner(Self::of_handle(handle).0).close().map_err(explain)
    }

    /// The address of a symbol.
    pub fn symbol(&self, name: &str) -> Option<usize> {
        // SAFETY: only the address is read, and the library is open.
        let symbol = unsafe { self.0.get::<*mut c_void>(name.as_bytes()) }.ok()?;
        Some(symbol.into_raw().expose_provenance()).filter(|&address| address != 0)
    }
}
