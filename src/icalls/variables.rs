//! Environment variables. Each runtime works on a copy of its own, so the host's are never changed.

use std::collections::BTreeMap;
use std::ffi::OsString;

use parking_lot::Mutex;

use super::pointer::Pointer;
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

pub fn variable(thread: &Thread, name: &str) -> Option<String> {
    thread.vm.state::<Variables>().0.lock().get(name).cloned()
}

pub fn all(thread: &Thread) -> Vec<(String, String)> {
    thread.vm.state::<Variables>().0.lock().clone().into_iter().collect()
}

fn get(thread: &Thread, name: Pointer) -> Result<Option<Str>> {
    let value = variable(thread, &String::from_utf8_lossy(name.c_string()));
    value.map(|value| thread.new_string(&value)).transpose()
}

/// An empty value removes the variable.
fn set(thread: &Thread, name: Pointer, name_length: u32, value: Option<Pointer>, value_length: u32) {
    let mut variables = thread.vm.state::<Variables>().0.lock();
    match value.filter(|_| value_length > 0) {
        Some(value) => variables.insert(name.text(name_length), value.text(value_length)),
        None => variables.remove(&name.text(name_length)),
    };
}

fn names(thread: &Thread) -> Result<Array> {
    let names: Vec<String> = thread.vm.state::<Variables>().0.lock().keys().cloned().collect();
    thread.vector_of(thread.vm.loader.basics().string, &names, |name| thread.new_string(name).map(Some))
}
