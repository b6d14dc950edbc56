//! Checks the rules that every pass may rely on, in the reachable blocks:
//!
//! - Everything that is named exists, and no instruction is listed twice.
//! - No edge leads to the entry or to a handler.
//! - A definition dominates its uses, so nothing is live into a handler.
//! - Phis come first, with one input for each predecessor. Arguments come first in the entry.
//! - A call's results follow it at once.
//! - Operands and results have the types that their operation takes.

use super::{
    Address, AtomicOp, Base, BinaryOp, BlockId, Call, Callee, Cfg, Conversion, Dominators, Function, Mem, Op,
    Signature, SymbolKind, Terminator, Ty, UnaryOp, Value,
};

/// A broken rule, and where.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{block:?}, at `{text}`: {rule}")]
pub struct VerifyError {
    pub block: BlockId,
    /// The instruction or terminator.
    pub text: String,
    pub rule: &'static str,
}

type Checked = Result<(), &'static str>;

fn require(holds: bool, rule: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(rule) }
}

/// Finds the first broken rule.
pub fn verify(function: &Function) -> Result<(), VerifyError> {
    let at_end = |block: BlockId| {
        move |rule| VerifyError { block, text: function[block].terminator.to_string(), rule }
    };
    let at = |block, value: Value| {
        move |rule| VerifyError { block, text: format!("{value:?} = {}", function[value]), rule }
    };
    if let Some(block) = function.roots().find(|root| root.index() >= function.blocks.len()) {
        return Err(VerifyError { block, text: String::new(), rule: "a root does not exist" });
    }
    for (index, block) in function.blocks.iter().enumerate() {
        let mut exist = block.insts.iter().all(|value| value.index() < function.insts.len());
        block.terminator.visit_successors(|target| exist &= target.index() < function.blocks.len());
        require(exist, "an instruction or a successor does not exist")
            .map_err(at_end(BlockId::new(index)))?;
    }
    let cfg = Cfg::new(function);
    for root in function.roots() {
        require(cfg.predecessors(root).is_empty(), "an edge leads to a root").map_err(at_end(root))?;
    }
    let mut places = vec![None; function.insts.len()];
    for &block in cfg.order() {
        for (index, &value) in function[block].insts.iter().enumerate() {
            let earlier = places[value.index()].replace((block, index));
            require(earlier.is_none(), "it is listed twice").map_err(at(block, value))?;
        }
    }
    let verifier = Verifier { function, dominators: Dominators::new(&cfg), cfg, places };
    for &block in verifier.cfg.order() {
        for (index, &value) in function[block].insts.iter().enumerate() {
            verifier.inst(block, index, value).map_err(at(block, value))?;
        }
        verifier.terminator(block).map_err(at_end(block))?;
    }
    Ok(())
}

struct Verifier<'a> {
    function: &'a Function,
    cfg: Cfg,
    dominators: Dominators,
    /// Each value's block, and its index there.
    places: Vec<Option<(BlockId, usize)>>,
}

const UNDOMINATED: &str = "an operand does not dominate its use";
const MISTYPED: &str = "the types do not fit the operation";

impl Verifier<'_> {
    fn is_available(&self, value: Value, block: BlockId, index: usize) -> bool {
        self.places.get(value.index()).copied().flatten().is_some_and(|(home, position)| {
            if home == block { position < index } else { self.dominators.dominates(home, block) }
        })
    }

    fn inst(&self, block: BlockId, index: usize, value: Value) -> Checked {
        let inst = &self.function[value];
        let before = index.checked_sub(1).map(|index| self.function[block].insts[index]);
        let follows =
            |test: &dyn Fn(&Op) -> bool| before.is_none_or(|before| test(&self.function[before].op));
        let mut available = true;
        match inst.op {
            Op::Phi(ref inputs) => {
                require(follows(&|op| matches!(op, Op::Phi(_))), "a phi is not first in its block")?;
                let mut sources: Vec<_> = inputs.iter().map(|input| input.0).collect();
                let mut expected = self.cfg.predecessors(block).to_vec();
                sources.sort_unstable();
                expected.sort_unstable();
                require(sources == expected && !sources.is_empty(), "a phi does not match the predecessors")?;
                available = inputs.iter().all(|&(from, input)| self.is_available(input, from, usize::MAX));
            }
            Op::Param(_) | Op::Hidden => require(
                block == BlockId::ENTRY && follows(&|op| matches!(op, Op::Param(_) | Op::Hidden)),
                "an argument is not first in the entry",
            )?,
            Op::Result(call, _) => require(
                self.is_available(call, block, index)
                    && before.is_some()
                    && (before == Some(call)
                        || follows(&|op| matches!(*op, Op::Result(of, _) if of == call))),
                "a result does not follow its call",
            )?,
            ref op => op.visit_values(|&operand| available &= self.is_available(operand, block, index)),
        }
        require(available, UNDOMINATED)?;
        require(
            inst.op.addresses().into_iter().flatten().all(|a| self.is_address(a)),
            "an address is malformed",
        )?;
        require(inst.ty.map_or_else(|| self.is_effect(&inst.op), |ty| self.gives(&inst.op, ty)), MISTYPED)
    }

    fn terminator(&self, block: BlockId) -> Checked {
        let terminator = &self.function[block].terminator;
        let mut available = true;
        terminator.visit_values(|&operand| available &= self.is_available(operand, block, usize::MAX));
        require(available, UNDOMINATED)?;
        let results = &self.function.signature.results;
        let typed = match terminator {
            Terminator::Unreachable | Terminator::Jump(_) => true,
            Terminator::Branch { left, right, .. } => self.are_alike(*left, *right),
            Terminator::Switch { index: value, .. } | Terminator::EndFilter(value) => {
                self.is(*value, Ty::I32)
            }
            Terminator::Return(values) => {
                values.iter().map(|&value| self.function[value].ty).eq(results.iter().copied().map(Some))
            }
            Terminator::TailCall(call, _) => self.is_call(call) && call.results == *results,
        };
        require(typed, MISTYPED)
    }

    fn is(&self, value: Value, ty: Ty) -> bool {
        self.function[value].ty == Some(ty)
    }

    fn are_words(&self, values: &[Value]) -> bool {
        values.iter().all(|&value| self.is(value, Ty::WORD))
    }

    fn are_alike(&self, a: Value, b: Value) -> bool {
        self.function[a].ty.is_some_and(|ty| self.is(b, ty))
    }

    fn is_address(&self, address: &Address) -> bool {
        let base = match address.base {
            Base::Value(base) => self.is(base, Ty::WORD),
            Base::Slot(slot) => slot.index() < self.function.slots.len(),
        };
        base && address
            .index
            .is_none_or(|(index, scale)| self.is(index, Ty::WORD) && matches!(scale, 1 | 2 | 4 | 8))
    }

    fn is_call(&self, call: &Call) -> bool {
        let callee = match call.callee {
            Callee::Entry(target) | Callee::Code(target) => {
                self.is(target, Ty::WORD) && call.results.len() <= Signature::MAX_RESULTS
            }
            Callee::Fixed(code) => {
                code.kind == SymbolKind::Code && call.results.len() <= Signature::MAX_RESULTS
            }
            Callee::C(function) => self.is(function, Ty::WORD) && call.results.len() <= 1,
            Callee::Itself => call.results.len() <= Signature::MAX_RESULTS,
            Callee::Helper(helper) => helper.kind == SymbolKind::Helper && call.results.len() <= 1,
        };
        callee && call.args.iter().all(|&arg| self.function[arg].ty.is_some())
    }

    /// Whether this is a well-typed operation that has no result.
    fn is_effect(&self, op: &Op) -> bool {
        match *op {
            Op::Check(_, a, b, _) => self.are_alike(a, b),
            Op::Store(mem, _, value, _) => self.is(value, mem.ty()),
            Op::Call(ref call) => self.is_call(call),
            Op::InitClass(value) | Op::KeepAlive(value) | Op::Count(value) => self.is(value, Ty::WORD),
            Op::Copy { .. } | Op::Zero { .. } | Op::Fence | Op::Poll => true,
            _ => false,
        }
    }

    /// Whether this is a well-typed operation whose result has type `ty`.
    fn gives(&self, op: &Op, ty: Ty) -> bool {
        let (float, word) = (ty.is_float(), ty == Ty::WORD);
        match *op {
            Op::Const(bits) => ty != Ty::I32 || i32::try_from(bits).is_ok(),
            Op::Symbol(symbol) => word && symbol.start != 0,
            Op::Param(index) => self.function.signature.params.get(index as usize) == Some(&ty),
            Op::Hidden | Op::Thread | Op::AddressOf(_) => word,
            Op::Phi(ref inputs) => inputs.iter().all(|&(_, input)| self.is(input, ty)),
            Op::Unary(op, a) => {
                let is_for_floats = matches!(op, UnaryOp::Abs | UnaryOp::Sqrt | UnaryOp::Round(_));
                self.is(a, ty) && (op == UnaryOp::Neg || float == is_for_floats)
            }
            Op::Select(_, a, b, choices) => {
                let is_word = |value: Value| self.is(value, Ty::I32) || self.is(value, Ty::WORD);
                self.are_alike(a, b) && is_word(a) && choices.iter().all(|&it| self.is(it, ty) && is_word(it))
            }
            Op::Vector(op, lane, ref operands) => {
                let (result, first, second) = op.types(lane);
                let types = operands.iter().map(|&operand| self.function[operand].ty);
                op.exists(lane)
                    && ty == result
                    && types.eq([Some(first), second].into_iter().flatten().map(Some))
            }
            Op::Binary(op, a, b) => {
                let exists =
                    !float || matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div);
                exists && self.is(a, ty) && self.is(b, if op.is_shift() { Ty::I32 } else { ty })
            }
            Op::Checked(_, a, b) => !float && self.is(a, ty) && self.is(b, ty),
            Op::Convert(conversion, a) => {
                self.function[a].ty.is_some_and(|from| converts(conversion, from, ty))
            }
            Op::Compare(_, a, b) => ty == Ty::I32 && self.are_alike(a, b),
            Op::Load(mem, ..) => ty == mem.ty(),
            Op::Atomic { op, mem, pointer, operand } => {
                let expected =
                    if let AtomicOp::CompareExchange { expected } = op { expected } else { operand };
                let operands = self.is(pointer, Ty::WORD) && self.is(operand, ty) && self.is(expected, ty);
                operands && ty == mem.ty() && matches!(mem, Mem::I32 | Mem::I64 | Mem::Ref)
            }
            Op::Result(call, index) => {
                matches!(&self.function[call].op, Op::Call(call) if call.results.get(index as usize) == Some(&ty))
            }
            Op::StackAlloc(a) | Op::New { vtable: a, .. } => word && self.is(a, Ty::WORD),
            Op::Lookup(lookup) => word && self.is(lookup.context, Ty::WORD),
            Op::NewArray { vtable, length, .. } => {
                word && self.is(vtable, Ty::WORD) && self.is(length, Ty::I32)
            }
            Op::IsSubtype { vtable, target, offset } => {
                ty == Ty::I32 && self.are_words(&[vtable, target, offset])
            }
            Op::Dispatch { vtable, selector } => word && self.are_words(&[vtable, selector]),
            _ => false,
        }
    }
}

fn converts(conversion: Conversion, from: Ty, to: Ty) -> bool {
    match conversion {
        Conversion::Narrow(mem) => (from, to) == (Ty::I32, Ty::I32) && mem.size() < 4,
        Conversion::SignExtend | Conversion::ZeroExtend => (from, to) == (Ty::I32, Ty::I64),
        Conversion::Truncate => (from, to) == (Ty::I64, Ty::I32),
        Conversion::IntToFloat => !from.is_float() && to.is_float(),
        Conversion::FloatToInt => from.is_float() && !to.is_float(),
        Conversion::FloatResize => from.is_float() && to.is_float() && from != to,
        Conversion::Bitcast => from.is_float() != to.is_float() && from.size() == to.size(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::testing::Source;
    use crate::ir::{Cond, HandlerKind};

    #[test]
    fn each_broken_rule_is_named() {
        type Mistake = fn(&mut Source, Value);
        let cases: [(Mistake, &str); 7] = [
            (
                |s, _| {
                    s.jump(BlockId::ENTRY);
                    s.block = s.new_block();
                },
                "an edge leads to a root",
            ),
            (|s, x| s.function.blocks[1].insts.push(x), "it is listed twice"),
            (|s, _| _ = s.value(Op::Param(0), Ty::I32), "an argument is not first in the entry"),
            (|s, x| _ = s.value(Op::Unary(UnaryOp::Sqrt, x), Ty::I32), MISTYPED),
            (
                |s, x| _ = s.value(Op::Phi([(BlockId(1), x)][..].into()), Ty::I32),
                "a phi does not match the predecessors",
            ),
            (
                |s, x| {
                    let mut inner = x;
                    let zero = s.i32(0);
                    s.choose((Cond::Eq, x, zero), |s| inner = s.observe(x), |_| {});
                    s.observe(inner);
                },
                UNDOMINATED,
            ),
            (
                |s, x| {
                    s.block = s.handler(HandlerKind::Landing).0;
                    s.observe(x);
                },
                UNDOMINATED,
            ),
        ];
        for (mistake, rule) in cases {
            let mut source = Source::new(&[Ty::I32]);
            let param = source.param(0);
            mistake(&mut source, param);
            assert_eq!(verify(&source.finish(&[])).map_err(|error| error.rule), Err(rule));
        }
    }
}
