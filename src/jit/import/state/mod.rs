//! What the importer knows while it works. Each type here owns a part of that, and the rules that go with it.
//!
//! | type | for each | owns |
//! | --- | --- | --- |
//! | `Cursor` | body | the current instruction, and the meaning of tokens |
//! | `Stack` of `Item`s | body | the evaluation stack |
//! | `Blocks`, with a `Join` each | body | the edges that have arrived, and whether the path goes on |
//! | `Variables` | body | arguments and locals |
//! | `Root` | function | what the caller passed, the lock, and the return |
//! | `Sharing` | function | constant or lookup, the generic context, and refusals |
//! | `Inliner` | function | what is worth inlining, and what has been |
//! | `Regions` | function | the handlers of protected regions |
//! | `Handover`, `Pins` | function | when quick code leaves a loop, and whether its variables may be copied |

pub mod blocks;
pub mod cursor;
pub mod handover;
pub mod inliner;
pub mod item;
pub mod join;
pub mod kept;
pub mod pins;
pub mod regions;
pub mod root;
pub mod sharing;
pub mod stack;
pub mod variables;
