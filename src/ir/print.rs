//! The text form of a function, for people and for tests. Only reachable blocks are shown.

use std::fmt::{Display, Formatter, Result};

use super::{
    Address, AtomicOp, Base, Call, Callee, Cfg, Function, Inst, Op, Purity, Site, Symbol, Terminator, Ty,
};

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        writeln!(f, "function {:?} -> {:?}", self.signature.params, self.signature.results)?;
        for &id in Cfg::new(self).order() {
            write!(f, "{id:?}:")?;
            for handler in self.handlers.iter().filter(|handler| handler.block == id) {
                write!(f, " {:?}", handler.kind)?;
            }
            writeln!(
                f,
                "{}",
                if self[id].cold {
                    " cold"
                } else if self[id].unlikely {
                    " unlikely"
                } else {
                    ""
                }
            )?;
            for &value in &self[id].insts {
                match &self[value] {
                    inst @ Inst { ty: Some(ty), .. } => writeln!(f, "    {value:?}: {ty:?} = {inst}")?,
                    inst @ Inst { op: Op::Call(_), .. } => writeln!(f, "    {value:?} = {inst}")?,
                    inst => writeln!(f, "    {inst}")?,
                }
            }
            writeln!(f, "    {}", self[id].terminator)?;
        }
        Ok(())
    }
}

impl Display for Inst {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match (&self.op, self.ty) {
            (Op::Const(bits), Some(Ty::F32)) => write!(f, "const {:?}", f32::from_bits(*bits as u32)),
            (Op::Const(bits), Some(Ty::F64)) => write!(f, "const {:?}", f64::from_bits(*bits as u64)),
            (op, _) if op.can_throw() && self.site != Site::PROLOGUE => write!(f, "{op} @{:?}", self.site),
            (op, _) => op.fmt(f),
        }
    }
}

impl Display for Op {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Op::Const(bits @ -0xffff..=0xffff) => write!(f, "const {bits}"),
            Op::Const(bits) => write!(f, "const {bits:#x}"),
            Op::Symbol(symbol) => write!(f, "symbol {:?} {symbol}", symbol.kind),
            Op::Param(index) => write!(f, "param {index}"),
            Op::Hidden => f.write_str("hidden"),
            Op::Thread => f.write_str("thread"),
            Op::Phi(inputs) => write!(f, "phi {inputs:?}"),
            Op::Unary(op, a) => write!(f, "{op:?} {a:?}"),
            Op::Binary(op, a, b) => write!(f, "{op:?} {a:?}, {b:?}"),
            Op::Checked(op, a, b) => write!(f, "checked {op:?} {a:?}, {b:?}"),
            Op::Convert(conversion, a) => write!(f, "{conversion:?} {a:?}"),
            Op::Compare(cond, a, b) => write!(f, "compare {a:?} {cond:?} {b:?}"),
            Op::Select(cond, a, b, choices) => write!(f, "select {choices:?} by {a:?} {cond:?} {b:?}"),
            Op::Vector(op, lane, operands) => write!(f, "vector {op:?} {lane:?} {operands:?}"),
            Op::Check(cond, a, b, failure) => write!(f, "trap {:?} if {a:?} {cond:?} {b:?}", failure.trap()),
            Op::Load(mem, address, alias) => write!(f, "load {mem:?} {address} {alias:?}"),
            Op::Store(mem, address, value, alias) => {
                write!(f, "store {mem:?} {address} {alias:?}, {value:?}")
            }
            Op::AddressOf(address) => write!(f, "address {address}"),
            Op::Copy { to, from, size } => write!(f, "copy {to}, {from}, {size}"),
            Op::Zero { to, size } => write!(f, "zero {to}, {size}"),
            Op::Atomic { op: AtomicOp::CompareExchange { expected }, mem, pointer, operand } => {
                write!(f, "atomic CompareExchange {mem:?} [{pointer:?}], {operand:?} if {expected:?}")
            }
            Op::Atomic { op, mem, pointer, operand } => {
                write!(f, "atomic {op:?} {mem:?} [{pointer:?}], {operand:?}")
            }
            Op::Fence => f.write_str("fence"),
            Op::StackAlloc(size) => write!(f, "stack_alloc {size:?}"),
            Op::Call(call) => write!(f, "call {call}"),
            Op::Result(call, index) => write!(f, "result {index} of {call:?}"),
            Op::Pair(op, operands) => write!(f, "pair {op:?} {operands:?}"),
            Op::Lookup(lookup) => {
                let purity = match lookup.purity {
                    Purity::Pure => "",
                    Purity::Fallible => " fallible",
                    Purity::Impure => " impure",
                };
                write!(f, "lookup {:?}, {:?}{purity}", lookup.context, lookup.key)
            }
            Op::InitClass(vtable) => write!(f, "init_class {vtable:?}"),
            Op::New { vtable, size } => write!(f, "new {vtable:?}, {size}"),
            Op::NewArray { vtable, length, element_size, .. } => {
                write!(f, "new_array {vtable:?}, {length:?} * {element_size}")
            }
            Op::IsSubtype { vtable, target, offset } => {
                write!(f, "is_subtype {vtable:?}, {target:?}, {offset:?}")
            }
            Op::Dispatch { vtable, selector } => write!(f, "dispatch {vtable:?}, {selector:?}"),
            Op::Poll => f.write_str("poll"),
            Op::Count(counter) => write!(f, "count {counter:?}"),
            Op::KeepAlive(value) => write!(f, "keep_alive {value:?}"),
        }
    }
}

impl Display for Terminator {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Terminator::Unreachable => f.write_str("unreachable"),
            Terminator::Jump(target) => write!(f, "jump {target:?}"),
            Terminator::Branch { cond, left, right, then, otherwise } => {
                write!(f, "if {left:?} {cond:?} {right:?} then {then:?} else {otherwise:?}")
            }
            Terminator::Switch { index, targets, default } => {
                write!(f, "switch {index:?} {targets:?} else {default:?}")
            }
            Terminator::Return(values) => write!(f, "return {values:?}"),
            Terminator::TailCall(call, site) => write!(f, "tail_call {call} @{site:?}"),
            Terminator::EndFilter(verdict) => write!(f, "end_filter {verdict:?}"),
        }
    }
}

impl Display for Call {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self.callee {
            Callee::Entry(entry) => write!(f, "entry {entry:?} {:?}", self.args),
            Callee::Code(code) => write!(f, "code {code:?} {:?}", self.args),
            Callee::Fixed(code) => write!(f, "fixed {code} {:?}", self.args),
            Callee::Itself => write!(f, "itself {:?}", self.args),
            Callee::C(function) => write!(f, "C {function:?} {:?}", self.args),
            Callee::Helper(helper) => write!(f, "helper {helper} {:?}", self.args),
        }
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self.base {
            Base::Value(base) => write!(f, "[{base:?}")?,
            Base::Slot(slot) => write!(f, "[{slot:?}")?,
        }
        if let Some((index, scale)) = self.index {
            write!(f, "+{index:?}*{scale}")?;
        }
        if self.offset != 0 {
            write!(f, "{:+}", self.offset)?;
        }
        f.write_str("]")
    }
}

impl Display for Symbol {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{:#x}", self.start)?;
        if self.offset != 0 {
            write!(f, "{:+}", self.offset)?;
        }
        Ok(())
    }
}
