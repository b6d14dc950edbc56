//! The functions of `System.Math` and `System.MathF` that every library asks for. `Abs` and `Sqrt` are intrinsics.

use crate::icalls::binding::{Class, bindings};
use crate::vm::{ByRef, Thread};

macro_rules! functions {
    ($($class:literal $float:ident $keyword:literal)*) => {
        functions!(@each [$($class $float $keyword)*] [
            "Acos" acos "Asin" asin "Atan" atan "Cbrt" cbrt "Ceiling" ceil "Cos" cos "Cosh" cosh "Exp" exp
            "Floor" floor "Log" ln "Log10" log10 "Sin" sin "Sinh" sinh "Tan" tan "Tanh" tanh
        ])
    };
    (@each [$($class:literal $float:ident $keyword:literal)*] $unary:tt) => {
        &[$(functions!(@class $class $float $keyword $unary)[0]),*]
    };
    (@class $class:literal $float:ident $keyword:literal [$($name:literal $method:ident)*]) => {
        bindings! {
            $class {
                $(concat!($name, "(", $keyword, ")") => |_: &Thread, x: $float| x.$method(),)*
                concat!("Atan2(", $keyword, ", ", $keyword, ")") => |_: &Thread, y: $float, x: $float| y.atan2(x),
                concat!("Pow(", $keyword, ", ", $keyword, ")") => |_: &Thread, x: $float, y: $float| x.powf(y),
                concat!("ModF(", $keyword, ", ", $keyword, "*)") => |thread: &Thread, x: $float, whole: ByRef<$float>| {
                    whole.set(thread, x.trunc());
                    (if x.is_infinite() { 0.0 } else { x.fract() }).copysign(x)
                },
            }
        }
    };
}

/// What both classes have.
pub const FUNCTIONS: &[Class] = functions!("System.Math" f64 "float64" "System.MathF" f32 "float32");

// Rust works these out by formulas of its own, which overflow or lose digits at the ends of their ranges.
#[link(name = "m")]
unsafe extern "C" {
    safe fn acosh(x: f64) -> f64;
    safe fn asinh(x: f64) -> f64;
    safe fn atanh(x: f64) -> f64;
    safe fn acoshf(x: f32) -> f32;
    safe fn asinhf(x: f32) -> f32;
    safe fn atanhf(x: f32) -> f32;
}

pub const INVERSE_HYPERBOLIC: &[Class] = bindings! {
    "System.Math" {
        "Acosh(float64)" => |_: &Thread, x: f64| acosh(x),
        "Asinh(float64)" => |_: &Thread, x: f64| asinh(x),
        "Atanh(float64)" => |_: &Thread, x: f64| atanh(x),
    }
    "System.MathF" {
        "Acosh(float32)" => |_: &Thread, x: f32| acoshf(x),
        "Asinh(float32)" => |_: &Thread, x: f32| asinhf(x),
        "Atanh(float32)" => |_: &Thread, x: f32| atanhf(x),
    }
};
