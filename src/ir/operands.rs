//! The operands of each operation and the successors of each terminator, listed once for every pass.

use super::{Address, AtomicOp, Base, BlockId, Call, Callee, Failure, Op, Terminator, Value};

/// Defines the visitors twice, for shared and for mutable access.
macro_rules! visitors {
    ($values:ident, $successors:ident, $($mutable:tt)?) => {
        impl Address {
            #[inline]
            pub fn $values(&$($mutable)? self, visit: &mut impl FnMut(&$($mutable)? Value)) {
                if let Base::Value(base) = &$($mutable)? self.base {
                    visit(base);
                }
                if let Some((index, _)) = &$($mutable)? self.index {
                    visit(index);
                }
            }
        }

        impl Call {
            #[inline]
            pub fn $values(&$($mutable)? self, visit: &mut impl FnMut(&$($mutable)? Value)) {
                if let Callee::Entry(target) | Callee::Code(target) | Callee::C(target) = &$($mutable)? self.callee {
                    visit(target);
                }
                for arg in &$($mutable)? self.args {
                    visit(arg);
                }
            }
        }

        impl Op {
            /// Visits each operand.
            #[inline]
            pub fn $values(&$($mutable)? self, mut visit: impl FnMut(&$($mutable)? Value)) {
                match self {
                    Op::Const(_) | Op::Symbol(_) => {}
                    Op::Param(_) | Op::Hidden | Op::Thread | Op::Fence | Op::Poll => {}
                    Op::Phi(inputs) => {
                        for (_, input) in inputs {
                            visit(input);
                        }
                    }
                    Op::Unary(_, a)
                    | Op::Convert(_, a)
                    | Op::StackAlloc(a)
                    | Op::Result(a, _)
                    | Op::InitClass(a)
                    | Op::KeepAlive(a)
                    | Op::Count(a)
                    | Op::New { vtable: a, .. } => visit(a),
                    Op::Binary(_, a, b)
                    | Op::Checked(_, a, b)
                    | Op::Compare(_, a, b)
                    | Op::Check(_, a, b, Failure::Trap(_))
                    | Op::NewArray { vtable: a, length: b, .. }
                    | Op::Dispatch { vtable: a, selector: b } => {
                        visit(a);
                        visit(b);
                    }
                    Op::Check(_, a, b, Failure::Cast { class, target }) => {
                        visit(a);
                        visit(b);
                        visit(class);
                        visit(target);
                    }
                    Op::Select(_, a, b, [then, otherwise]) => {
                        visit(a);
                        visit(b);
                        visit(then);
                        visit(otherwise);
                    }
                    Op::Vector(_, _, operands) => {
                        for operand in operands {
                            visit(operand);
                        }
                    }
                    Op::Load(_, address, _) | Op::AddressOf(address) | Op::Zero { to: address, .. } => {
                        address.$values(&mut visit)
                    }
                    Op::Store(_, address, value, _) => {
                        address.$values(&mut visit);
                        visit(value);
                    }
                    Op::Copy { to, from, .. } => {
                        to.$values(&mut visit);
                        from.$values(&mut visit);
                    }
                    Op::Atomic { op, pointer, operand, .. } => {
                        visit(pointer);
                        visit(operand);
                        if let AtomicOp::CompareExchange { expected } = op {
                            visit(expected);
                        }
                    }
                    Op::Call(call) => call.$values(&mut visit),
                    Op::Pair(_, operands) => {
                        for operand in operands {
                            visit(operand);
                        }
                    }
                    Op::Lookup(lookup) => visit(&$($mutable)? lookup.context),
                    Op::IsSubtype { vtable, target, offset } => {
                        visit(vtable);
                        visit(target);
                        visit(offset);
                    }
                }
            }
        }

        impl Terminator {
            /// Visits each operand.
            #[inline]
            pub fn $values(&$($mutable)? self, mut visit: impl FnMut(&$($mutable)? Value)) {
                match self {
                    Terminator::Unreachable | Terminator::Jump(_) => {}
                    Terminator::Branch { left, right, .. } => {
                        visit(left);
                        visit(right);
                    }
                    Terminator::Switch { index: value, .. } | Terminator::EndFilter(value) => visit(value),
                    Terminator::Return(values) => {
                        for value in values {
                            visit(value);
                        }
                    }
                    Terminator::TailCall(call, _) => call.$values(&mut visit),
                }
            }

            /// Visits the target of each edge.
            #[inline]
            pub fn $successors(&$($mutable)? self, mut visit: impl FnMut(&$($mutable)? BlockId)) {
                match self {
                    Terminator::Jump(target) => visit(target),
                    Terminator::Branch { then, otherwise, .. } => {
                        visit(then);
                        visit(otherwise);
                    }
                    Terminator::Switch { targets, default, .. } => {
                        for target in targets {
                            visit(target);
                        }
                        visit(default);
                    }
                    Terminator::Unreachable
                    | Terminator::Return(_)
                    | Terminator::TailCall(..)
                    | Terminator::EndFilter(_) => {}
                }
            }
        }
    };
}

visitors!(visit_values, visit_successors,);
visitors!(visit_values_mut, visit_successors_mut, mut);
