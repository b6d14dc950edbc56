//! What the library asks for beyond the common functions: remainders, rounding, and the digits of a float.

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::vm::Thread;

pub const BINDINGS: &[Class] = bindings! {
    "System.Math" {
        "FMod(float64, float64)" => |_: &Thread, x: f64, y: f64| x % y,
        "Round(float64)" => |_: &Thread, x: f64| x.round_ties_even(),
    }
    "System.MathF" {
        "FMod(float32, float32)" => |_: &Thread, x: f32, y: f32| x % y,
    }
    "Interop+Sys" {
        "DoubleToString(float64, uint8*, uint8*, int32)" => print_double,
    }
};

/// `snprintf` with one `double`, whatever locale the host has set. The library's only format is `%.Ne`.
fn print_double(_: &Thread, value: f64, format: Pointer, buffer: Pointer, capacity: u32) -> i32 {
    let format = String::from_utf8_lossy(format.c_string());
    let precision = format.trim_matches(['%', '.', 'e']).parse().unwrap_or(0);
    let text = format!("{value:.precision$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let text = format!("{digits}e{:+03}\0", exponent.parse::<i32>().unwrap_or(0));
    buffer.write(&text.as_bytes()[..text.len().min(capacity as usize)]);
    text.len() as i32 - 1
}
