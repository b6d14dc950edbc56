//! For a 32-bit target, replaces each `I64` value with two `I32` values.
//!
//! Most operations fall apart into operations on the halves, which the builder folds. Those that need a carry
//! become an [`Op::Pair`], and the rare ones call a routine. An `I64` that must move in one piece, to a
//! helper's cell or by a volatile access, travels as the `F64` with the same bits.
//!
//! A managed call passes and returns the low half, then the high one. Integer results that find no register
//! come back as the `F32` with the same bits.

mod arithmetic;
mod routines;

use smallvec::SmallVec;

use crate::ir::{
    Alias, AtomicOp, BlockId, Builder, Call, Callee, Cfg, Conversion, Function, Inst, Mem, Op, PairOp, Site,
    Symbol, Terminator, Ty, Value, Values,
};

/// The low half and the high half.
type Pair = [Value; 2];

/// `result_registers` is how many integers a call can return.
pub fn split(function: Function, result_registers: usize) -> Function {
    let cfg = Cfg::new(&function);
    let parts = (0..function.insts.len()).map(|index| [Value::new(index); 2]).collect();
    let take = |next: &mut u32, &ty| Some(std::mem::replace(next, *next + part_types(ty).count() as u32));
    let first_parts = function.signature.params.iter().scan(0, take).collect();
    let builder = Builder { function, block: BlockId::ENTRY, site: Site::PROLOGUE };
    let mut splitter =
        Splitter { ir: builder, parts, first_parts, result_registers, phis: Vec::new(), results: Vec::new() };
    for &block in cfg.order() {
        splitter.block(block);
    }
    for (phi, half) in std::mem::take(&mut splitter.phis) {
        splitter.ir.function[phi].op.visit_values_mut(|input| *input = splitter.parts[input.index()][half]);
    }
    let results = splitter.result_types(&splitter.ir.function.signature.results);
    let mut function = splitter.ir.function;
    function.signature.params = function.signature.params.iter().flat_map(|&ty| part_types(ty)).collect();
    function.signature.results = results;
    function
}

fn part_types(ty: Ty) -> impl Iterator<Item = Ty> {
    if ty == Ty::I64 { std::iter::repeat_n(Ty::I32, 2) } else { std::iter::repeat_n(ty, 1) }
}

struct Splitter {
    ir: Builder,
    /// What stands for each original value: its halves, or twice the same value if it has none.
    parts: Vec<Pair>,
    /// For each original parameter, the index of its first part.
    first_parts: Vec<u32>,
    result_registers: usize,
    /// The phis whose inputs are still the original ones, with the half that each wants.
    phis: Vec<(Value, usize)>,
    /// What stands for each result of the latest call.
    results: Vec<Pair>,
}

impl Splitter {
    fn block(&mut self, block: BlockId) {
        self.ir.block = block;
        for inst in std::mem::take(&mut self.ir.function[block].insts) {
            self.ir.site = self.ir.function[inst].site;
            match self.replace(inst) {
                Some(parts) => self.parts[inst.index()] = parts,
                None => self.keep(inst),
            }
        }
        let terminator = std::mem::take(&mut self.ir.function[block].terminator);
        self.ir.function[block].terminator = self.terminator(terminator);
    }

    fn keep(&mut self, inst: Value) {
        match &mut self.ir.function[inst].op {
            Op::Phi(_) => self.phis.push((inst, 0)),
            op => op.visit_values_mut(|operand| *operand = self.parts[operand.index()][0]),
        }
        self.ir.function[self.ir.block].insts.push(inst);
    }

    fn is_wide(&self, value: Value) -> bool {
        self.ir.function[value].ty == Some(Ty::I64)
    }

    fn pair(&self, value: Value) -> Pair {
        self.parts[value.index()]
    }

    fn single(&self, value: Value) -> Value {
        self.pair(value)[0]
    }

    /// Adds an instruction just as it is.
    fn append(&mut self, op: Op, ty: Option<Ty>) -> Value {
        let value = self.ir.function.add_inst(Inst { op, ty, site: self.ir.site });
        self.ir.function[self.ir.block].insts.push(value);
        value
    }

    fn pair_op<const N: usize>(&mut self, op: PairOp, operands: &[Value], ty: Ty) -> [Value; N] {
        let inst = self.append(Op::Pair(op, operands.into()), None);
        std::array::from_fn(|index| self.append(Op::Result(inst, index as u8), Some(ty)))
    }

    fn join(&mut self, pair: Pair) -> Value {
        self.pair_op::<1>(PairOp::Join, &pair, Ty::F64)[0]
    }

    fn halves(&mut self, bits: Value) -> Pair {
        self.pair_op(PairOp::Halves, &[bits], Ty::I32)
    }

    /// Adds what takes the place of an instruction, unless the instruction can stay.
    fn replace(&mut self, inst: Value) -> Option<Pair> {
        let (is_wide, nothing) = (self.is_wide(inst), [inst; 2]);
        Some(match self.ir.function[inst].op {
            Op::Const(bits) if is_wide => [bits, bits >> 32].map(|half| self.ir.i32(half as i32)),
            Op::Param(index) => self.parameter(index as usize),
            ref phi @ Op::Phi(_) if is_wide => {
                let phis = [phi.clone(), phi.clone()].map(|phi| self.append(phi, Some(Ty::I32)));
                self.phis.extend(phis.into_iter().zip(0..));
                phis
            }
            Op::Unary(op, a) if is_wide => self.unary(op, self.pair(a)),
            Op::Binary(op, a, b) if is_wide => self.binary(op, self.pair(a), self.pair(b)),
            Op::Checked(op, a, b) if is_wide => self.checked(op, self.pair(a), self.pair(b)),
            Op::Convert(conversion, a) if is_wide || self.is_wide(a) => {
                self.convert(conversion, self.pair(a), self.ir.ty(inst))
            }
            Op::Compare(cond, a, b) if self.is_wide(a) => {
                let (cond, a, b) = self.comparison(cond, self.pair(a), self.pair(b));
                [self.ir.compare(cond, a, b); 2]
            }
            Op::Check(cond, a, b, failure) if self.is_wide(a) => {
                let (cond, a, b) = self.comparison(cond, self.pair(a), self.pair(b));
                self.ir.check(cond, a, b, failure);
                nothing
            }
            Op::Load(Mem::I64, ..) | Op::Store(Mem::I64, ..) | Op::Atomic { mem: Mem::I64, .. } => {
                self.access(inst).unwrap_or(nothing)
            }
            Op::Call(ref call) => {
                self.results = self.call(&call.clone());
                nothing
            }
            Op::Result(_, index) => self.results[usize::from(index)],
            _ => return None,
        })
    }

    fn parameter(&mut self, index: usize) -> Pair {
        let (ty, first) = (self.ir.function.signature.params[index], self.first_parts[index]);
        let parts = part_types(ty).zip(first..).map(|(ty, at)| self.append(Op::Param(at), Some(ty)));
        let parts: Values = parts.collect();
        [parts[0], parts[parts.len() - 1]]
    }

    /// A load, a store or an atomic update of an `I64`.
    fn access(&mut self, inst: Value) -> Option<Pair> {
        let mut op = self.ir.function[inst].op.clone();
        if let Op::Load(_, address, _) | Op::Store(_, address, ..) = &mut op {
            address.visit_values_mut(&mut |operand| *operand = self.single(*operand));
        }
        match op {
            Op::Load(_, address, Alias::Volatile) => {
                let bits = self.ir.load(Mem::F64, address, Alias::Volatile);
                return Some(self.halves(bits));
            }
            Op::Load(_, address, alias) => {
                return Some([0, 4].map(|offset| self.ir.load(Mem::I32, address.plus(offset), alias)));
            }
            Op::Store(_, address, value, Alias::Volatile) => {
                let bits = self.join(self.pair(value));
                self.ir.store(Mem::F64, address, bits, Alias::Volatile);
            }
            Op::Store(_, address, value, alias) => {
                for (half, offset) in self.pair(value).into_iter().zip([0, 4]) {
                    self.ir.store(Mem::I32, address.plus(offset), half, alias);
                }
            }
            Op::Atomic { op, pointer, operand, .. } => {
                let mut operands: Values =
                    [self.single(pointer)].into_iter().chain(self.pair(operand)).collect();
                let op = match op {
                    AtomicOp::Add => PairOp::AtomicAdd,
                    AtomicOp::Exchange => PairOp::AtomicExchange,
                    AtomicOp::CompareExchange { expected } => {
                        operands.extend(self.pair(expected));
                        PairOp::AtomicCompareExchange
                    }
                };
                return Some(self.pair_op(op, &operands, Ty::I32));
            }
            _ => {}
        }
        None
    }

    /// The values that stand for a list of original ones.
    fn flatten(&self, values: &[Value]) -> Values {
        values
            .iter()
            .flat_map(|&value| self.pair(value).into_iter().take(1 + usize::from(self.is_wide(value))))
            .collect()
    }

    fn result_types(&self, types: &[Ty]) -> SmallVec<[Ty; 4]> {
        let mut registers = 0..self.result_registers;
        let travelling = |ty| if ty == Ty::I32 && registers.next().is_none() { Ty::F32 } else { ty };
        types.iter().flat_map(|&ty| part_types(ty)).map(travelling).collect()
    }

    fn reinterpret(&mut self, value: Value, ty: Ty) -> Value {
        if self.ir.ty(value) == ty { value } else { self.ir.convert(Conversion::Bitcast, value, ty) }
    }

    fn managed_call(&self, call: &Call) -> Call {
        let callee = match call.callee {
            Callee::Entry(entry) => Callee::Entry(self.single(entry)),
            Callee::Code(code) => Callee::Code(self.single(code)),
            known => known,
        };
        Call { callee, args: self.flatten(&call.args), results: self.result_types(&call.results) }
    }

    /// Adds a call, and returns what stands for each of its results.
    fn call(&mut self, call: &Call) -> Vec<Pair> {
        if let Callee::Helper(helper) = call.callee {
            let cell = |&arg| if self.is_wide(arg) { self.join(self.pair(arg)) } else { self.single(arg) };
            let cells: Values = call.args.iter().map(cell).collect();
            return self.call_helper(helper, &cells, call.results.first().copied()).into_iter().collect();
        }
        let Call { callee, args, results } = self.managed_call(call);
        let mut arrived = self.ir.call(callee, &args, &results).into_iter();
        let gather = |&ty| {
            let parts: Values =
                part_types(ty).zip(&mut arrived).map(|(ty, part)| self.reinterpret(part, ty)).collect();
            [parts[0], parts[parts.len() - 1]]
        };
        call.results.iter().map(gather).collect()
    }

    fn call_helper(&mut self, helper: Symbol, cells: &[Value], result: Option<Ty>) -> Option<Pair> {
        let is_wide = result == Some(Ty::I64);
        let cell = if is_wide { Some(Ty::F64) } else { result };
        let &value = self.ir.call(Callee::Helper(helper), cells, cell.as_slice()).first()?;
        Some(if is_wide { self.halves(value) } else { [value; 2] })
    }

    fn terminator(&mut self, mut terminator: Terminator) -> Terminator {
        match terminator {
            Terminator::Branch { cond, left, right, then, otherwise } if self.is_wide(left) => {
                let (cond, left, right) = self.comparison(cond, self.pair(left), self.pair(right));
                Terminator::Branch { cond, left, right, then, otherwise }
            }
            Terminator::Return(values) => {
                let types = self.result_types(&self.ir.function.signature.results);
                let parts = self.flatten(&values).into_iter().zip(types);
                Terminator::Return(parts.map(|(part, ty)| self.reinterpret(part, ty)).collect())
            }
            Terminator::TailCall(call, site) => {
                Terminator::TailCall(Box::new(self.managed_call(&call)), site)
            }
            _ => {
                terminator.visit_values_mut(|operand| *operand = self.single(*operand));
                terminator
            }
        }
    }
}
