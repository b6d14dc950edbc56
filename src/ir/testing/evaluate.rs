//! Runs a function, and panics where machine code would fault or read garbage.
//!
//! Each slot and object is a segment of its own, so a stray access is caught. A trap at site `n` goes to
//! handler `n - 1`, or leaves the function if `n` is zero. A filter that accepts hands over to the next
//! handler.
//!
//! The runtime is a model. A class is a number; its static constructor logs it, changes a static field, and
//! fails if the number is a multiple of seven. An impure lookup runs the constructor of its key.

use super::arithmetic::{binary, checked, convert, holds, signed, unary, widen, wrap};
use super::helpers::{OBSERVE, TOUCH, scrambled};
use super::input::STATICS;
use super::{Behaviour, Input};
use crate::abi::{Trap, object};
use crate::ir::{
    Address, AtomicOp, Base, BlockId, Call, Callee, Cond, Function, Mem, Op, Purity, Site, Symbol,
    Terminator, Ty, Value,
};

const SEGMENT: u64 = 1 << 12;
/// The address of the input. The slots follow it.
const INPUT: u64 = SEGMENT;
const MAX_BLOCKS: usize = 1_000_000;

/// Calls a function with the address of the input's memory and then its numbers.
pub fn evaluate(function: &Function, input: &Input) -> Behaviour {
    let mut segments = vec![Vec::new(), input.memory.clone()];
    segments.extend(function.slots.iter().map(|slot| vec![0xcd; slot.size as usize]));
    let values = vec![None; function.insts.len()];
    let mut machine = Machine { function, input, segments, values, log: Vec::new(), initialized: Vec::new() };
    let outcome = machine.run();
    Behaviour::new(outcome, machine.segments.swap_remove(1), machine.log)
}

struct Machine<'a> {
    function: &'a Function,
    input: &'a Input,
    segments: Vec<Vec<u8>>,
    values: Vec<Option<u64>>,
    log: Vec<u64>,
    initialized: Vec<u64>,
}

impl Machine<'_> {
    fn run(&mut self) -> Result<Vec<u64>, Trap> {
        let function = self.function;
        let (mut from, mut block) = (BlockId::ENTRY, BlockId::ENTRY);
        let mut thrown = None;
        for _ in 0..MAX_BLOCKS {
            if let Err((trap, site)) = self.block(from, block) {
                let handler = site.index().checked_sub(1).ok_or(trap)?;
                (thrown, block) = (Some((trap, handler)), function.handlers[handler].block);
                self.values.fill(None);
                continue;
            }
            from = block;
            block = match function[block].terminator {
                Terminator::Unreachable => panic!("{block:?} is reached"),
                Terminator::Jump(target) => target,
                Terminator::Branch { cond, left, right, then, .. } if self.holds(cond, left, right) => then,
                Terminator::Branch { otherwise, .. } => otherwise,
                Terminator::Switch { index, ref targets, default } => {
                    *targets.get(self.get(index) as usize).unwrap_or(&default)
                }
                Terminator::Return(ref values) => return Ok(values.iter().map(|&v| self.get(v)).collect()),
                Terminator::TailCall(ref call, _) => return Ok(vec![self.call(call)]),
                Terminator::EndFilter(verdict) => match (thrown.expect("an exception"), self.get(verdict)) {
                    ((trap, _), 0) => return Err(trap),
                    ((_, filter), _) => function.handlers[filter + 1].block,
                },
            };
        }
        panic!("the function does not end");
    }

    fn block(&mut self, from: BlockId, block: BlockId) -> Result<(), (Trap, Site)> {
        let function = self.function;
        let input = |&phi| (phi, self.get(function.phi_input(phi, from).expect("an input for the edge")));
        let phis: Vec<_> = function.phis(block).iter().map(input).collect();
        for &(phi, bits) in &phis {
            self.values[phi.index()] = Some(bits);
        }
        for &value in &function[block].insts[phis.len()..] {
            let inst = &function[value];
            let bits = match inst.ty {
                Some(ty) => self.value(&inst.op, ty).map(|bits| wrap(bits.into(), ty)),
                None => self.effect(&inst.op),
            };
            self.values[value.index()] = Some(bits.map_err(|trap| (trap, inst.site))?);
        }
        Ok(())
    }

    fn value(&mut self, op: &Op, ty: Ty) -> Result<u64, Trap> {
        Ok(match *op {
            Op::Const(bits) => bits as u64,
            Op::Symbol(symbol) => symbol.bits() as u64,
            Op::Param(0) => INPUT,
            Op::Param(index) => self.input.numbers[index as usize - 1],
            Op::Hidden | Op::Thread => 1,
            Op::Unary(op, a) => unary(op, self.get(a), ty),
            Op::Binary(op, a, b) => binary(op, self.get(a), self.get(b), ty),
            Op::Checked(op, a, b) => checked(op, self.get(a), self.get(b), ty).ok_or(Trap::Overflow)?,
            Op::Convert(conversion, a) => convert(conversion, self.get(a), self.ty(a), ty),
            Op::Compare(cond, a, b) => self.holds(cond, a, b).into(),
            Op::Select(cond, a, b, choices) => self.get(choices[usize::from(!self.holds(cond, a, b))]),
            Op::Load(mem, address, _) => self.load(mem, self.address(address)),
            Op::AddressOf(address) => self.address(address),
            Op::Atomic { op, mem, pointer, operand } => self.atomic(op, mem, self.get(pointer), operand),
            Op::StackAlloc(size) => self.allocate(self.get(size)),
            Op::Result(call, _) => self.get(call),
            Op::Lookup(lookup) => {
                if lookup.purity == Purity::Impure {
                    self.initialize(lookup.key.0.into())?;
                }
                (self.get(lookup.context) + u64::from(lookup.key.0)) << 1 | 1
            }
            Op::New { vtable, size } => self.new_object(vtable, size.into()),
            Op::NewArray { vtable, length, base_size, element_size } => {
                let length = self.get(length);
                let array = self.new_object(vtable, base_size as u64 + length * u64::from(element_size));
                self.store(Mem::I32, array + object::LENGTH as u64, length);
                array
            }
            Op::IsSubtype { vtable, target, .. } => (self.get(vtable) >= self.get(target)).into(),
            Op::Dispatch { vtable, selector } => match self.get(vtable) ^ self.get(selector) {
                0 => return Err(Trap::InvalidCast),
                entry => entry,
            },
            _ => panic!("`{op}` has no result"),
        })
    }

    /// Gives the result of a call, or zero.
    fn effect(&mut self, op: &Op) -> Result<u64, Trap> {
        match *op {
            Op::Check(cond, a, b, failure) if self.holds(cond, a, b) => return Err(failure.trap()),
            Op::Check(..) | Op::Fence | Op::Poll | Op::KeepAlive(_) | Op::Count(_) => {}
            Op::Store(mem, address, value, _) => self.store(mem, self.address(address), self.get(value)),
            Op::Copy { to, from, size } => {
                let (to, from) = (self.address(to), self.address(from));
                assert!(to == from || to.abs_diff(from) >= size.into(), "a copy overlaps itself");
                let bytes = self.bytes(from, size).to_vec();
                self.bytes(to, size).copy_from_slice(&bytes);
            }
            Op::Zero { to, size } => self.bytes(self.address(to), size).fill(0),
            Op::Call(ref call) => return Ok(self.call(call)),
            Op::InitClass(vtable) => self.initialize(self.get(vtable))?,
            _ => panic!("`{op}` has a result"),
        }
        Ok(0)
    }

    fn call(&mut self, call: &Call) -> u64 {
        let argument = self.get(call.args[0]);
        if call.callee == Callee::Helper(Symbol::helper(TOUCH)) {
            self.touch(argument);
            return 0;
        }
        assert_eq!(call.callee, Callee::Helper(Symbol::helper(OBSERVE)));
        self.log.push(argument);
        scrambled(argument)
    }

    fn touch(&mut self, address: u64) {
        let number = self.load(Mem::I32, address);
        self.log.push(number);
        self.store(Mem::I32, address, scrambled(number));
    }

    fn initialize(&mut self, class: u64) -> Result<(), Trap> {
        if !self.initialized.contains(&class) {
            self.initialized.push(class);
            self.log.push(class);
            self.touch(INPUT + STATICS as u64);
        }
        if class.is_multiple_of(7) { Err(Trap::Arithmetic) } else { Ok(()) }
    }

    fn atomic(&mut self, op: AtomicOp, mem: Mem, address: u64, operand: Value) -> u64 {
        let old = self.load(mem, address);
        let new = match op {
            AtomicOp::Add => old.wrapping_add(self.get(operand)),
            AtomicOp::CompareExchange { expected } if self.get(expected) != old => old,
            AtomicOp::Exchange | AtomicOp::CompareExchange { .. } => self.get(operand),
        };
        self.store(mem, address, new);
        old
    }

    fn get(&self, value: Value) -> u64 {
        self.values[value.index()].unwrap_or_else(|| panic!("{value:?} is undefined"))
    }

    fn ty(&self, value: Value) -> Ty {
        self.function[value].ty.expect("an operand has a type")
    }

    fn holds(&self, cond: Cond, a: Value, b: Value) -> bool {
        holds(cond, self.get(a), self.get(b), self.ty(a))
    }

    fn address(&self, address: Address) -> u64 {
        let base = match address.base {
            Base::Value(base) => self.get(base),
            Base::Slot(slot) => INPUT + SEGMENT * (1 + u64::from(slot.0)),
        };
        let scaled = |(index, scale): (Value, u8)| signed(self.get(index), Ty::WORD) * i128::from(scale);
        wrap(i128::from(base) + address.index.map_or(0, scaled) + i128::from(address.offset), Ty::WORD)
    }

    fn allocate(&mut self, size: u64) -> u64 {
        assert!(size < SEGMENT, "an allocation is too large");
        self.segments.push(vec![0; size as usize]);
        (self.segments.len() as u64 - 1) * SEGMENT
    }

    fn new_object(&mut self, vtable: Value, size: u64) -> u64 {
        let object = self.allocate(size);
        self.store(Mem::WORD, object, self.get(vtable));
        object
    }

    fn bytes(&mut self, address: u64, size: u32) -> &mut [u8] {
        let start = (address % SEGMENT) as usize;
        let segment = self.segments.get_mut((address / SEGMENT) as usize);
        let bytes = segment.and_then(|segment| segment.get_mut(start..start + size as usize));
        bytes.unwrap_or_else(|| panic!("an access at {address:#x} faults"))
    }

    fn load(&mut self, mem: Mem, address: u64) -> u64 {
        let bytes = self.bytes(address, mem.size());
        widen(bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)), mem)
    }

    fn store(&mut self, mem: Mem, address: u64, bits: u64) {
        self.bytes(address, mem.size()).copy_from_slice(&bits.to_le_bytes()[..mem.size() as usize]);
    }
}
