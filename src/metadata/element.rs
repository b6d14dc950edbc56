//! The bytes that signatures are made of (ECMA-335 II.23.1.16, II.23.2).

// The element types.
pub const VOID: u8 = 0x01;
pub const BOOLEAN: u8 = 0x02;
pub const FLOAT64: u8 = 0x0d;
pub const STRING: u8 = 0x0e;
pub const POINTER: u8 = 0x0f;
pub const BY_REF: u8 = 0x10;
pub const VALUE_TYPE: u8 = 0x11;
pub const CLASS: u8 = 0x12;
pub const VAR: u8 = 0x13;
pub const ARRAY: u8 = 0x14;
pub const INSTANCE: u8 = 0x15;
pub const TYPED_REFERENCE: u8 = 0x16;
pub const NATIVE_INT: u8 = 0x18;
pub const NATIVE_UINT: u8 = 0x19;
pub const FUNCTION: u8 = 0x1b;
pub const OBJECT: u8 = 0x1c;
pub const VECTOR: u8 = 0x1d;
pub const METHOD_VAR: u8 = 0x1e;
pub const REQUIRED: u8 = 0x1f;
pub const OPTIONAL: u8 = 0x20;
pub const INTERNAL: u8 = 0x21;
pub const SENTINEL: u8 = 0x41;
pub const PINNED: u8 = 0x45;

// The first byte of a signature: its kind, and flags.
pub const KIND: u8 = 0x0f;
pub const MANAGED: u8 = 0x00;
pub const FAST_CALL: u8 = 0x04;
pub const VAR_ARG: u8 = 0x05;
pub const FIELD: u8 = 0x06;
pub const LOCALS: u8 = 0x07;
pub const PROPERTY: u8 = 0x08;
pub const UNMANAGED: u8 = 0x09;
pub const ARGUMENTS: u8 = 0x0a;
pub const NATIVE_VAR_ARG: u8 = 0x0b;
pub const GENERIC: u8 = 0x10;
pub const HAS_THIS: u8 = 0x20;
pub const EXPLICIT_THIS: u8 = 0x40;
