//! The shims' own functions, for the bindings that only add something to one.
//!
//! Each is declared with the types of the library's import. The collector may run during a call, and the function's
//! `errno` becomes the one that managed code sees.

#![allow(non_snake_case, clippy::too_many_arguments, reason = "the signatures are the shims'")]

use std::ffi::{CStr, c_void};

use once_cell::sync::OnceCell;

use crate::icalls::common::interop::libraries::{Library, not_found};
use crate::icalls::common::pointer::Pointer;
use crate::vm::{Fault, Result, Thread, last_error};

/// A type that an argument can have, and what C gets for it.
trait Argument {
    type Raw;
    fn raw(self) -> Self::Raw;
}

macro_rules! arguments {
    ($($name:ty => $raw:ty, $convert:expr;)*) => {$(
        impl Argument for $name {
            type Raw = $raw;
            fn raw(self) -> $raw {
                $convert(self)
            }
        }
    )*};
}

arguments! {
    i32 => i32, std::convert::identity;
    i64 => i64, std::convert::identity;
    isize => isize, std::convert::identity;
    Pointer => usize, Pointer::address;
    Option<Pointer> => usize, |it: Self| it.map_or(0, Pointer::address);
    &CStr => *const c_void, |it: Self| it.as_ptr().cast();
    Option<&CStr> => *const c_void, |it: Self| it.map_or(std::ptr::null(), Argument::raw);
}

macro_rules! functions {
    ($($library:literal $prefix:literal {$($name:ident($($argument:ident: $ty:ty),*) -> $result:ty;)*})*) => {
        #[derive(Default)]
        struct Addresses { $($($name: OnceCell<usize>,)*)* }

        $($(pub fn $name(thread: &Thread, $($argument: $ty),*) -> Result<$result> {
            let known = &thread.vm.state::<Addresses>().$name;
            let address = match known.get() {
                Some(&address) => address,
                None => {
                    let address = address_of(thread, $library, concat!($prefix, stringify!($name)))?;
                    *known.get_or_init(|| address)
                }
            };
            // SAFETY: the function has this type, and stays loaded. Each pointer suits the use that it is put to.
            let call = || unsafe {
                let function: unsafe extern "C" fn($(<$ty as Argument>::Raw),*) -> $result = std::mem::transmute(address);
                function($($argument.raw()),*)
            };
            Ok(thread.mutator.blocking(|| last_error::shared_with(call)))
        })*)*
    };
}

/// A pointer that may be null.
pub type Buffer = Option<Pointer>;

functions! {
    "libSystem.Native" "SystemNative_" {
        ConvertErrorPlatformToPal(errno: i32) -> i32;

        Access(path: &CStr, mode: i32) -> i32;
        ChMod(path: &CStr, mode: i32) -> i32;
        INotifyAddWatch(descriptor: isize, path: &CStr, mask: i32) -> i32;
        Link(source: &CStr, link: &CStr) -> i32;
        LStat(path: &CStr, status: Pointer) -> i32;
        MkDir(path: &CStr, mode: i32) -> i32;
        MkFifo(path: &CStr, mode: i32) -> i32;
        MkNod(path: &CStr, mode: i32, major: i32, minor: i32) -> i32;
        Open(path: &CStr, flags: i32, mode: i32) -> isize;
        OpenDir(path: &CStr) -> usize;
        ReadLink(path: &CStr, buffer: Buffer, size: i32) -> i32;
        RealPath(path: &CStr) -> usize;
        Rename(old: &CStr, new: &CStr) -> i32;
        RmDir(path: &CStr) -> i32;
        Stat(path: &CStr, status: Pointer) -> i32;
        SymLink(target: Pointer, link: &CStr) -> i32;
        Unlink(path: &CStr) -> i32;
        UTimensat(path: &CStr, times: Pointer) -> i32;

        CreateNetworkChangeListenerSocket(socket: Pointer) -> i32;
        CreateSocketEventPort(port: Pointer) -> i32;
        Dup(descriptor: isize) -> isize;
        INotifyInit() -> isize;
        MemfdCreate(name: Pointer, is_read_only: i32) -> isize;
        MksTemps(template: Pointer, suffix_length: i32) -> isize;
        Pipe(ends: Pointer, flags: i32) -> i32;
        ShmOpen(name: Pointer, flags: i32, mode: i32) -> isize;
        Socket(family: i32, kind: i32, protocol: i32, socket: Pointer) -> i32;

        Accept(socket: isize, address: Buffer, length: Buffer, accepted: Pointer) -> i32;
        Connect(socket: isize, address: Buffer, length: i32) -> i32;
        Receive(socket: isize, buffer: Buffer, size: i32, flags: i32, count: Pointer) -> i32;
        ReceiveMessage(socket: isize, message: Pointer, flags: i32, count: Pointer) -> i32;
        Send(socket: isize, buffer: Buffer, size: i32, flags: i32, count: Pointer) -> i32;
        SendFile(socket: isize, file: isize, offset: i64, size: i64, count: Pointer) -> i32;
        SendMessage(socket: isize, message: Pointer, flags: i32, count: Pointer) -> i32;

        ForkAndExecProcess(
            file: &CStr, arguments: Pointer, variables: Pointer, directory: Option<&CStr>, pipes_input: i32,
            pipes_output: i32, pipes_error: i32, sets_user: i32, user: i32, group: i32, groups: Buffer,
            group_count: i32, id: Pointer, input: Pointer, output: Pointer, error: Pointer
        ) -> i32;
        Kill(id: i32, signal: i32) -> i32;
        SchedSetAffinity(id: i32, mask: Pointer) -> i32;
        SetEUid(user: i32) -> i32;
        SetPriority(which: i32, id: i32, priority: i32) -> i32;
        GetWindowSize(descriptor: isize, size: Pointer) -> i32;
    }
    "libSystem.Globalization.Native" "GlobalizationNative_" {
        GetSortHandle(locale: Buffer, handle: Pointer) -> i32;
        InitICUFunctions(common: isize, international: isize, version: Buffer, suffix: Buffer) -> ();
        LoadICU() -> i32;
    }
}

pub fn address_of(thread: &Thread, library: &str, function: &str) -> Result<usize> {
    let found = Library::find(thread.vm, library, thread.vm.loader.core());
    let found = found.map_err(|why| not_found(thread, library, &why))?;
    let missing =
        || thread.throw(Fault::EntryPointNotFound, &format!("'{library}' has no function '{function}'."));
    found.symbol(function).ok_or_else(missing)
}
