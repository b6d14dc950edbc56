//! From CIL to installed machine code.

pub mod code_heap;
