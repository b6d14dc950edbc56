//! The permissions of the files in which the library keeps named key containers.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use super::arguments::path_at;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::system::system_call;
use crate::icalls::common::pointer::Pointer;
use crate::vm::Thread;

pub const BINDINGS: &[Class] = bindings! {
    "Mono.Security.Cryptography.KeyPairPersistence" {
        // Every file system here has permissions.
        "_CanSecure(char*)" => |_: &Thread| true,
        "_ProtectUser(char*)" => protect::<PRIVATE>,
        "_ProtectMachine(char*)" => protect::<PUBLIC>,
        "_IsUserProtected(char*)" => is_protected::<PRIVATE>,
        "_IsMachineProtected(char*)" => is_protected::<PUBLIC>,
    }
};

/// The most that the user's keys allow, and the machine's.
const PRIVATE: u32 = 0o700;
const PUBLIC: u32 = 0o755;

fn protect<const MODE: u32>(thread: &Thread, path: Pointer) -> bool {
    const NOT_EXECUTABLE: u32 = 0o666;
    let path = path_at(thread, path);
    let set = || {
        let mode = if path.is_dir() { MODE } else { MODE & NOT_EXECUTABLE };
        fs::set_permissions(&path, Permissions::from_mode(mode))
    };
    system_call(thread, set).is_ok()
}

fn is_protected<const MODE: u32>(thread: &Thread, path: Pointer) -> bool {
    let path = path_at(thread, path);
    system_call(thread, || fs::metadata(&path)).is_ok_and(|it| it.permissions().mode() & 0o777 & !MODE == 0)
}
