//! Environment variables, which the library asks for as it would on Windows.

use super::arguments::{Bool, wide_text};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::{self, Pointer};
use crate::icalls::common::variables::{all, set, variable};
use crate::vm::{Result, Thread, last_error};

pub const BINDINGS: &[Class] = bindings! {
    "QCall" {
        "GetEnvironmentVariableW" => get,
        "SetEnvironmentVariableW" => |thread: &Thread, name: Pointer, value: Option<Pointer>| {
            set(thread, wide_text(name), value.map(wide_text));
            Bool(true)
        },
        "GetEnvironmentStringsW" => list,
        "FreeEnvironmentStringsW" => |thread: &Thread, list: Option<Pointer>| {
            pointer::free(thread, list);
            Bool(true)
        },
    }
};

fn wide_bytes(text: &str) -> Vec<u8> {
    text.encode_utf16().chain([0]).flat_map(u16::to_ne_bytes).collect()
}

/// The length of the value, or the room that it needs with its NUL.
fn get(thread: &Thread, name: Pointer, buffer: Option<Pointer>, room: u32) -> u32 {
    const NOT_SET: i32 = 203;
    let Some(value) = variable(thread, &wide_text(name)) else {
        last_error::set_system(NOT_SET);
        return 0;
    };
    let bytes = wide_bytes(&value);
    let needed = (bytes.len() / size_of::<u16>()) as u32;
    let Some(buffer) = buffer.filter(|_| needed <= room) else { return needed };
    buffer.write(&bytes);
    needed - 1
}

/// Each `NAME=value` with a NUL, and then one more.
fn list(thread: &Thread) -> Result<usize> {
    let entries = all(thread).into_iter().flat_map(|(name, value)| wide_bytes(&format!("{name}={value}")));
    pointer::allocate_text(thread, &entries.collect::<Vec<_>>())
}
