//! Constants and arithmetic (ECMA-335 III.1.5).

use crate::abi::Trap;
use crate::ir::{Alias, BinaryOp, CheckedOp, Cond, Op, Ty, UnaryOp, Value};
use crate::jit::Service;
use crate::jit::emitter::{Emitter, Place};
use crate::jit::import::errors::invalid;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::{Item, KnownClass};
use crate::loader::{Primitive, Result, Storage};
use crate::metadata::cil::Operand;

fn is_pointer(item: &Item) -> bool {
    matches!(item, Item::Pointer(_) | Item::Address(_))
}

impl Importer<'_> {
    pub fn constant(&mut self, operand: &Operand) -> Result<()> {
        let item = match *operand {
            Operand::I32(value) => Item::I32(self.ir.i32(value)),
            Operand::I64(value) => Item::I64(self.ir.int(Ty::I64, value)),
            Operand::R32(value) => Item::Float(self.ir.value(Op::Const(value.to_bits().into()), Ty::F32)),
            Operand::R64(value) => Item::Float(self.ir.float(Ty::F64, value)),
            _ => Item::Ref(self.ir.word(0), KnownClass::Null),
        };
        self.push(item)
    }

    /// The operands of a numeric operation, brought to one type.
    pub fn unify(&mut self, left: &Item, right: &Item, signed: bool) -> Result<(Value, Value)> {
        let common = match (left, right) {
            (&Item::I32(left), &Item::I32(right)) => return Ok((left, right)),
            (&Item::Float(a), &Item::Float(b)) if self.ir.ty(a) == self.ir.ty(b) => return Ok((a, b)),
            (Item::Float(_), _) | (_, Item::Float(_)) => Storage::Primitive(Primitive::R8),
            (Item::I64(_), _) | (_, Item::I64(_)) => Storage::Primitive(Primitive::I8),
            _ => Storage::Primitive(Primitive::I),
        };
        let operands =
            [left, right].map(|item| match (item.clone().reinterpret(&mut self.ir, common), common) {
                (Item::I32(value), Storage::Primitive(Primitive::I)) => {
                    Ok(self.ir.resize(value, Ty::WORD, signed))
                }
                (Item::I32(value), Storage::Primitive(Primitive::I8)) => {
                    Ok(self.ir.resize(value, Ty::I64, signed))
                }
                (item, _) => self.scalar(&item, common),
            });
        match operands {
            [Ok(left), Ok(right)] => Ok((left, right)),
            _ => Err(invalid(format!("{} cannot be combined with {}", left.describe(), right.describe()))),
        }
    }

    /// Pops two operands, and pushes what `compute` makes of them. If that `is_offset` from a pointer, it is one.
    fn combine(
        &mut self,
        signed: bool,
        is_offset: bool,
        compute: impl FnOnce(&mut Self, Value, Value) -> Result<Value>,
    ) -> Result<()> {
        let (right, left) = (self.pop()?, self.pop()?);
        let (a, b) = self.unify(&left, &right, signed)?;
        let value = compute(self, a, b)?;
        let item = match (&left, &right) {
            (Item::I32(_), Item::I32(_)) => Item::I32(value),
            (Item::Float(_), _) => Item::Float(value),
            // Nothing that a null pointer plus an offset points to could be told from a wild access.
            _ if is_offset && is_pointer(&left) != is_pointer(&right) => {
                Item::Address(Place::new(self.ir.resize(value, Ty::WORD, true), 0, Alias::Any))
            }
            (Item::I64(_), _) | (_, Item::I64(_)) => Item::I64(value),
            _ => Item::Native(value),
        };
        self.push(item)
    }

    /// `add`, `sub` and `mul`.
    pub fn arithmetic(&mut self, op: BinaryOp) -> Result<()> {
        self.combine(true, op != BinaryOp::Mul, |this, left, right| Ok(this.ir.binary(op, left, right)))
    }

    /// `and`, `or` and `xor`.
    pub fn bitwise(&mut self, op: BinaryOp) -> Result<()> {
        self.combine(true, false, |this, left, right| {
            this.ir.require_integer(left)?;
            Ok(this.ir.binary(op, left, right))
        })
    }

    pub fn checked(&mut self, op: CheckedOp) -> Result<()> {
        let signed = matches!(op, CheckedOp::Add | CheckedOp::Sub | CheckedOp::Mul);
        self.combine(signed, matches!(op, CheckedOp::AddU | CheckedOp::SubU), |this, left, right| {
            this.ir.require_integer(left)?;
            let ty = this.ir.ty(left);
            Ok(this.ir.value(Op::Checked(op, left, right), ty))
        })
    }

    pub fn divide(&mut self, op: BinaryOp) -> Result<()> {
        self.combine(true, false, |this, left, right| match (op, this.ir.ty(left)) {
            (BinaryOp::Div, Ty::F32 | Ty::F64) => Ok(this.ir.binary(op, left, right)),
            (BinaryOp::Rem, ty @ (Ty::F32 | Ty::F64)) => {
                let args = [left, right].map(|operand| this.ir.resize_float(operand, Ty::F64));
                let remainder = this.ir.service_value(Service::Remainder, &args, Ty::F64);
                Ok(this.ir.resize_float(remainder, ty))
            }
            (_, ty) => {
                this.ir.require_integer(left)?;
                this.ir.check_division(op, ty, left, right);
                Ok(this.ir.binary(op, left, right))
            }
        })
    }

    pub fn shift(&mut self, op: BinaryOp) -> Result<()> {
        let count = self.pop_scalar(Storage::Primitive(Primitive::I4))?;
        self.map_number(false, |this, value| this.ir.binary(op, value, count))
    }

    pub fn unary(&mut self, op: UnaryOp) -> Result<()> {
        self.map_number(op != UnaryOp::Not, |this, value| {
            let ty = this.ir.ty(value);
            this.ir.value(Op::Unary(op, value), ty)
        })
    }

    /// Replaces the number on the stack with another of its type.
    fn map_number(
        &mut self,
        may_be_float: bool,
        compute: impl FnOnce(&mut Self, Value) -> Value,
    ) -> Result<()> {
        let item = match self.pop()? {
            Item::I32(value) => Item::I32(compute(self, value)),
            Item::I64(value) => Item::I64(compute(self, value)),
            Item::Native(value) => Item::Native(compute(self, value)),
            pointer if is_pointer(&pointer) => {
                let address = self.scalar(&pointer, Storage::Primitive(Primitive::I))?;
                Item::Native(compute(self, address))
            }
            Item::Float(value) if may_be_float => Item::Float(compute(self, value)),
            other => return Err(other.mismatch(if may_be_float { "a number" } else { "an integer" })),
        };
        self.push(item)
    }

    pub fn check_finite(&mut self) -> Result<()> {
        let item = self.pop()?;
        let wide = self.scalar(&item, Storage::Primitive(Primitive::R8))?;
        let magnitude = self.ir.value(Op::Unary(UnaryOp::Abs, wide), Ty::F64);
        let infinity = self.ir.float(Ty::F64, f64::INFINITY);
        self.ir.check(Cond::GeU, magnitude, infinity, Trap::Overflow);
        self.push(item)
    }
}

impl Emitter<'_> {
    fn require_integer(&self, value: Value) -> Result<()> {
        if self.ty(value).is_float() { Err(Item::Float(value).mismatch("an integer")) } else { Ok(()) }
    }

    fn check_division(&mut self, op: BinaryOp, ty: Ty, left: Value, right: Value) {
        let zero = self.int(ty, 0);
        self.check(Cond::Eq, right, zero, Trap::DivideByZero);
        if matches!(op, BinaryOp::Div | BinaryOp::Rem) {
            let minus_one = self.int(ty, -1);
            self.rarely_when(Cond::Eq, right, minus_one, |ir| {
                let lowest = ir.int(ty, if ty == Ty::I32 { i32::MIN.into() } else { i64::MIN });
                ir.check(Cond::Eq, left, lowest, Trap::Overflow);
            });
        }
    }
}
