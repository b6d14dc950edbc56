//! The compiler: from a method's CIL to installed machine code.
//!
//! It takes no lock while it works and runs no managed code. Two threads may compile one method at once; the
//! virtual machine keeps the first result.
//!
//! | file | job |
//! | --- | --- |
//! | `host` | all that the compiler asks of the virtual machine |
//! | `convention`, `emitter` | managed values as IR values, and the sequences of IR that move them |
//! | `tally` | the counters of a runtime that records |
//! | `probes` | the places at which a debugger may stop |
//! | `code`, `code_heap` | the records of installed code, and its memory |
//! | `profile`, `finals` | what optimised code may guess, and which statics it may take as constants |
//! | `stubs` | small functions that adapt one way of calling to another |
//! | `compiler` | one runtime's compiler, which holds the above |
//! | `import` | CIL to IR |
//! | `pipeline`, `inspect` | the stages of a compilation, and the same for a report |

mod code;
pub mod code_heap;
mod compiler;
mod convention;
mod emitter;
mod finals;
mod host;
mod import;
mod inspect;
mod pipeline;
mod probes;
mod profile;
mod stubs;
mod tally;

pub use code::{NativeCode, Position, Selector};
pub use compiler::{Compiler, Continuation, Options};
pub use convention::{Prototype, mem_of};
pub use host::{FinalValue, Host, Native, Service, Stub};
pub use import::{can_call_c, supplies};
pub use inspect::Inspection;
pub use probes::{DebugInfo, Probe, ProbeKind, Probes};
pub use tally::Tally;
