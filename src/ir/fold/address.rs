//! Moves pointer arithmetic into addresses, and reads the header of an object that was just made.

use crate::abi::object;
use crate::ir::{Address, Alias, Base, BinaryOp, Builder, Mem, Op, Ty, Value};

/// How many instructions one address may absorb.
const MAX_STEPS: usize = 6;

fn displaced(address: Address, bytes: i64) -> Option<Address> {
    Some(Address { offset: address.offset.checked_add(bytes.try_into().ok()?)?, ..address })
}

impl Builder {
    /// A field keeps its base, because its offset says what it may overlap.
    pub(super) fn fold_address(&self, address: &mut Address, alias: Alias) {
        if alias == Alias::Field {
            return;
        }
        for _ in 0..MAX_STEPS {
            let Some(simpler) = self.absorb_index(*address).or_else(|| self.absorb_base(*address)) else {
                return;
            };
            *address = simpler;
        }
    }

    fn absorb_index(&self, address: Address) -> Option<Address> {
        let (index, scale) = address.index?;
        if let Some(constant) = self.as_const(index) {
            return displaced(Address { index: None, ..address }, constant.checked_mul(scale.into())?);
        }
        let (index, count @ 1..=3) = self.function.with_constant(BinaryOp::Shl, index)? else { return None };
        (scale << count <= 8).then_some(Address { index: Some((index, scale << count)), ..address })
    }

    fn absorb_base(&self, address: Address) -> Option<Address> {
        let Base::Value(base) = address.base else { return None };
        match self.function[base].op {
            Op::AddressOf(inner) if inner.index.is_none() || address.index.is_none() => {
                displaced(Address { index: inner.index.or(address.index), ..inner }, address.offset.into())
            }
            // As a base, a symbol may fit in the instruction.
            Op::Binary(BinaryOp::Add, index, base) if matches!(self.function[base].op, Op::Symbol(_)) => {
                let rebased = Address { base: Base::Value(base), index: Some((index, 1)), ..address };
                address.index.is_none().then_some(rebased)
            }
            Op::Binary(BinaryOp::Add, pointer, addend) => {
                let rebased = Address { base: Base::Value(pointer), ..address };
                match self.as_const(addend) {
                    Some(bytes) => displaced(rebased, bytes),
                    None => {
                        address.index.is_none().then_some(Address { index: Some((addend, 1)), ..rebased })
                    }
                }
            }
            _ => None,
        }
    }

    pub(super) fn fold_header_load(&self, mem: Mem, address: Address, alias: Alias) -> Option<Value> {
        let (Address { base: Base::Value(base), index: None, offset }, Alias::Immutable) = (address, alias)
        else {
            return None;
        };
        match (&self.function[base].op, offset) {
            (Op::New { vtable, .. } | Op::NewArray { vtable, .. }, object::VTABLE) => {
                (mem.size() == Ty::WORD.size() && mem.ty() == Ty::WORD).then_some(*vtable)
            }
            (Op::NewArray { length, .. }, object::LENGTH) => (mem == Mem::I32).then_some(*length),
            _ => None,
        }
    }
}
