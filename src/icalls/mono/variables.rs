//! Environment variables.

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::variables::{all, set, variable};
use crate::vm::{Array, Result, Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Environment" {
        "internalGetEnvironmentVariable_native(nint)" => get,
        "InternalSetEnvironmentVariable(char*, int32, char*, int32)" => set_from_chars,
        "GetEnvironmentVariableNames()" => names,
    }
};

fn get(thread: &Thread, name: Pointer) -> Result<Option<Str<'_>>> {
    let value = variable(thread, &String::from_utf8_lossy(name.c_string()));
    value.map(|value| thread.new_string(&value)).transpose()
}

/// An empty value removes the variable.
fn set_from_chars(
    thread: &Thread,
    name: Pointer,
    name_length: u32,
    value: Option<Pointer>,
    value_length: u32,
) {
    let value = value.filter(|_| value_length > 0).map(|value| value.text(value_length));
    set(thread, name.text(name_length), value);
}

fn names(thread: &Thread) -> Result<Array<'_>> {
    thread.vector_of(thread.vm.loader.basics().string, all(thread), |(name, _)| {
        thread.new_string(&name).map(Some)
    })
}
