//! Tests that run machine code, on a model of the runtime.

mod differential;
mod machine;
