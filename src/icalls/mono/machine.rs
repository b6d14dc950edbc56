//! What the library asks about the computer, its user and the runtime.

use std::ffi::{CStr, c_char};
use std::path::{Path, PathBuf};

use rustix::process::getuid;
use rustix::system::uname;

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::processors::processor_count;
use crate::icalls::common::variables::variable;
use crate::vm::{Array, ByRef, Result, Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Environment" {
        "get_Platform()" => |_: &Thread| UNIX,
        "GetNewLine()" => |thread: &'t Thread| thread.new_string("\n"),
        "get_ProcessorCount()" => |thread: &Thread| processor_count(thread.vm),
        "GetPageSize()" => |_: &Thread| rustix::param::page_size() as i32,
        "get_MachineName()" => |thread: &'t Thread| thread.new_string(&uname().nodename().to_string_lossy()),
        "GetOSVersionString()" => |thread: &'t Thread| thread.new_string(&uname().release().to_string_lossy()),
        "GetIs64BitOperatingSystem()" => |_: &Thread| uname().machine().to_string_lossy().ends_with("64"),
        "GetLogicalDrivesInternal()" => drives,
        "get_UserName()" => user_name,
        "internalGetHome()" => home,
        "internalGetGacPath()" => cache_path,
        "GetMachineConfigPath()" => machine_config_path,
        "get_bundled_machine_config()" => machine_config,
    }
    "System.Net.Dns" {
        "GetHostName_internal(string&)" => host_name,
        "GetHostName_icall(string&)" => host_name,
    }
    "System.Configuration.DefaultConfig" {
        "get_machine_config_path()" => machine_config_path,
        "get_bundled_machine_config()" => machine_config,
    }
    "System.Configuration.InternalConfigurationHost" {
        "get_bundled_machine_config()" => machine_config,
        "get_bundled_app_config()" => |_: &Thread| None::<Str>,
    }
    "System.Runtime.InteropServices.RuntimeInformation" {
        "GetOSName()" => |thread: &'t Thread| thread.new_string(std::env::consts::OS),
        "GetRuntimeArchitecture()" => |thread: &'t Thread| thread.new_string(&std::env::consts::ARCH.replace('_', "-")),
    }
    "Mono.Runtime" {
        "GetDisplayName()" => |thread: &'t Thread| thread.new_string(concat!("(rgctx ", env!("CARGO_PKG_VERSION"), ")")),
    }
    // There is no code access security to turn on.
    "System.Security.SecurityManager" {
        "get_SecurityEnabled()" => |_: &Thread| false,
    }
    // The kernel's generator needs no lock and no state. Any handle but zero means success.
    "System.Security.Cryptography.RNGCryptoServiceProvider" {
        "RngOpen()" => |_: &Thread| false,
        "RngInitialize(uint8*, nint)" => |_: &Thread| 1usize,
        "RngGetBytes(nint, uint8*, nint)" => random_bytes,
        "RngClose(nint)" => |_: &Thread| (),
    }
};

/// A `PlatformID`.
const UNIX: i32 = 4;

/// Declares the sections that a program's own configuration file may have, where Mono's own is not installed.
const MACHINE_CONFIG: &str = include_str!("machine.config");

fn host_name(thread: &Thread, name: ByRef<Option<Str>>) -> Result<bool> {
    name.set(thread, Some(thread.new_string(&uname().nodename().to_string_lossy())?));
    Ok(true)
}

/// Every file is under the one root.
fn drives(thread: &Thread) -> Result<Array<'_>> {
    thread.vector_of(thread.vm.loader.basics().string, &["/"], |root| thread.new_string(root).map(Some))
}

/// The variable `name`, or else that part of the user's entry in the password database, or else `default`.
fn of_user<'t>(
    thread: &'t Thread,
    name: &str,
    choose: fn(&libc::passwd) -> *mut c_char,
    default: &str,
) -> Result<Str<'t>> {
    let look_up = || {
        let (mut entry, mut found) = (std::mem::MaybeUninit::uninit(), std::ptr::null_mut());
        let mut text = vec![0; 1 << 14];
        // SAFETY: `found` becomes null or points to `entry`, whose strings are in `text`.
        unsafe {
            libc::getpwuid_r(
                getuid().as_raw(),
                entry.as_mut_ptr(),
                text.as_mut_ptr(),
                text.len(),
                &mut found,
            );
            found.as_ref().map(|entry| CStr::from_ptr(choose(entry)).to_string_lossy().into_owned())
        }
    };
    thread.new_string(
        variable(thread, name).or_else(|| thread.mutator.blocking(look_up)).as_deref().unwrap_or(default),
    )
}

fn user_name(thread: &Thread) -> Result<Str<'_>> {
    of_user(thread, "USER", |entry| entry.pw_name, "somebody")
}

fn home(thread: &Thread) -> Result<Str<'_>> {
    of_user(thread, "HOME", |entry| entry.pw_dir, "/")
}

fn installed_machine_config(thread: &Thread) -> Option<PathBuf> {
    thread.vm.loader.installation.settings("4.5/machine.config")
}

/// Mono's file, or else a name for [`MACHINE_CONFIG`] beside the core library.
fn machine_config_path(thread: &Thread) -> Result<Str<'_>> {
    let library = thread.vm.loader.installation.folder.as_deref().unwrap_or(Path::new(""));
    let path = installed_machine_config(thread).unwrap_or_else(|| library.join("machine.config"));
    thread.new_string(&path.to_string_lossy())
}

/// The text that the library takes in place of the file.
fn machine_config(thread: &Thread) -> Result<Option<Str<'_>>> {
    installed_machine_config(thread).is_none().then(|| thread.new_string(MACHINE_CONFIG)).transpose()
}

/// The library adds `mono/gac` to this.
fn cache_path(thread: &Thread) -> Result<Str<'_>> {
    thread.new_string(
        &thread
            .vm
            .loader
            .installation
            .places
            .native_folder
            .as_deref()
            .unwrap_or(Path::new(""))
            .to_string_lossy(),
    )
}

fn random_bytes(thread: &Thread, handle: usize, buffer: Option<Pointer>, length: usize) -> usize {
    let mut bytes = vec![0; length];
    let filled = thread.mutator.blocking(|| getrandom::fill(&mut bytes));
    if let Some(buffer) = buffer {
        buffer.write(&bytes);
    }
    filled.map_or(0, |()| handle)
}
