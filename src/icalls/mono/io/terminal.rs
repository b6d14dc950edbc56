//! `ConsoleDriver`

use rustix::termios::{LocalModes, SpecialCodeIndex as Code};

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::terminal::{CONTROL_CHARACTERS, Terminal, available_bytes, set_local_mode};
use crate::loader::Primitive;
use crate::vm::{Array, ByRef, Result, Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.ConsoleDriver" {
        "TtySetup(string, string, uint8[]&, int32*&)" => set_up,
        "SetEcho(bool)" => |thread: &Thread, echoes: bool| set_local_mode(thread, LocalModes::ECHO, echoes),
        // The library passes `TreatControlCAsInput`.
        "SetBreak(bool)" => |thread: &Thread, is_input: bool| set_local_mode(thread, LocalModes::ISIG, !is_input),
        "InternalKeyAvailable(int32)" => available_bytes,
    }
};

/// The library has switched the keypad on itself.
fn set_up(
    thread: &Thread,
    keypad_on: Option<Str>,
    teardown: Option<Str>,
    control_characters: ByRef<Option<Array>>,
    size: ByRef<usize>,
) -> Result<bool> {
    let terminal = thread.vm.state::<Terminal>();
    size.set(thread, terminal.measure().as_ptr().expose_provenance());
    let texts = [keypad_on, teardown].map(|text| text.map(|text| text.to_string()).unwrap_or_default());
    let modes = thread.mutator.blocking(|| terminal.deliver_keys(texts));
    let byte = thread.vm.loader.basics().primitive(Primitive::U1);
    let character = |code: Code| Ok(modes.as_ref().map_or(0, |modes| modes.special_codes[code]));
    control_characters.set(thread, Some(thread.vector_of(byte, CONTROL_CHARACTERS, character)?));
    Ok(modes.is_ok())
}
