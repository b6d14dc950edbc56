//! Operands, and their encoding: the REX prefix, the ModRM and SIB bytes, and the displacement.

use dynasmrt::DynasmApi;

use super::forms::{ESCAPE, Form};
use super::{Asm, Label};
use crate::arch::x86::LONG_MODE;
use crate::arch::x86::registers::{AX, FP, SP};
use crate::ir::Ty;
use crate::ir::regalloc::Reg;

/// A memory operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Addr {
    origin: Origin,
    index: Option<(Reg, u8)>,
    offset: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Origin {
    Zero,
    Reg(Reg),
    Label(Label),
}

impl Addr {
    pub const fn at(base: Reg, offset: i32) -> Self {
        Self { origin: Origin::Reg(base), index: None, offset }
    }

    pub fn absolute(offset: i32) -> Self {
        Self { origin: Origin::Zero, index: None, offset }
    }

    /// For long mode only. It takes no index.
    pub fn label(label: Label) -> Self {
        Self { origin: Origin::Label(label), index: None, offset: 0 }
    }

    pub fn indexed(self, index: Reg, scale: u8) -> Self {
        Self { index: Some((index, scale)), ..self }
    }

    pub fn plus(self, offset: i32) -> Self {
        Self { offset: self.offset.wrapping_add(offset), ..self }
    }
}

/// An operand of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arg {
    Reg(Reg),
    Mem(Addr),
    Imm(i32),
}

impl From<Reg> for Arg {
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}

impl From<Addr> for Arg {
    fn from(addr: Addr) -> Self {
        Self::Mem(addr)
    }
}

impl From<i32> for Arg {
    fn from(value: i32) -> Self {
        Self::Imm(value)
    }
}

const REX: u8 = 0x40;
const REX_W: u8 = 0x48;
/// The modes of a ModRM byte.
const OFFSET_0: u8 = 0x00;
const OFFSET_8: u8 = 0x40;
const OFFSET_32: u8 = 0x80;
const DIRECT: u8 = 0xc0;

fn low(reg: Reg) -> u8 {
    reg.number() & 7
}

fn high(reg: Reg) -> u8 {
    reg.number() >> 3
}

fn rex_for(ty: Ty) -> u8 {
    if ty == Ty::I64 { REX_W } else { 0 }
}

impl Asm {
    /// An instruction with a register operand and a register or memory operand. It is wide if `ty` is `I64`.
    pub fn op(&mut self, form: Form, ty: Ty, reg: Reg, other: impl Into<Arg>) {
        self.encode(form, rex_for(ty), reg, other.into(), 0);
    }

    /// As [`op`](Self::op), with an immediate operand too.
    pub fn op_with(&mut self, form: Form, ty: Ty, reg: Reg, other: impl Into<Arg>, immediate: i32) {
        self.encode(form, rex_for(ty), reg, other.into(), immediate);
    }

    /// An instruction with one register or memory operand.
    pub fn unary(&mut self, form: Form, ty: Ty, operand: impl Into<Arg>) {
        self.op(form, ty, AX, operand);
    }

    /// As [`unary`](Self::unary), with an immediate operand too.
    pub fn unary_with(&mut self, form: Form, ty: Ty, operand: impl Into<Arg>, immediate: i32) {
        self.op_with(form, ty, AX, operand, immediate);
    }

    /// An instruction that names the low byte of a register.
    pub fn byte_op(&mut self, form: Form, reg: Reg, other: impl Into<Arg>) {
        let other = other.into();
        let byte = if let Arg::Reg(other) = other { other } else { reg };
        // Without the prefix these numbers stand for AH, CH, DH and BH.
        let rex = if LONG_MODE && byte.number() >= SP.number() { REX } else { 0 };
        self.encode(form, rex, reg, other, 0);
    }

    /// An instruction with its register in the opcode.
    pub(super) fn short_op(&mut self, opcode: u8, ty: Ty, reg: Reg) {
        self.rex(rex_for(ty) | high(reg));
        self.push(opcode | low(reg));
    }

    pub fn swap_bytes(&mut self, ty: Ty, reg: Reg) {
        const BSWAP: u8 = 0xc8;
        self.rex(rex_for(ty) | high(reg));
        self.extend([ESCAPE, BSWAP | low(reg)]);
    }

    fn rex(&mut self, bits: u8) {
        if bits != 0 {
            debug_assert!(const { LONG_MODE } || bits == 0, "an operand that only long mode has");
            self.push(REX | bits);
        }
    }

    fn encode(&mut self, form: Form, rex: u8, reg: Reg, other: Arg, immediate: i32) {
        if form.prefix != 0 {
            self.push(form.prefix);
        }
        let other_bits = match other {
            Arg::Reg(other) => high(other),
            Arg::Mem(Addr { origin, index, .. }) => {
                let base = if let Origin::Reg(base) = origin { high(base) } else { 0 };
                base | index.map_or(0, |(index, _)| high(index) << 1)
            }
            Arg::Imm(_) => unreachable!("selection keeps constants from where only a place will do"),
        };
        self.rex(rex | high(reg) << 2 | other_bits);
        if form.escaped {
            self.push(ESCAPE);
        }
        if form.table != 0 {
            self.push(form.table);
        }
        self.push(form.opcode);
        let reg_bits = form.extension | low(reg) << 3;
        if let Arg::Mem(addr) = other {
            self.address(reg_bits, addr, form.immediate);
        } else if let Arg::Reg(other) = other {
            self.push(DIRECT | reg_bits | low(other));
        }
        self.extend(&immediate.to_le_bytes()[..usize::from(form.immediate)]);
    }

    /// `trailing` is the number of bytes that the instruction has after its address.
    fn address(&mut self, reg_bits: u8, Addr { origin, index, offset }: Addr, trailing: u8) {
        // As a base, SP announces a SIB byte, and FP without an offset means "no base". As an index, SP is none.
        let (mode, base) = match origin {
            Origin::Label(label) => {
                self.push(reg_bits | low(FP));
                return self.distance_to(label, offset - 4 - i32::from(trailing));
            }
            Origin::Zero => (OFFSET_0, low(FP)),
            Origin::Reg(base) if offset == 0 && low(base) != low(FP) => (OFFSET_0, low(base)),
            Origin::Reg(base) if i8::try_from(offset).is_ok() => (OFFSET_8, low(base)),
            Origin::Reg(base) => (OFFSET_32, low(base)),
        };
        if index.is_some() || base == low(SP) || (LONG_MODE && origin == Origin::Zero) {
            let (index, scale) = index.unwrap_or((SP, 1));
            self.push(mode | reg_bits | low(SP));
            self.push((scale.ilog2() as u8) << 6 | low(index) << 3 | base);
        } else {
            self.push(mode | reg_bits | base);
        }
        if mode == OFFSET_8 {
            self.push_i8(offset as i8);
        } else if mode == OFFSET_32 || origin == Origin::Zero {
            self.push_i32(offset);
        }
    }
}
