//! The types that the machine has operations for.

use crate::abi::WORD;

macro_rules! primitives {
    ($($variant:ident $name:literal $keyword:literal $size:expr, $element_type:literal;)*) => {
        /// A type that the machine has operations for.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Primitive {
            $($variant),*
        }

        impl Primitive {
            pub const ALL: &[Primitive] = &[$(Primitive::$variant),*];

            /// Its name in the namespace `System`.
            pub fn name(self) -> &'static str {
                match self { $(Primitive::$variant => $name),* }
            }

            /// Its name in CIL assembly language.
            pub fn keyword(self) -> &'static str {
                match self { $(Primitive::$variant => $keyword),* }
            }

            #[inline]
            pub fn size(self) -> u32 {
                match self { $(Primitive::$variant => $size),* }
            }

            /// Its code in signatures (ECMA-335 II.23.1.16).
            pub fn element_type(self) -> u8 {
                match self { $(Primitive::$variant => $element_type),* }
            }
        }
    };
}

primitives! {
    Bool "Boolean" "bool" 1, 0x02;
    Char "Char" "char" 2, 0x03;
    I1 "SByte" "int8" 1, 0x04;
    U1 "Byte" "uint8" 1, 0x05;
    I2 "Int16" "int16" 2, 0x06;
    U2 "UInt16" "uint16" 2, 0x07;
    I4 "Int32" "int32" 4, 0x08;
    U4 "UInt32" "uint32" 4, 0x09;
    I8 "Int64" "int64" 8, 0x0a;
    U8 "UInt64" "uint64" 8, 0x0b;
    R4 "Single" "float32" 4, 0x0c;
    R8 "Double" "float64" 8, 0x0d;
    I "IntPtr" "nint" WORD as u32, 0x18;
    U "UIntPtr" "nuint" WORD as u32, 0x19;
}

impl Primitive {
    pub fn from_element_type(code: u8) -> Option<Self> {
        Self::ALL.iter().copied().find(|primitive| primitive.element_type() == code)
    }

    /// The signed integer of the same size if this is an unsigned one: the reduced type of ECMA-335 I.8.7.
    pub fn reduced(self) -> Self {
        match self {
            Primitive::U1 => Primitive::I1,
            Primitive::U2 => Primitive::I2,
            Primitive::U4 => Primitive::I4,
            Primitive::U8 => Primitive::I8,
            Primitive::U => Primitive::I,
            other => other,
        }
    }
}
