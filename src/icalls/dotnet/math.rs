//! What the library asks for beyond the common functions.

use crate::icalls::binding::{Class, bindings};
use crate::vm::{ByRef, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Math" {
        "FusedMultiplyAdd(float64, float64, float64)" => |_: &Thread, x: f64, y: f64, z: f64| x.mul_add(y, z),
        "Log2(float64)" => |_: &Thread, x: f64| x.log2(),
        "SinCos(float64, float64*, float64*)" => |thread: &Thread, x: f64, sine: ByRef<f64>, cosine: ByRef<f64>| {
            sine.set(thread, x.sin());
            cosine.set(thread, x.cos());
        },
    }
    "System.MathF" {
        "FusedMultiplyAdd(float32, float32, float32)" => |_: &Thread, x: f32, y: f32, z: f32| x.mul_add(y, z),
        "Log2(float32)" => |_: &Thread, x: f32| x.log2(),
        "SinCos(float32, float32*, float32*)" => |thread: &Thread, x: f32, sine: ByRef<f32>, cosine: ByRef<f32>| {
            sine.set(thread, x.sin());
            cosine.set(thread, x.cos());
        },
    }
};
