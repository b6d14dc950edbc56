//! What a generated function is given, and what can be seen of a run.

use super::Random;
use crate::abi::{Trap, object};
use crate::ir::Ty;

/// Where two objects are in the input. Their numbers lie between `DATA` and a reference at `LINK`.
pub(super) const OBJECTS: [i32; 2] = [0, 32];
pub(super) const DATA: i32 = 8;
pub(super) const LINK: i32 = 24;
pub(super) const OBJECT_SIZE: u32 = 32;
/// Where two vectors of `I32` are.
pub(super) const ARRAYS: [i32; 2] = [64, 112];
pub(super) const MAX_LENGTH: i32 = 7;
/// Where 16 bytes of static fields are.
pub(super) const STATICS: i32 = 160;
const SIZE: usize = 176;

/// The arguments of a generated function.
#[derive(Clone, Debug)]
pub struct Input {
    /// Machine code needs a copy that is aligned to 8 bytes.
    pub memory: Vec<u8>,
    /// The bits of a value of each of [`Input::TYPES`].
    pub numbers: Vec<u64>,
}

impl Input {
    pub const TYPES: [Ty; 7] = [Ty::I32, Ty::I64, Ty::F32, Ty::F64, Ty::I32, Ty::I64, Ty::I32];

    pub fn new(seed: u64) -> Self {
        let mut random = Random(!seed);
        let mut memory: Vec<u8> =
            (0..SIZE / 4).flat_map(|_| (random.integer() as i32).to_le_bytes()).collect();
        for array in ARRAYS {
            let length = random.pick(&[0, 1, 4, 6, MAX_LENGTH, MAX_LENGTH]);
            memory[(array + object::LENGTH) as usize..][..4].copy_from_slice(&length.to_le_bytes());
        }
        clear_links(&mut memory);
        let numbers = Self::TYPES.map(|ty| match ty {
            Ty::I32 => (random.integer() as u32).into(),
            Ty::I64 => random.integer() as u64,
            Ty::F32 => (random.float() as f32).to_bits().into(),
            Ty::F64 | Ty::V128 => random.float().to_bits(),
        });
        Self { memory, numbers: numbers.into() }
    }
}

fn clear_links(memory: &mut [u8]) {
    for object in OBJECTS {
        memory[(object + LINK) as usize..][..8].fill(0);
    }
}

/// All that can be seen of a run.
#[derive(Debug, PartialEq, Eq)]
pub struct Behaviour {
    /// The bits of each result, zero-extended, or the trap that no handler took.
    pub outcome: Result<Vec<u64>, Trap>,
    memory: Vec<u8>,
    /// What the helpers saw, in order.
    pub log: Vec<u64>,
}

impl Behaviour {
    /// Forgets the addresses in `memory`, which differ from run to run.
    pub fn new(outcome: Result<Vec<u64>, Trap>, mut memory: Vec<u8>, log: Vec<u64>) -> Self {
        clear_links(&mut memory);
        Self { outcome, memory, log }
    }
}
