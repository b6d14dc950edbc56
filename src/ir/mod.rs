//! The intermediate representation: typed, in SSA form, and ignorant of both metadata and targets.

mod builder;
mod cfg;
mod entities;
mod fold;
mod function;
pub mod lower;
mod op;
mod operands;
mod opt;
mod print;
mod properties;
pub mod regalloc;
mod symbol;
#[cfg(test)]
pub mod testing;
mod types;
mod vector;
mod verify;

pub use builder::Builder;
pub use cfg::{Cfg, Dominators, Loops};
pub use entities::{BlockId, FrameSlotId, LookupKey, Site, Value};
pub use function::{Block, Function, Handler, HandlerKind, Inst, KeptContext, Signature};
pub use op::{
    Address, Alias, AtomicOp, Base, BinaryOp, Call, Callee, CheckedOp, Cond, Conversion, Failure, Lookup,
    LookupForm, Op, PairOp, Purity, Rounding, Terminator, UnaryOp, Values,
};
pub use opt::{Level, optimize};
pub use symbol::{Symbol, SymbolKind};
pub use types::{Mem, Ty};
pub use vector::{Lane, VectorOp};
pub use verify::verify;
