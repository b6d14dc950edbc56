//! Tokens, and the tables whose rows they name (ECMA-335 II.22, with the tables of portable PDBs).

use std::fmt;

macro_rules! tables {
    ($($name:ident=$number:literal)*) => {
        /// A table of the metadata.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum TableId {
            $($name = $number),*
        }

        impl TableId {
            const fn from_number(number: u8) -> Option<Self> {
                match number {
                    $($number => Some(Self::$name),)*
                    _ => None,
                }
            }

            pub(super) const fn raw(self) -> cildec::TableId {
                match self {
                    $(Self::$name => cildec::TableId::$name),*
                }
            }
        }
    };
}

tables! {
    Module=0x00 TypeRef=0x01 TypeDef=0x02 FieldPtr=0x03 Field=0x04 MethodPtr=0x05 MethodDef=0x06 ParamPtr=0x07
    Param=0x08 InterfaceImpl=0x09 MemberRef=0x0a Constant=0x0b CustomAttribute=0x0c FieldMarshal=0x0d
    DeclSecurity=0x0e ClassLayout=0x0f FieldLayout=0x10 StandAloneSig=0x11 EventMap=0x12 EventPtr=0x13
    Event=0x14 PropertyMap=0x15 PropertyPtr=0x16 Property=0x17 MethodSemantics=0x18 MethodImpl=0x19
    ModuleRef=0x1a TypeSpec=0x1b ImplMap=0x1c FieldRva=0x1d EncLog=0x1e EncMap=0x1f Assembly=0x20
    AssemblyProcessor=0x21 AssemblyOs=0x22 AssemblyRef=0x23 AssemblyRefProcessor=0x24 AssemblyRefOs=0x25
    File=0x26 ExportedType=0x27 ManifestResource=0x28 NestedClass=0x29 GenericParam=0x2a MethodSpec=0x2b
    GenericParamConstraint=0x2c Document=0x30 MethodDebugInformation=0x31 LocalScope=0x32 LocalVariable=0x33
    LocalConstant=0x34 ImportScope=0x35 StateMachineMethod=0x36 CustomDebugInformation=0x37
}

impl fmt::Display for TableId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// A table in the high byte, and a row of it in the rest. Rows count from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Token(pub u32);

impl Token {
    const ROW: u32 = 0x00ff_ffff;
    /// The row of the assembly itself, which its attributes are on.
    pub const MANIFEST: Self = Self::new(TableId::Assembly, 1);

    pub const fn new(table: TableId, row: u32) -> Self {
        Self((table as u32) << 24 | row & Self::ROW)
    }

    pub const fn table(self) -> Option<TableId> {
        TableId::from_number((self.0 >> 24) as u8)
    }

    /// The number of its row.
    pub const fn rid(self) -> u32 {
        self.0 & Self::ROW
    }

    pub const fn is_null(self) -> bool {
        self.rid() == 0
    }

    /// Whether it is the operand of an `ldstr`: an offset in a heap, and no row.
    pub const fn is_string(self) -> bool {
        self.0 >> 24 == 0x70
    }

    pub(super) const fn raw(self) -> cildec::Token {
        cildec::Token(self.0)
    }

    pub(super) const fn raw_row<T>(self) -> cildec::Rid<T> {
        cildec::Rid::new(self.rid())
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#010x}", self.0)
    }
}
