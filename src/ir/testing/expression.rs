//! Random expressions and places. An expression adds no block, so its value stays usable after another's.

use super::input::{ARRAYS, DATA, LINK, MAX_LENGTH, OBJECT_SIZE, OBJECTS, STATICS};
use super::statement::Generator;
use super::{Random, Test, Variable};
use crate::abi::{Trap, object};
use crate::ir::{
    Address, Alias, AtomicOp, BinaryOp, CheckedOp, Cond, Conversion, Lookup, LookupForm, LookupKey, Mem, Op,
    Purity, Rounding, Symbol, SymbolKind, Ty, UnaryOp, Value,
};

pub const TYPES: [Ty; 6] = [Ty::I32, Ty::I32, Ty::I32, Ty::I64, Ty::F32, Ty::F64];
pub const INT_MEMS: [Mem; 8] = [Mem::I8, Mem::U8, Mem::I16, Mem::U16, Mem::I32, Mem::I32, Mem::I32, Mem::I32];
/// Any 64-bit processor that runs the tests has them.
const HAS_EXTENSIONS: bool = crate::abi::WORD == 8;
/// The size of a struct, of an object's numbers and of the static fields.
pub const RECORD: u32 = 16;

impl Generator {
    /// Each function has a few favourites among any number of choices. It so repeats itself, and has what
    /// makes an optimisation apply, such as two accesses to one place, far more often than by even chances.
    pub(super) fn below(&mut self, limit: usize) -> usize {
        let choice = self.state.random.below(limit);
        if self.state.random.below(8) >= self.state.narrowness {
            return choice;
        }
        let favourite = self.state.random.below(limit.ilog2().max(2) as usize);
        Random(self.state.taste ^ (limit << 8 | favourite) as u64).below(limit)
    }

    pub(super) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub(super) fn mem(&mut self, ty: Ty) -> Mem {
        if ty == Ty::I32 { self.pick(&INT_MEMS) } else { Mem::of(ty) }
    }

    pub(super) fn constant(&mut self, ty: Ty) -> Value {
        let (integer, float) = (self.state.random.integer(), self.state.random.float());
        if ty.is_float() {
            self.float(ty, float)
        } else if ty == Ty::WORD && integer % 3 == 0 {
            self.symbol(Symbol::new(SymbolKind::Statics, integer as usize))
        } else {
            self.int(ty, integer)
        }
    }

    pub(super) fn number_variable(&mut self, ty: Ty) -> Variable {
        let fitting: Vec<_> =
            self.state.numbers.iter().copied().filter(|found| found.mem.ty() == ty).collect();
        self.pick(&fitting)
    }

    /// The value of one of the variables in a list.
    pub(super) fn one_of<const N: usize>(&mut self, variables: [Variable; N]) -> Value {
        let variable = self.pick(&variables);
        self.get(variable)
    }

    pub(super) fn expression(&mut self, ty: Ty, depth: usize) -> Value {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        match self.below(16) {
            0..=2 => self.leaf(ty),
            3..=5 => {
                let (mem, address, alias) = self.place(ty);
                self.load(mem, address, alias)
            }
            6 => {
                let (op, operand) = (self.unary_op(ty), self.expression(ty, depth));
                self.unary(op, operand)
            }
            7 | 8 => self.conversion(ty, depth),
            9 if ty == Ty::I32 => {
                let (cond, left, right) = self.test(depth);
                self.compare(cond, left, right)
            }
            10 if !ty.is_float() => self.rarity(ty, depth),
            _ => self.arithmetic(ty, depth),
        }
    }

    fn unary_op(&mut self, ty: Ty) -> UnaryOp {
        use Rounding::*;
        use UnaryOp::*;
        match (ty.is_float(), HAS_EXTENSIONS && self.below(3) == 0) {
            (true, false) => self.pick(&[Neg, Abs, Sqrt]),
            (true, true) => Round(self.pick(&[Nearest, Down, Up, TowardsZero])),
            (false, false) => self.pick(&[Neg, Not]),
            (false, true) => self.pick(&[PopCount, LeadingZeros, TrailingZeros, ByteSwap]),
        }
    }

    pub(super) fn leaf(&mut self, ty: Ty) -> Value {
        let variable = match self.below(4) {
            0 => return self.constant(ty),
            1 if ty == Ty::I32 && !self.state.counters.is_empty() => self.pick(&self.state.counters.clone()),
            _ => self.number_variable(ty),
        };
        self.get(variable)
    }

    fn arithmetic(&mut self, ty: Ty, depth: usize) -> Value {
        use BinaryOp::*;
        let ops = [
            Add, Sub, Mul, Div, Add, Add, DivU, Rem, RemU, And, And, Or, Xor, Shl, Shr, ShrU, Rotate, MulHigh,
        ];
        let op = self.pick(
            &ops[..if ty.is_float() { 4 } else { ops.len() - usize::from(ty.size() > Ty::WORD.size()) }],
        );
        let (left, right_ty) = (self.expression(ty, depth), if op.is_shift() { Ty::I32 } else { ty });
        let right =
            if self.below(2) == 0 { self.constant(right_ty) } else { self.expression(right_ty, depth) };
        if op.is_division() && !ty.is_float() {
            let [zero, minus_one, lowest] = [0, -1, 1 << (8 * ty.size() - 1)].map(|n| self.int(ty, n));
            self.check(Cond::Eq, right, zero, Trap::DivideByZero);
            if matches!(op, Div | Rem) {
                let tests = [(right, minus_one), (left, lowest)].map(|(a, b)| self.compare(Cond::Eq, a, b));
                let (both, no) = (self.binary(And, tests[0], tests[1]), self.i32(0));
                self.check(Cond::Ne, both, no, Trap::Arithmetic);
            }
        }
        self.binary(op, left, right)
    }

    fn conversion(&mut self, to: Ty, depth: usize) -> Value {
        let from = self.pick(&TYPES);
        let mut operand = self.expression(from, depth);
        let conversion = match (from, to) {
            (Ty::I32, Ty::I32) => Conversion::Narrow(self.pick(&INT_MEMS[..4])),
            _ if from == to => return operand,
            (Ty::I32, Ty::I64) => self.pick(&[Conversion::SignExtend, Conversion::ZeroExtend]),
            (Ty::I64, Ty::I32) => Conversion::Truncate,
            _ if from.is_float() == to.is_float() => Conversion::FloatResize,
            _ if from.size() == to.size() && self.below(3) == 0 => {
                operand = self.without_nan(operand);
                Conversion::Bitcast
            }
            _ if to.is_float() => Conversion::IntToFloat,
            _ => Conversion::FloatToInt,
        };
        self.convert(conversion, operand, to)
    }

    fn rarity(&mut self, ty: Ty, depth: usize) -> Value {
        use CheckedOp::*;
        let (a, b) = (self.expression(ty, depth), self.leaf(ty));
        let value = match self.below(8) {
            0 => self.observe(a),
            1 => {
                let op = self.pick(&[
                    AtomicOp::Add,
                    AtomicOp::Exchange,
                    AtomicOp::CompareExchange { expected: b },
                ]);
                let address = self.record().0;
                let pointer = self.address_of(address);
                self.value(Op::Atomic { op, mem: Mem::of(ty), pointer, operand: a }, ty)
            }
            2 | 3 if self.state.features.runtime => self.runtime_query(),
            4 => {
                let [a, b] = [(); 2].map(|()| self.one_of(self.state.objects));
                self.compare(Cond::Eq, a, b)
            }
            _ => {
                let op = self.pick(&[Add, AddU, Sub, SubU, Mul, MulU]);
                self.value(Op::Checked(op, a, b), ty)
            }
        };
        self.resize(value, ty, false)
    }

    pub(super) fn runtime_query(&mut self) -> Value {
        let (context, number) = (self.get(self.state.memory), 1 + self.below(7));
        let (class, object) = (self.word(number), self.one_of(self.state.objects));
        if self.below(2) == 0 {
            let key = LookupKey::new(number);
            let purity = [Purity::Pure, Purity::Impure, Purity::Fallible, Purity::Impure][key.index() % 4];
            let lookup = Lookup { context, key, purity, slot: 0, form: LookupForm::Checked };
            return self.value(Op::Lookup(lookup), Ty::WORD);
        }
        let header = self.field(object, object::VTABLE);
        let vtable = self.load(Mem::WORD, header, Alias::Immutable);
        match self.below(2) {
            0 => self.value(Op::IsSubtype { vtable, target: class, offset: class }, Ty::I32),
            _ => self.value(Op::Dispatch { vtable, selector: class }, Ty::WORD),
        }
    }

    pub(super) fn test(&mut self, depth: usize) -> Test {
        use Cond::*;
        let (cond, ty) = (self.pick(&[Eq, Ne, Lt, Le, Gt, Ge, LtU, LeU, GtU, GeU]), self.pick(&TYPES));
        match self.below(10) {
            0 => (self.pick(&[Eq, Ne]), self.one_of(self.state.objects), self.word(0)),
            1 => {
                let array = self.one_of(self.state.arrays);
                (cond, self.leaf(Ty::I32), self.length(array))
            }
            _ => (cond, self.expression(ty, depth), self.leaf(ty)),
        }
    }

    /// The bits of a number, or zero for a NaN.
    pub(super) fn bits(&mut self, value: Value) -> Value {
        let ty = match self.ty(value) {
            Ty::F32 => Ty::I32,
            Ty::F64 => Ty::I64,
            _ => return value,
        };
        let (bits, ordered) =
            (self.convert(Conversion::Bitcast, value, ty), self.compare(Cond::Eq, value, value));
        let ordered = self.resize(ordered, ty, false);
        self.binary(BinaryOp::Mul, bits, ordered)
    }

    pub(super) fn without_nan(&mut self, value: Value) -> Value {
        let (bits, ty) = (self.bits(value), self.ty(value));
        if ty.is_float() { self.convert(Conversion::Bitcast, bits, ty) } else { value }
    }

    /// The start of [`RECORD`] bytes of numbers.
    pub(super) fn record(&mut self) -> (Address, Alias) {
        match self.below(8) {
            0..=2 => (self.pick(&{ self.state.structs }), Alias::Any),
            3 => (Address::at(self.get(self.state.memory), STATICS), Alias::Static),
            4 => {
                let pointer = self.get(self.state.record_pointer);
                (self.field(pointer, 0), Alias::Any)
            }
            _ => {
                let object = self.one_of(self.state.objects);
                (self.field(object, DATA), Alias::Field)
            }
        }
    }

    /// Somewhere to load or store a number.
    pub(super) fn place(&mut self, ty: Ty) -> (Mem, Address, Alias) {
        match self.below(8) {
            0..=2 if ty == Ty::I32 => (Mem::I32, self.some_element(), Alias::Element),
            3 if ty == Ty::I32 => {
                let pointer = self.get(self.state.int_pointer);
                (Mem::I32, self.field(pointer, 0), Alias::Any)
            }
            _ => self.part_of_record(ty),
        }
    }

    /// Mostly keeps to one layout, so that some structs can be promoted: two `I32`s and eight bytes.
    fn part_of_record(&mut self, ty: Ty) -> (Mem, Address, Alias) {
        let (address, alias) = self.record();
        if !self.state.unruly || self.below(3) > 0 {
            return (Mem::of(ty), address.plus(if ty.size() == 8 { 8 } else { self.pick(&[0, 4]) }), alias);
        }
        let mem = self.mem(ty);
        let count = RECORD / mem.size();
        if self.below(6) == 0 {
            let index = self.leaf(Ty::WORD);
            let index = self.by(BinaryOp::And, index, (count - 1).into());
            return (mem, Address { index: Some((index, mem.size() as u8)), ..address }, alias);
        }
        let offset = self.below(count as usize) as u32 * mem.size();
        (mem, address.plus(offset as i32), self.pick(&[alias, alias, alias, Alias::Any, Alias::Volatile]))
    }

    pub(super) fn some_element(&mut self) -> Address {
        let array = self.one_of(self.state.arrays);
        let index = match self.state.counters.last().copied() {
            Some(counter) if self.below(4) > 0 => {
                let (counter, skew) = (self.get(counter), self.pick(&[0, 0, 0, 0, 0, 1, -1]));
                self.by(BinaryOp::Add, counter, skew)
            }
            _ => {
                let (index, mask) = (self.leaf(Ty::I32), self.pick(&[-1, 1, 3, 3]));
                self.by(BinaryOp::And, index, mask)
            }
        };
        self.element(array, index)
    }

    pub(super) fn input_part(&mut self, offset: i32) -> Value {
        let memory = self.get(self.state.memory);
        self.by(BinaryOp::Add, memory, offset.into())
    }

    pub(super) fn object(&mut self) -> Value {
        match self.below(16) {
            0 => self.word(0),
            1 => {
                let object = self.one_of(self.state.objects);
                let link = self.field(object, LINK);
                self.load(Mem::Ref, link, Alias::Field)
            }
            2..=4 => self.one_of(self.state.objects),
            5..=12 if self.state.features.runtime => {
                let class = 1 + self.below(7);
                let vtable = self.word(class);
                self.value(Op::New { vtable, size: OBJECT_SIZE }, Ty::WORD)
            }
            _ => {
                let offset = self.pick(&OBJECTS);
                self.input_part(offset)
            }
        }
    }

    pub(super) fn array(&mut self) -> Value {
        match self.below(12) {
            0 => self.word(0),
            1..=4 if self.state.features.runtime => {
                let (vtable, length) = (self.word(8), self.leaf(Ty::I32));
                let length = self.by(BinaryOp::And, length, MAX_LENGTH.into());
                self.value(
                    Op::NewArray { vtable, length, base_size: object::ELEMENTS, element_size: 4 },
                    Ty::WORD,
                )
            }
            _ => {
                let offset = self.pick(&ARRAYS);
                self.input_part(offset)
            }
        }
    }
}
