//! Constants and operators. The types of the operands choose the opcode.

use super::{Code, Item};
use crate::api::link::Step;
use crate::emit::{invalid, require};
use crate::loader::{Operand, Primitive};
use crate::metadata::cil::OpCode;

/// A value that code can hold: a `bool`, a number or a string, converted with [`From`].
#[derive(Clone, Debug)]
pub struct Constant(Literal);

#[derive(Clone, Debug)]
enum Literal {
    Int32(Primitive, i32),
    Int64(Primitive, i64),
    Single(f32),
    Double(f64),
    Text(String),
}

macro_rules! constants {
    ($($name:ty => $literal:expr,)*) => {$(
        impl From<$name> for Constant {
            fn from(value: $name) -> Self {
                Self($literal(value))
            }
        }
    )*};
}

constants! {
    bool => |value| Literal::Int32(Primitive::Bool, i32::from(value)),
    i32 => |value| Literal::Int32(Primitive::I4, value),
    u32 => |value| Literal::Int32(Primitive::U4, u32::cast_signed(value)),
    i64 => |value| Literal::Int64(Primitive::I8, value),
    u64 => |value| Literal::Int64(Primitive::U8, u64::cast_signed(value)),
    f32 => Literal::Single,
    f64 => Literal::Double,
    &str => |text| Literal::Text(String::from(text)),
}

/// An operation on the values on top of the stack. Two operands have one type, except in a shift.
///
/// Arithmetic takes floats, and integers of 32 bits or more. Unsigned types get the unsigned instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operator {
    /// `a + b`. Integers wrap around.
    Add,
    /// `a - b`
    Subtract,
    /// `a * b`
    Multiply,
    /// `a / b`
    Divide,
    /// `a % b`
    Remainder,
    /// `-a`
    Negate,
    /// `a + b` of integers, or an `OverflowException`.
    AddChecked,
    /// `a - b` of integers, or an `OverflowException`.
    SubtractChecked,
    /// `a * b` of integers, or an `OverflowException`.
    MultiplyChecked,
    /// `a & b` of integers or `bool`s.
    And,
    /// `a | b` of integers or `bool`s.
    Or,
    /// `a ^ b` of integers or `bool`s.
    Xor,
    /// The complement of an integer, or the opposite of a `bool`.
    Not,
    /// `a << b`, where `b` is an `i32`.
    ShiftLeft,
    /// `a >> b`, where `b` is an `i32`.
    ShiftRight,
    /// Whether two primitives or enums are equal, or two references are the same.
    Equal,
    /// The opposite of [`Equal`](Operator::Equal).
    NotEqual,
    /// `a < b` of primitives or enums. Like the other orderings, it is false for a NaN.
    Less,
    /// `a <= b`
    LessOrEqual,
    /// `a > b`
    Greater,
    /// `a >= b`
    GreaterOrEqual,
}

/// How the machine treats a primitive.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Number {
    Bool,
    Signed,
    Unsigned,
    Float,
}

impl Number {
    pub(super) fn of(primitive: Primitive) -> Self {
        use Primitive::*;
        match primitive {
            Bool => Number::Bool,
            R4 | R8 => Number::Float,
            I1 | I2 | I4 | I8 | I => Number::Signed,
            Char | U1 | U2 | U4 | U8 | U => Number::Unsigned,
        }
    }
}

impl Operator {
    /// The instructions that compare, if this is a comparison.
    fn comparison(self, number: Number) -> Option<&'static [OpCode]> {
        use OpCode::*;
        Some(match (self, number) {
            (Self::Equal, _) => &[Ceq],
            (Self::NotEqual, _) => &[Ceq, LdcI40, Ceq],
            (Self::Less, Number::Unsigned) => &[CltUn],
            (Self::Less, _) => &[Clt],
            (Self::Greater, Number::Unsigned) => &[CgtUn],
            (Self::Greater, _) => &[Cgt],
            (Self::LessOrEqual, Number::Signed) => &[Cgt, LdcI40, Ceq],
            (Self::LessOrEqual, _) => &[CgtUn, LdcI40, Ceq],
            (Self::GreaterOrEqual, Number::Signed) => &[Clt, LdcI40, Ceq],
            (Self::GreaterOrEqual, _) => &[CltUn, LdcI40, Ceq],
            _ => return None,
        })
    }

    /// The instructions that compute, if this kind of number has the operator.
    fn computation(self, number: Number) -> Option<&'static [OpCode]> {
        use Number::*;
        use OpCode::*;
        Some(match (self, number) {
            (Self::Not, Bool) => &[LdcI40, Ceq],
            (Self::And, Bool | Signed | Unsigned) => &[And],
            (Self::Or, Bool | Signed | Unsigned) => &[Or],
            (Self::Xor, Bool | Signed | Unsigned) => &[Xor],
            (_, Bool) => return None,
            (Self::Add, _) => &[Add],
            (Self::Subtract, _) => &[Sub],
            (Self::Multiply, _) => &[Mul],
            (Self::Negate, _) => &[Neg],
            (Self::Divide, Unsigned) => &[DivUn],
            (Self::Divide, _) => &[Div],
            (Self::Remainder, Unsigned) => &[RemUn],
            (Self::Remainder, _) => &[Rem],
            (_, Float) => return None,
            (Self::Not, _) => &[Not],
            (Self::ShiftLeft, _) => &[Shl],
            (Self::ShiftRight, Signed) => &[Shr],
            (Self::ShiftRight, _) => &[ShrUn],
            (Self::AddChecked, Signed) => &[AddOvf],
            (Self::AddChecked, _) => &[AddOvfUn],
            (Self::SubtractChecked, Signed) => &[SubOvf],
            (Self::SubtractChecked, _) => &[SubOvfUn],
            (Self::MultiplyChecked, Signed) => &[MulOvf],
            (Self::MultiplyChecked, _) => &[MulOvfUn],
            _ => return None,
        })
    }
}

impl Code {
    pub fn constant(&mut self, Constant(literal): Constant) -> Step<()> {
        let (out, basics) = (&mut self.out, self.basics);
        let (ty, _) = match literal {
            Literal::Int32(ty, value) => (basics.primitive(ty), out.int32(value)),
            Literal::Int64(ty, value) => {
                (basics.primitive(ty), out.op(OpCode::LdcI8).bytes(&value.to_le_bytes()))
            }
            Literal::Single(value) => {
                (basics.primitive(Primitive::R4), out.op(OpCode::LdcR4).bytes(&value.to_le_bytes()))
            }
            Literal::Double(value) => {
                (basics.primitive(Primitive::R8), out.op(OpCode::LdcR8).bytes(&value.to_le_bytes()))
            }
            Literal::Text(text) => {
                (basics.string, out.with(OpCode::Ldstr, Operand::String(text.encode_utf16().collect())))
            }
        };
        self.push(ty)
    }

    pub fn null(&mut self) -> Step<()> {
        self.out.op(OpCode::Ldnull);
        self.stack.push(Item::Null);
        Ok(())
    }

    pub fn apply(&mut self, operator: Operator) -> Step<()> {
        let operand = self.pop_operands(operator)?;
        let unsuited = || invalid(format!("{operator:?} does not apply to {operand}"));
        let is_identity = matches!(operator, Operator::Equal | Operator::NotEqual) && operand.is_reference();
        let primitive = operand.primitive().or(is_identity.then_some(Primitive::U)).ok_or_else(unsuited)?;
        let number = Number::of(primitive);
        let (opcodes, result) = match operator.comparison(number) {
            Some(opcodes) => (opcodes, self.primitive(Primitive::Bool)),
            // The stack would hold more bits than a small integer has.
            None if primitive.size() < 4 && number != Number::Bool => return Err(unsuited()),
            None => (operator.computation(number).ok_or_else(unsuited)?, self.type_of(operand)),
        };
        for &opcode in opcodes {
            self.out.op(opcode);
        }
        self.push(result)
    }

    /// Pops all the operands, and returns the first.
    fn pop_operands(&mut self, operator: Operator) -> Step<Item> {
        match operator {
            Operator::Negate | Operator::Not => self.pop(),
            Operator::ShiftLeft | Operator::ShiftRight => {
                self.pop_as(self.primitive(Primitive::I4), "the distance")?;
                self.pop()
            }
            _ => {
                let (right, left) = (self.pop()?, self.pop()?);
                let are_alike = left == right || left.is_reference() && right.is_reference();
                require!(are_alike, "{operator:?} needs operands of one type, not {left} and {right}");
                Ok(left)
            }
        }
    }
}
