//! The `conv` family (ECMA-335 III.3.27 to III.3.29).

use crate::abi::Trap;
use crate::ir::{BinaryOp, Cond, Conversion, Mem, Ty, Value};
use crate::jit::Service;
use crate::jit::convention::mem_of;
use crate::jit::emitter::Emitter;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::Item;
use crate::loader::{Primitive, Result, Storage};
use crate::metadata::cil::OpCode;

/// An integer type, as a conversion sees it.
#[derive(Clone, Copy)]
struct Integer {
    mem: Mem,
    signed: bool,
}

impl Integer {
    fn of(primitive: Primitive) -> Self {
        let mem = mem_of(Storage::Primitive(primitive)).unwrap_or(Mem::I32);
        Self { mem, signed: primitive == primitive.reduced() }
    }

    fn min(self) -> i128 {
        if self.signed { -self.max() - 1 } else { 0 }
    }

    fn max(self) -> i128 {
        (1 << (self.mem.size() * 8 - u32::from(self.signed))) - 1
    }
}

impl Importer<'_> {
    /// Pops anything that can be converted: a number, or an address.
    fn pop_convertible(&mut self) -> Result<Value> {
        match self.pop()? {
            other @ (Item::Struct(..) | Item::Block(..)) => Err(other.mismatch("a number")),
            address @ (Item::Address(_) | Item::Pointer(_)) => {
                self.scalar(&address, Storage::Primitive(Primitive::I))
            }
            item => Ok(item.flatten(&mut self.ir)[0]),
        }
    }

    pub fn convert_to_float(&mut self, to: Ty) -> Result<()> {
        let value = self.pop_convertible()?;
        let result = match self.ir.ty(value) {
            Ty::F32 | Ty::F64 => self.ir.resize_float(value, to),
            _ => self.ir.convert(Conversion::IntToFloat, value, to),
        };
        self.push(Item::Float(result))
    }

    /// `conv.r.un`. Before `conv.r4` it gives a `float32` at once, since two roundings can miss the nearest.
    pub fn convert_unsigned_to_float(&mut self) -> Result<()> {
        let is_narrowed = self.cursor.is_followed_by(&[OpCode::ConvR4]);
        let (value, to) = (self.pop_convertible()?, if is_narrowed { Ty::F32 } else { Ty::F64 });
        let result = match self.ir.ty(value) {
            Ty::F32 | Ty::F64 | Ty::V128 => value,
            Ty::I32 => {
                let wide = self.ir.resize(value, Ty::I64, false);
                self.ir.convert(Conversion::IntToFloat, wide, to)
            }
            Ty::I64 => {
                let signed = self.ir.convert(Conversion::IntToFloat, value, to);
                let (result, zero) = (self.ir.variable(signed), self.ir.int(Ty::I64, 0));
                // Half of it is a signed number. The bit that is shifted out must still break a tie.
                self.ir.rarely_when(Cond::Lt, value, zero, |ir| {
                    let (count, one) = (ir.i32(1), ir.int(Ty::I64, 1));
                    let (half, odd) =
                        (ir.binary(BinaryOp::ShrU, value, count), ir.binary(BinaryOp::And, value, one));
                    let half = ir.binary(BinaryOp::Or, half, odd);
                    let half = ir.convert(Conversion::IntToFloat, half, to);
                    let whole = ir.binary(BinaryOp::Add, half, half);
                    ir.assign(result, whole);
                });
                self.ir.read(Mem::of(to), result)
            }
        };
        self.push(Item::Float(result))
    }

    pub fn convert(&mut self, to: Primitive) -> Result<()> {
        let value = self.pop_convertible()?;
        self.push_converted(value, to, Integer::of(to).signed)
    }

    /// `conv.ovf`, for a source that is `signed` or not.
    pub fn convert_checked(&mut self, to: Primitive, signed: bool) -> Result<()> {
        let value = self.pop_convertible()?;
        match self.ir.ty(value) {
            Ty::F32 | Ty::F64 => self.ir.check_float_range(value, Integer::of(to)),
            ty => self.ir.check_range(value, Integer { mem: Mem::of(ty), signed }, Integer::of(to)),
        }
        self.push_converted(value, to, signed)
    }

    fn push_converted(&mut self, value: Value, to: Primitive, extends_sign: bool) -> Result<()> {
        let target = Integer::of(to);
        let integer = match (self.ir.ty(value).is_float(), target.mem, target.signed) {
            (false, ..) => value,
            (true, ..) if self.compiler.loader.library.saturates_conversions => {
                self.ir.saturate(value, target)
            }
            (true, Mem::I64, false) => {
                let wide = self.ir.resize_float(value, Ty::F64);
                self.ir.service_value(Service::FloatToUnsigned, &[wide], Ty::I64)
            }
            (true, Mem::I64, true) | (true, Mem::I32, false) => {
                self.ir.convert(Conversion::FloatToInt, value, Ty::I64)
            }
            (true, ..) => self.ir.convert(Conversion::FloatToInt, value, Ty::I32),
        };
        let mut result = self.ir.resize(integer, target.mem.ty(), extends_sign);
        if target.mem.size() < 4 {
            result = self.ir.convert(Conversion::Narrow(target.mem), result, Ty::I32);
        }
        self.push(Item::scalar(Storage::Primitive(to), result))
    }
}

impl Emitter<'_> {
    pub fn resize_float(&mut self, value: Value, to: Ty) -> Value {
        if self.ty(value) == to { value } else { self.convert(Conversion::FloatResize, value, to) }
    }

    /// The nearest integer of type `to`, or zero for NaN. A type below 32 bits gets the nearest `int32`.
    fn saturate(&mut self, value: Value, to: Integer) -> Value {
        let to = if to.mem.size() < 4 { Integer { mem: Mem::I32, signed: true } } else { to };
        let (float, wide) = (self.ty(value), if to.signed { to.mem.ty() } else { Ty::I64 });
        // The processor gives the lowest number for whatever is out of its range.
        let converted = self.convert(Conversion::FloatToInt, value, wide);
        let (cond, bound) = match to.signed {
            true => (Cond::Eq, to.min() as i64),
            false => (Cond::GtU, to.max().min(i64::MAX.into()) as i64),
        };
        let (result, bound) = (self.variable(converted), self.int(wide, bound));
        self.rarely_when(cond, converted, bound, |ir| {
            let set = |ir: &mut Self, number: i128| {
                let number = ir.int(wide, number as i64);
                ir.assign(result, number);
            };
            let zero = ir.float(float, 0.0);
            set(ir, 0);
            ir.when(Cond::Lt, value, zero, |ir| set(ir, to.min()));
            ir.when(Cond::Gt, value, zero, |ir| {
                if to.mem == Mem::I64 && !to.signed {
                    let value = ir.resize_float(value, Ty::F64);
                    let large = ir.service_value(Service::FloatToUnsigned, &[value], Ty::I64);
                    ir.assign(result, large);
                } else {
                    set(ir, to.max());
                }
            });
        });
        self.read(Mem::of(wide), result)
    }

    fn check_range(&mut self, value: Value, from: Integer, to: Integer) {
        let ty = from.mem.ty();
        if from.min() < to.min() {
            let min = self.int(ty, to.min() as i64);
            self.check(Cond::Lt, value, min, Trap::Overflow);
        }
        if from.max() > to.max() {
            let max = self.int(ty, to.max() as i64);
            self.check(if from.signed { Cond::Gt } else { Cond::GtU }, value, max, Trap::Overflow);
        }
    }

    fn check_float_range(&mut self, value: Value, to: Integer) {
        let value = self.resize_float(value, Ty::F64);
        // No float lies between the lowest `int64` and the integer below it.
        let below = ((to.min() - 1) as f64).min((to.min() as f64).next_down());
        let (below, above) = (self.float(Ty::F64, below), self.float(Ty::F64, (to.max() + 1) as f64));
        self.check(Cond::LeU, value, below, Trap::Overflow);
        self.check(Cond::GeU, value, above, Trap::Overflow);
    }
}
