//! The attribute bits of ECMA-335 II.23.1.

use bitflags::bitflags;

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct TypeFlags: u32 {
        /// Of a type that is not nested.
        const PUBLIC = 0x1;
        const SEQUENTIAL = 0x8;
        const EXPLICIT = 0x10;
        const INTERFACE = 0x20;
        const ABSTRACT = 0x80;
        const SEALED = 0x100;
        const BEFORE_FIELD_INIT = 0x10_0000;
        const _ = !0;
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct MethodFlags: u16 {
        const ACCESS = 0x7;
        const PUBLIC = 0x6;
        const STATIC = 0x10;
        const FINAL = 0x20;
        const VIRTUAL = 0x40;
        const NEW_SLOT = 0x100;
        /// Only a class that can access the method may override it.
        const STRICT = 0x200;
        const ABSTRACT = 0x400;
        const RUNTIME_SPECIAL_NAME = 0x1000;
        const PINVOKE = 0x2000;
        /// Compilers set this on methods that look at their caller's frame.
        const REQUIRES_SECURITY_OBJECT = 0x8000;
        const _ = !0;
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct ImplFlags: u16 {
        const RUNTIME = 0x3;
        const NO_INLINING = 0x8;
        /// The method is declared, and gets its body at run time.
        const FORWARD_REF = 0x10;
        const SYNCHRONIZED = 0x20;
        const AGGRESSIVE_INLINING = 0x100;
        const INTERNAL_CALL = 0x1000;
        const _ = !0;
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct FieldFlags: u16 {
        const STATIC = 0x10;
        const INIT_ONLY = 0x20;
        const LITERAL = 0x40;
        const HAS_RVA = 0x100;
        const _ = !0;
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct ParamFlags: u16 {
        const COVARIANT = 0x1;
        const CONTRAVARIANT = 0x2;
        const REFERENCE_TYPE = 0x4;
        const VALUE_TYPE = 0x8;
        const DEFAULT_CONSTRUCTOR = 0x10;
        const ALLOWS_BY_REF_LIKE = 0x20;
        const _ = !0;
    }
}

/// Who may use a member (ECMA-335 I.8.5.3.2).
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Whoever has the token of its definition: `compilercontrolled`.
    Module,
    Private,
    FamilyAndAssembly,
    Assembly,
    Family,
    FamilyOrAssembly,
    Public,
}

impl MethodFlags {
    pub fn access(self) -> Access {
        use Access::*;
        let all = [Module, Private, FamilyAndAssembly, Assembly, Family, FamilyOrAssembly, Public, Public];
        all[usize::from((self & Self::ACCESS).bits())]
    }

    pub fn is_public(self) -> bool {
        self & Self::ACCESS == Self::PUBLIC
    }
}
