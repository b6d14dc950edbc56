//! Builds a function one instruction at a time.
//!
//! A producer needs no phis: it keeps its variables in frame slots, and the optimiser promotes them.

use super::fold::Folded;
use super::{
    Address, Alias, BinaryOp, Block, BlockId, Call, Callee, Cond, Conversion, FrameSlotId, Function, Inst,
    Lane, Mem, Op, Signature, Site, Symbol, Terminator, Ty, UnaryOp, Value, Values, VectorOp,
};
use crate::abi::Trap;

/// Room for this many instructions spares most blocks, and most small functions, from growing.
const USUAL_BLOCK: usize = 16;

/// A function under construction.
pub struct Builder {
    pub function: Function,
    /// The block that receives new instructions.
    pub block: BlockId,
    /// The site that they get.
    pub site: Site,
}

impl Builder {
    /// Starts a function, in its entry block.
    pub fn new(signature: Signature) -> Self {
        let params = signature.params.clone();
        let mut function = Function { signature, ..Function::default() };
        function.insts.reserve(USUAL_BLOCK);
        function.add_block(Block::default());
        let mut builder = Self { function, block: BlockId::ENTRY, site: Site::PROLOGUE };
        builder.value(Op::Hidden, Ty::WORD);
        for (index, ty) in params.into_iter().enumerate() {
            builder.value(Op::Param(index as u32), ty);
        }
        builder
    }

    pub fn hidden(&self) -> Value {
        Value(0)
    }

    pub fn param(&self, index: usize) -> Value {
        Value::new(index + 1)
    }

    /// The type of an instruction that has a result.
    pub fn ty(&self, value: Value) -> Ty {
        self.function[value].ty.unwrap_or(Ty::WORD)
    }

    pub fn as_const(&self, value: Value) -> Option<i64> {
        self.function.as_const(value)
    }

    pub fn new_block(&mut self) -> BlockId {
        self.function.add_block(Block::default())
    }

    pub fn new_cold_block(&mut self) -> BlockId {
        let block = self.new_block();
        self.function[block].cold = true;
        block
    }

    pub fn new_slot(&mut self, size: u32) -> FrameSlotId {
        self.function.add_slot(size)
    }

    fn append(&mut self, op: Op, ty: Option<Ty>) -> Value {
        let value = self.function.add_inst(Inst { op, ty, site: self.site });
        let listed = &mut self.function[self.block].insts;
        if listed.is_empty() {
            listed.reserve(USUAL_BLOCK);
        }
        listed.push(value);
        value
    }

    /// Adds an operation that has a result, or returns an existing value that equals it.
    pub fn value(&mut self, mut op: Op, ty: Ty) -> Value {
        match self.fold(&mut op, Some(ty)) {
            Folded::Value(value) => value,
            Folded::Kept | Folded::Gone => self.append(op, Some(ty)),
        }
    }

    /// Adds an operation that has no result, unless it is known to do nothing.
    pub fn effect(&mut self, mut op: Op) {
        if let Folded::Kept = self.fold(&mut op, None) {
            self.append(op, None);
        }
    }

    /// Ends the current block. The caller moves to another before it adds more.
    pub fn terminate(&mut self, mut terminator: Terminator) {
        self.fold_terminator(&mut terminator);
        self.function[self.block].terminator = terminator;
    }

    pub fn jump(&mut self, target: BlockId) {
        self.terminate(Terminator::Jump(target));
    }

    pub fn branch(&mut self, cond: Cond, left: Value, right: Value, then: BlockId, otherwise: BlockId) {
        self.terminate(Terminator::Branch { cond, left, right, then, otherwise });
    }

    /// An integer of type `ty`, truncated to it.
    pub fn int(&mut self, ty: Ty, value: i64) -> Value {
        self.append(Op::Const(if ty == Ty::I32 { i64::from(value as i32) } else { value }), Some(ty))
    }

    pub fn i32(&mut self, value: i32) -> Value {
        self.int(Ty::I32, value.into())
    }

    /// A number as a word. An address is a [`symbol`](Self::symbol).
    pub fn word(&mut self, value: usize) -> Value {
        self.int(Ty::WORD, value as i64)
    }

    /// An address. That of nothing is the number zero.
    pub fn symbol(&mut self, symbol: Symbol) -> Value {
        if symbol.start == 0 {
            return self.word(symbol.address());
        }
        self.append(Op::Symbol(symbol), Some(Ty::WORD))
    }

    pub fn float(&mut self, ty: Ty, value: f64) -> Value {
        let bits = if ty == Ty::F32 { (value as f32).to_bits().into() } else { value.to_bits() };
        self.value(Op::Const(bits as i64), ty)
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.value(Op::Binary(op, left, right), self.ty(left))
    }

    pub fn unary(&mut self, op: UnaryOp, value: Value) -> Value {
        self.value(Op::Unary(op, value), self.ty(value))
    }

    pub fn vector(&mut self, op: VectorOp, lane: Lane, operands: &[Value]) -> Value {
        self.value(Op::Vector(op, lane, operands.into()), op.types(lane).0)
    }

    pub fn convert(&mut self, conversion: Conversion, value: Value, to: Ty) -> Value {
        self.value(Op::Convert(conversion, value), to)
    }

    /// Brings an integer to type `to`, which may be the type it has.
    pub fn resize(&mut self, value: Value, to: Ty, signed: bool) -> Value {
        match (self.ty(value), to) {
            (Ty::I32, Ty::I64) if signed => self.convert(Conversion::SignExtend, value, to),
            (Ty::I32, Ty::I64) => self.convert(Conversion::ZeroExtend, value, to),
            (Ty::I64, Ty::I32) => self.convert(Conversion::Truncate, value, to),
            _ => value,
        }
    }

    pub fn compare(&mut self, cond: Cond, left: Value, right: Value) -> Value {
        self.value(Op::Compare(cond, left, right), Ty::I32)
    }

    /// Fails if the condition holds.
    pub fn check(&mut self, cond: Cond, left: Value, right: Value, failure: impl Into<super::Failure>) {
        self.effect(Op::Check(cond, left, right, failure.into()));
    }

    pub fn check_not_null(&mut self, pointer: Value) {
        let null = self.word(0);
        self.check(Cond::Eq, pointer, null, Trap::NullReference);
    }

    pub fn load(&mut self, mem: Mem, address: Address, alias: Alias) -> Value {
        self.value(Op::Load(mem, address, alias), mem.ty())
    }

    pub fn store(&mut self, mem: Mem, address: Address, value: Value, alias: Alias) {
        self.effect(Op::Store(mem, address, value, alias));
    }

    pub fn address_of(&mut self, address: Address) -> Value {
        self.value(Op::AddressOf(address), Ty::WORD)
    }

    /// Adds a call, and returns its results.
    pub fn call(&mut self, callee: Callee, args: &[Value], results: &[Ty]) -> Values {
        let call = Call { callee, args: args.into(), results: results.into() };
        let call = self.append(Op::Call(Box::new(call)), None);
        results.iter().zip(0..).map(|(&ty, index)| self.value(Op::Result(call, index), ty)).collect()
    }
}
