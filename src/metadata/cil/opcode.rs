//! The opcodes of ECMA-335 III, and what each does to the stack and to the flow of control.

use cildec::FlowControl;

macro_rules! opcodes {
    ($($name:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum OpCode {
            $($name),*
        }

        // The list has the decoder's order, so that these two compile to nothing.
        impl OpCode {
            #[inline]
            pub(super) const fn from_raw(raw: cildec::OpCode) -> Option<Self> {
                match raw {
                    $(cildec::OpCode::$name => Some(Self::$name),)*
                    _ => None,
                }
            }

            #[inline]
            const fn raw(self) -> cildec::OpCode {
                match self {
                    $(Self::$name => cildec::OpCode::$name),*
                }
            }
        }

        const _: () = {
            $(assert!(OpCode::$name as u16 == cildec::OpCode::$name as u16);)*
        };
    };
}

opcodes! {
    Nop Break Ldarg0 Ldarg1 Ldarg2 Ldarg3 Ldloc0 Ldloc1 Ldloc2 Ldloc3 Stloc0 Stloc1 Stloc2 Stloc3 LdargS
    LdargaS StargS LdlocS LdlocaS StlocS Ldnull LdcI4M1 LdcI40 LdcI41 LdcI42 LdcI43 LdcI44 LdcI45 LdcI46
    LdcI47 LdcI48 LdcI4S LdcI4 LdcI8 LdcR4 LdcR8 Dup Pop Jmp Call Calli Ret BrS BrfalseS BrtrueS BeqS BgeS
    BgtS BleS BltS BneUnS BgeUnS BgtUnS BleUnS BltUnS Br Brfalse Brtrue Beq Bge Bgt Ble Blt BneUn BgeUn BgtUn
    BleUn BltUn Switch LdindI1 LdindU1 LdindI2 LdindU2 LdindI4 LdindU4 LdindI8 LdindI LdindR4 LdindR8 LdindRef
    StindRef StindI1 StindI2 StindI4 StindI8 StindR4 StindR8 Add Sub Mul Div DivUn Rem RemUn And Or Xor Shl
    Shr ShrUn Neg Not ConvI1 ConvI2 ConvI4 ConvI8 ConvR4 ConvR8 ConvU4 ConvU8 Callvirt Cpobj Ldobj Ldstr
    Newobj Castclass Isinst ConvRUn Unbox Throw Ldfld Ldflda Stfld Ldsfld Ldsflda Stsfld Stobj ConvOvfI1Un
    ConvOvfI2Un ConvOvfI4Un ConvOvfI8Un ConvOvfU1Un ConvOvfU2Un ConvOvfU4Un ConvOvfU8Un ConvOvfIUn ConvOvfUUn
    Box Newarr Ldlen Ldelema LdelemI1 LdelemU1 LdelemI2 LdelemU2 LdelemI4 LdelemU4 LdelemI8 LdelemI LdelemR4
    LdelemR8 LdelemRef StelemI StelemI1 StelemI2 StelemI4 StelemI8 StelemR4 StelemR8 StelemRef Ldelem Stelem
    UnboxAny ConvOvfI1 ConvOvfU1 ConvOvfI2 ConvOvfU2 ConvOvfI4 ConvOvfU4 ConvOvfI8 ConvOvfU8 Refanyval
    Ckfinite Mkrefany Ldtoken ConvU2 ConvU1 ConvI ConvOvfI ConvOvfU AddOvf AddOvfUn MulOvf MulOvfUn SubOvf
    SubOvfUn Endfinally Leave LeaveS StindI ConvU Arglist Ceq Cgt CgtUn Clt CltUn Ldftn Ldvirtftn Ldarg Ldarga
    Starg Ldloc Ldloca Stloc Localloc Endfilter Unaligned Volatile Tail Initobj Constrained Cpblk Initblk No
    Rethrow Sizeof Refanytype Readonly
}

impl OpCode {
    /// As in assembly language: `ldarg.0`.
    pub fn name(self) -> &'static str {
        self.raw().name()
    }

    /// Its one or two bytes.
    pub fn encoding(self) -> &'static [u8] {
        let info = self.raw().info();
        &info.encoding[..info.size.into()]
    }

    /// The general form of a short one: `ldarg` for `ldarg.0` and `ldarg.s`.
    #[inline]
    pub fn canonical(self) -> Self {
        Self::from_raw(self.raw().canonical()).unwrap_or(self)
    }

    /// Whether an operand follows it in the code. That of `ldarg.0` does not.
    pub fn has_operand(self) -> bool {
        self.raw().info().operand.fixed_size() != Some(0)
    }

    /// How many values it takes from the stack, unless that depends on a signature.
    pub fn pops(self) -> Option<u8> {
        self.raw().info().pop.count()
    }

    /// How many values it leaves on the stack, unless that depends on a signature.
    pub fn pushes(self) -> Option<u8> {
        self.raw().info().push.count()
    }

    /// Whether the next instruction can run after it.
    pub fn falls_through(self) -> bool {
        !matches!(self.raw().info().flow, FlowControl::Branch | FlowControl::Return | FlowControl::Throw)
            && self != Self::Jmp
    }

    /// Whether it may either branch or go on.
    pub fn is_conditional_branch(self) -> bool {
        self.raw().info().flow == FlowControl::CondBranch
    }

    pub fn throws(self) -> bool {
        self.raw().info().flow == FlowControl::Throw
    }
}
