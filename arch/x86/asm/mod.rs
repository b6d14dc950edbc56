//! The assembler: dynasm, with the short encodings that it cannot choose for operands known at run time.
//!
//! A fixed sequence is written with `dynasm!` directly. Any other instruction is assembled once, at build
//! time, as a [`Form`](forms::Form), and gets its operands here.

pub mod forms;
mod instructions;
mod labels;
mod operands;
pub mod packed;

use dynasmrt::{AssemblyOffset, DynasmApi, SimpleAssembler};
pub use labels::{CALL_NEAR, Cc, LINE, Label};
pub use operands::{Addr, Arg};

/// Code under construction. Jumps and padding take no room in it until [`Asm::finish`].
pub struct Asm {
    bytes: SimpleAssembler,
    links: labels::Links,
    literals: hashbrown::HashMap<i64, Label>,
}

impl Asm {
    pub fn with_capacity(bytes: usize) -> Self {
        let (links, ops) = (labels::Links::for_bytes(bytes), Vec::with_capacity(bytes));
        Self { bytes: SimpleAssembler { ops }, links, literals: hashbrown::HashMap::new() }
    }

    /// Eight constant bytes that follow the code. Only long mode can address them.
    pub fn literal(&mut self, bits: i64) -> Addr {
        Addr::label(*self.literals.entry(bits).or_insert_with(|| self.links.new_label()))
    }

    fn place_literals(&mut self) {
        let mut literals: Vec<_> = self.literals.drain().map(|(bits, label)| (label, bits)).collect();
        literals.sort_unstable();
        if !literals.is_empty() {
            self.pad(8, 7);
        }
        for (label, bits) in literals {
            self.bind(label);
            self.push_i64(bits);
        }
    }
}

impl Extend<u8> for Asm {
    fn extend<T: IntoIterator<Item = u8>>(&mut self, bytes: T) {
        self.bytes.extend(bytes);
    }
}

impl<'a> Extend<&'a u8> for Asm {
    fn extend<T: IntoIterator<Item = &'a u8>>(&mut self, bytes: T) {
        self.bytes.extend(bytes);
    }
}

impl DynasmApi for Asm {
    fn offset(&self) -> AssemblyOffset {
        self.bytes.offset()
    }

    #[inline]
    fn push(&mut self, byte: u8) {
        self.bytes.ops.push(byte);
    }

    fn align(&mut self, alignment: usize, _with: u8) {
        self.pad(alignment as u8, alignment as u8 - 1);
    }
}
