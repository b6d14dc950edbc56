//! What the class library means by each operation on vectors, in terms of those that the IR has.

use crate::ir::VectorOp::{self, *};
use crate::ir::{Address, Alias, BinaryOp, Cond, Conversion, Lane, Mem, Ty, Value, Values};
use crate::jit::emitter::Emitter;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::Item;
use crate::loader::{Method, Primitive, Result, Storage, Type};

/// The type of a vector's elements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Element {
    pub lane: Lane,
    pub is_unsigned: bool,
}

impl Element {
    pub fn of(ty: Type) -> Option<Element> {
        use Primitive::*;
        let Storage::Primitive(primitive) = ty.storage else { return None };
        let lane = match primitive {
            _ if ty.has_holes() || ty.is_enum() || !ty.is_value_type() => return None,
            Bool | Char => return None,
            I1 | U1 => Lane::I8,
            I2 | U2 => Lane::I16,
            I4 | U4 => Lane::I32,
            I8 | U8 | I | U => Lane::I64,
            R4 => Lane::F32,
            R8 => Lane::F64,
        };
        Some(Element { lane, is_unsigned: matches!(primitive, U1 | U2 | U4 | U8 | U) })
    }

    /// That of the first vector that a method takes or gives, or else of the vector that it belongs to.
    pub fn of_method(method: Method) -> Option<Element> {
        let signature = method.signature().ok()?;
        let mut types = signature.params.iter().chain([&signature.ret, &method.owner]);
        Element::of(*types.find(|&&ty| ty.is_simd())?.args().first()?)
    }

    pub fn either(self, signed: VectorOp, unsigned: VectorOp) -> VectorOp {
        if self.is_unsigned { unsigned } else { signed }
    }
}

/// Gives the values of a method's result, from those of its arguments.
pub type Recipe = fn(&mut Lanes<'_, '_>, &[Value]) -> Value;

/// Replaces the arguments of a call with its result.
pub fn expand(importer: &mut Importer<'_>, method: Method, element: Element, recipe: Recipe) -> Result<()> {
    let signature = method.signature()?;
    let args = importer.pop_arguments(&signature.params)?;
    let args: Values = args.iter().flat_map(|arg| arg.flatten(&mut importer.ir)).collect();
    let result = recipe(&mut Lanes { ir: &mut importer.ir, element, lane: element.lane }, &args);
    if signature.ret.storage == Storage::Void {
        return Ok(());
    }
    importer.push(Item::of(signature.ret, Values::from_slice(&[result])))
}

/// An emitter of operations on one type of vector.
pub struct Lanes<'a, 'b> {
    pub ir: &'a mut Emitter<'b>,
    pub element: Element,
    pub lane: Lane,
}

impl Lanes<'_, '_> {
    pub fn op(&mut self, op: VectorOp, operands: &[Value]) -> Value {
        self.ir.vector(op, self.lane, operands)
    }

    /// The same on two vectors, for either of which a scalar may stand.
    pub fn mixed(&mut self, op: VectorOp, operands: &[Value]) -> Value {
        let operands = [0, 1].map(|index| match operands[index] {
            vector if self.ir.ty(vector) == Ty::V128 => vector,
            scalar => self.op(Splat, &[scalar]),
        });
        self.op(op, &operands)
    }

    /// A vector with these bits in each lane.
    pub fn constant(&mut self, bits: u64) -> Value {
        self.ir
            .vector_constant(u128::from(bits & self.lane.mask()) * (u128::MAX / u128::from(self.lane.mask())))
    }

    fn sign(&mut self) -> Value {
        self.constant(1 << (self.lane.bits() - 1))
    }

    pub fn not(&mut self, vector: Value) -> Value {
        let ones = self.constant(u64::MAX);
        self.op(Xor, &[vector, ones])
    }

    pub fn negate(&mut self, vector: Value) -> Value {
        let (op, other) = if self.lane.is_float() { (Xor, self.sign()) } else { (Sub, self.constant(0)) };
        self.op(op, &[other, vector])
    }

    pub fn absolute(&mut self, vector: Value) -> Value {
        if self.element.is_unsigned {
            vector
        } else if self.lane.is_float() {
            let sign = self.sign();
            self.op(NotAnd, &[sign, vector])
        } else {
            let negated = self.negate(vector);
            self.extreme(true, &[negated, vector])
        }
    }

    pub fn select(&mut self, mask: Value, then: Value, otherwise: Value) -> Value {
        let parts = [self.op(And, &[mask, then]), self.op(NotAnd, &[mask, otherwise])];
        self.op(Or, &parts)
    }

    pub fn extreme(&mut self, is_greatest: bool, operands: &[Value]) -> Value {
        let op = if is_greatest { self.element.either(Max, MaxU) } else { self.element.either(Min, MinU) };
        if op.exists(self.lane) {
            return self.op(op, operands);
        }
        let mask = self.compare(if is_greatest { Cond::Gt } else { Cond::Lt }, operands);
        self.select(mask, operands[0], operands[1])
    }

    /// The condition is `Eq` or a signed one.
    pub fn compare(&mut self, cond: Cond, operands: &[Value]) -> Value {
        let (left, right) = (operands[0], operands[1]);
        match cond {
            Cond::Gt | Cond::Ge => self.compare(cond.swapped(), &[right, left]),
            Cond::Lt if self.lane.is_float() => self.op(Less, operands),
            Cond::Le if self.lane.is_float() => self.op(LessOrEqual, operands),
            Cond::Lt if self.element.is_unsigned => {
                let sign = self.sign();
                let biased = [right, left].map(|operand| self.op(Xor, &[operand, sign]));
                self.op(Greater, &biased)
            }
            Cond::Lt => self.op(Greater, &[right, left]),
            Cond::Le if self.lane == Lane::I64 => {
                let greater = self.compare(Cond::Gt, operands);
                self.not(greater)
            }
            Cond::Le => {
                let least = self.extreme(false, operands);
                self.op(Equal, &[least, left])
            }
            _ => self.op(Equal, operands),
        }
    }

    /// Compares the highest bits of the bytes of what a comparison gives with `bits`.
    pub fn test(&mut self, cond: Cond, operands: &[Value], outcome: Cond, bits: u16) -> Value {
        let mask = self.compare(cond, operands);
        let (found, bits) = (self.ir.vector(SignBits, Lane::I8, &[mask]), self.ir.i32(bits.into()));
        self.ir.compare(outcome, found, bits)
    }

    pub fn all(&mut self, cond: Cond, operands: &[Value]) -> Value {
        self.test(cond, operands, Cond::Eq, u16::MAX)
    }

    pub fn any(&mut self, cond: Cond, operands: &[Value]) -> Value {
        self.test(cond, operands, Cond::Ne, 0)
    }

    pub fn sign_bits(&mut self, vector: Value) -> Value {
        if self.lane != Lane::I16 {
            return self.op(SignBits, &[vector]);
        }
        let zero = self.constant(0);
        let bytes = self.op(Pack, &[vector, zero]);
        self.ir.vector(SignBits, Lane::I8, &[bytes])
    }

    /// The count is taken modulo the width of a lane. A float is shifted as its bits.
    pub fn shift(&mut self, op: VectorOp, operands: &[Value]) -> Value {
        let (op, lane) =
            (if op == Shr { self.element.either(Shr, ShrU) } else { op }, self.lane.as_integer());
        let widest = self.ir.i32(lane.bits() as i32 - 1);
        let (vector, count) = (operands[0], self.ir.binary(BinaryOp::And, operands[1], widest));
        if op.exists(lane) {
            return self.ir.vector(op, lane, &[vector, count]);
        }
        // Each lane gets these bits, shifted as a scalar.
        let mut shifted = |bits: u64, op| {
            let bits = self.ir.int(lane.ty(), bits as i64);
            let bits = self.ir.binary(op, bits, count);
            self.ir.vector(Splat, lane, &[bits])
        };
        if op == Shr {
            let sign = shifted(1 << (lane.bits() - 1), BinaryOp::ShrU);
            let unsigned = self.shift(ShrU, operands);
            let flipped = self.op(Xor, &[unsigned, sign]);
            return self.ir.vector(Sub, lane, &[flipped, sign]);
        }
        let own_bits = shifted(0xff, if op == Shl { BinaryOp::Shl } else { BinaryOp::ShrU });
        let pairs = self.ir.vector(op, Lane::I16, &[vector, count]);
        self.op(And, &[pairs, own_bits])
    }

    pub fn extract(&mut self, vector: Value, index: u8) -> Value {
        let bits = self.op(Extract(index), &[vector]);
        match (self.lane, self.element.is_unsigned) {
            (Lane::I8, false) => self.ir.convert(Conversion::Narrow(Mem::I8), bits, Ty::I32),
            (Lane::I16, false) => self.ir.convert(Conversion::Narrow(Mem::I16), bits, Ty::I32),
            _ => bits,
        }
    }

    /// A vector whose first lanes are these, and whose others are zero.
    pub fn build(&mut self, scalars: &[Value]) -> Value {
        let zero = self.constant(0);
        (0..).zip(scalars).fold(zero, |vector, (index, &scalar)| self.op(Insert(index), &[vector, scalar]))
    }

    /// Adds neighbours, and then neighbouring sums.
    pub fn sum(&mut self, mut vector: Value) -> Value {
        for step in 0..self.lane.count().ilog2() {
            let slid =
                self.ir.vector(Slide(((self.lane.bits() / 8) << step) as u8), Lane::I8, &[vector, vector]);
            vector = self.op(Add, &[vector, slid]);
        }
        self.extract(vector, 0)
    }

    /// The low halves of the integers of two vectors.
    pub fn narrow(&mut self, operands: &[Value]) -> Value {
        if self.lane == Lane::I64 {
            return self.ir.vector(Pick(0b10_00_10_00), Lane::I32, operands);
        }
        let low = self.constant(self.lane.mask() >> (self.lane.bits() / 2));
        let halves = [0, 1].map(|index| self.op(And, &[operands[index], low]));
        self.op(PackU, &halves)
    }

    pub fn widen(&mut self, interleave: VectorOp, vector: Value) -> Value {
        let zero = self.constant(0);
        let high = if self.element.is_unsigned { zero } else { self.op(Greater, &[zero, vector]) };
        self.op(interleave, &[vector, high])
    }

    /// The lanes that the indices name, or zero for an index that names none. Only bytes may have indices that vary.
    pub fn shuffle(&mut self, operands: &[Value]) -> Value {
        let (size, vector) = (u128::from(self.lane.bits() / 8), operands[0]);
        let Some(indices) = self.ir.function.as_vector(operands[1]) else {
            let excess = self.constant(0x70);
            let indices = self.op(AddSaturatingU, &[operands[1], excess]);
            return self.op(LookUp, &[vector, indices]);
        };
        let index = |lane: u128| indices >> (8 * size * lane) & u128::from(self.lane.mask());
        if size == 4 && (0..4).all(|lane| index(lane) < 4) {
            let lanes = (0..4).map(|lane| index(lane) << (2 * lane)).sum::<u128>();
            return self.op(Pick(lanes as u8), &[vector, vector]);
        }
        let source = |byte: u128| (index(byte / size) * size + byte % size).min(16);
        let bytes =
            (0..16).map(|byte| if source(byte) == 16 { 0x80 } else { source(byte) } << (8 * byte)).sum();
        let bytes = self.ir.vector_constant(bytes);
        self.ir.vector(LookUp, Lane::I8, &[vector, bytes])
    }

    /// Where a pointer, and perhaps a count of elements, lead.
    fn address(&mut self, operands: &[Value]) -> Address {
        self.ir.check_not_null(operands[0]);
        let index = operands.get(1).map(|&index| (index, (self.lane.bits() / 8) as u8));
        Address { index, ..Address::at(operands[0], 0) }
    }

    pub fn load(&mut self, mem: Mem, from: &[Value]) -> Value {
        let address = self.address(from);
        self.ir.load(mem, address, Alias::Any)
    }

    pub fn store(&mut self, value: Value, to: &[Value]) -> Value {
        let (address, mem) = (self.address(to), Mem::of(self.ir.ty(value)));
        self.ir.store(mem, address, value, Alias::Any);
        value
    }
}
