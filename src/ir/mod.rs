//! The intermediate representation: typed, in SSA form, and ignorant of both metadata and targets.

mod builder;
mod entities;
mod function;
mod op;
mod operands;
mod types;

pub use builder::Builder;
pub use entities::{BlockId, LookupKey, Site, SlotId, Value};
pub use function::{Block, FrameSlot, Function, Handler, HandlerKind, Inst, KeptContext, Signature};
pub use op::{
    Address, Alias, AtomicOp, Base, BinaryOp, Call, Callee, CheckedOp, Cond, Conversion, Lookup, Op,
    Terminator, UnaryOp, Values,
};
pub use types::{Mem, Ty};
