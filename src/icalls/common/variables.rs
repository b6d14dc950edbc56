//! Environment variables. Each runtime works on a copy of its own, so the host's are never changed.

use std::collections::BTreeMap;
use std::ffi::OsString;

use parking_lot::Mutex;

use crate::vm::Thread;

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

/// `None` removes the variable.
pub fn set(thread: &Thread, name: String, value: Option<String>) {
    let mut variables = thread.vm.state::<Variables>().0.lock();
    match value {
        Some(value) => variables.insert(name, value),
        None => variables.remove(&name),
    };
}
