//! Register allocation: one linear scan over the blocks, in the manner of second-chance binpacking.
//!
//! The scan keeps one invariant: a live value is in exactly one register, or else in its *home*, which for
//! most values is a spill slot. A value that loses its register is stored there and then, and may get another
//! at its next use. Blocks agree with their neighbours through moves on the edges. Cold blocks are scanned
//! last, so they conform to the hot ones and pay for their own spills.
//!
//! When the scan is over, a value whose stores would run more often than its definition is stored once, at
//! the definition, instead.
//!
//! | file | job |
//! | --- | --- |
//! | `program` | what a target says about its instructions |
//! | `liveness` | where each value is live |
//! | `moves` | the order of parallel moves |
//! | `scan` | the registers of one instruction |
//! | `entry` | the registers at the start of a block or loop |
//! | `edges` | the moves between blocks |
//! | `homes` | when each spill slot holds a word that is needed |
//! | `allocation` | the result: spill slots and the moves that remain |

mod allocation;
mod edges;
mod entry;
mod homes;
mod lists;
mod liveness;
mod moves;
mod program;
mod registers;
mod scan;

pub use allocation::Allocation;
pub use moves::Move;
pub use program::{Loc, Operand, Program, Role, Rule};
pub use registers::{Machine, Reg, RegSet};

use super::Function;
use super::lower::{Order, References};

/// Gives each operand of `program` a location.
pub fn allocate(
    function: &Function,
    order: &Order,
    references: &References,
    mut program: Program,
    machine: Machine,
) -> Allocation {
    let liveness = liveness::Liveness::new(function, order, &mut program);
    let mut scan = scan::Scan::new(function, order, &liveness, references, program, machine);
    for &block in &order.blocks {
        scan.enter(block);
        scan.finish_block();
    }
    for &block in &order.blocks {
        scan.connect(block);
    }
    Allocation::new(scan)
}
