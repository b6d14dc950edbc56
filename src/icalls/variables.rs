//! Environment variables. Each runtime works on a copy of its own, so the host's are never changed.

use std::collections::BTreeMap;
use std::ffi::{CStr, OsString, c_char};

use parking_lot::Mutex;

use super::{Class, bindings};
use crate::vm::{Array, Result, Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Environment" {
        "internalGetEnvironmentVariable_native(nint)" => get,
        "InternalSetEnvironmentVariable(char*, int32, char*, int32)" => set,
        "GetEnvironmentVariableNames()" => names,
    }
};

struct Variables(Mutex<BTreeMap<String, String>>);

impl Default for Variables {
    fn default() -> Self {
        let text = |bytes: OsString| bytes.to_string_lossy().into_owned();
        Self(Mutex::new(std::env::vars_os().map(|(name, value)| (text(name), text(value))).collect()))
    }
}

fn get(thread: &Thread, name: usize) -> Result<Option<Str>> {
    // SAFETY: the library passes a string that it has marshalled.
    let name = unsafe { CStr::from_ptr(name as *const c_char) }.to_string_lossy();
    let value = thread.vm.state::<Variables>().0.lock().get(&*name).cloned();
    value.map(|value| thread.new_string(&value)).transpose()
}

/// An empty value removes the variable.
fn set(thread: &Thread, name: usize, name_length: u32, value: usize, value_length: u32) {
    // SAFETY: the library passes the characters of two strings.
    let (name, value) = unsafe { (text_at(name, name_length), text_at(value, value_length)) };
    let mut variables = thread.vm.state::<Variables>().0.lock();
    match (name, value.filter(|value| !value.is_empty())) {
        (Some(name), Some(value)) => variables.insert(name, value),
        (name, _) => name.and_then(|name| variables.remove(&name)),
    };
}

fn names(thread: &Thread) -> Result<Array> {
    let names: Vec<String> = thread.vm.state::<Variables>().0.lock().keys().cloned().collect();
    thread.vector_of(thread.vm.loader.basics().string, &names, |name| thread.new_string(name).map(Some))
}

/// The text of a `char*`, unless that is null.
///
/// # Safety
/// There are `length` characters at `chars`.
pub(super) unsafe fn text_at(chars: usize, length: u32) -> Option<String> {
    // SAFETY: the caller's promise.
    let chars =
        (chars != 0).then(|| unsafe { std::slice::from_raw_parts(chars as *const u16, length as usize) });
    chars.map(String::from_utf16_lossy)
}
