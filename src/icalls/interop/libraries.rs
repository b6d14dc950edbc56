//! Finding a shared library, and a function in it. A library stays loaded, since its threads may still run.

use std::ffi::{CStr, CString, c_void};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

/// The parts of the C library. Their plain `.so` names are linker scripts, or exist only with a compiler.
const SYSTEM: &[(&str, &str)] = &[
    ("c", "libc.so.6"),
    ("m", "libm.so.6"),
    ("dl", "libdl.so.2"),
    ("pthread", "libpthread.so.0"),
    ("rt", "librt.so.1"),
    ("util", "libutil.so.1"),
];

/// The name by which a program means the process itself.
const PROCESS: &str = "__Internal";

pub struct Library(*mut c_void);

/// The files that `name` may mean, in the order in which they are tried.
fn candidates(name: &str, folder: Option<&Path>) -> Vec<PathBuf> {
    let stem = name.strip_suffix(".dll").or(name.strip_suffix(".so")).unwrap_or(name);
    if let Some((_, file)) = SYSTEM.iter().find(|system| system.0 == stem.strip_prefix("lib").unwrap_or(stem))
    {
        return vec![file.into()];
    }
    let mut names = vec![name.to_owned(), format!("{stem}.so")];
    if !name.contains('/') {
        names.extend([format!("lib{stem}.so"), format!("lib{name}")]);
    }
    names.dedup();
    let beside = folder.into_iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
    beside.filter(|file| file.is_file()).chain(names.iter().map(PathBuf::from)).collect()
}

impl Library {
    /// Looks in `folder`, then where the system does. The error is the system's about the first file tried.
    pub fn find(name: &str, folder: Option<&Path>) -> Result<Self, String> {
        if name == PROCESS {
            return Ok(Self(libc::RTLD_DEFAULT));
        }
        let mut first_error = None;
        for file in candidates(name, folder) {
            match Self::open(file) {
                Ok(library) => return Ok(library),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        Err(first_error.unwrap_or_default())
    }

    fn open(file: PathBuf) -> Result<Self, String> {
        let file = CString::new(file.into_os_string().into_vec()).map_err(|error| error.to_string())?;
        // SAFETY: the program vouches for the library. After a failure, `dlerror` has a message.
        unsafe {
            let handle = libc::dlopen(file.as_ptr(), libc::RTLD_LAZY);
            if handle.is_null() {
                Err(CStr::from_ptr(libc::dlerror()).to_string_lossy().into())
            } else {
                Ok(Self(handle))
            }
        }
    }

    /// The address of a symbol.
    pub fn symbol(&self, name: &str) -> Option<usize> {
        let name = CString::new(name).ok()?;
        // SAFETY: the handle is never closed.
        Some(unsafe { libc::dlsym(self.0, name.as_ptr()) }.expose_provenance())
            .filter(|&address| address != 0)
    }
}
