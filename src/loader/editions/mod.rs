//! Editions: later builds of an assembly that is loaded.
//!
//! Types keep their identity, and so objects and statics stay. An edition is an [`Assembly`] whose tokens are bound to
//! the definitions that they stand for, where there are any. A body that has changed is copied out of it, with its
//! tokens resolved. So an edition is freed at once, unless it defines a type or a static field of its own.
//!
//! | file | job |
//! | --- | --- |
//! | `prints`, `shapes` | hashes of tokens, bodies and types, which do not depend on the rows that a compiler chose |
//! | `pairing` | which definition of a build is which of an earlier one |
//! | `comparison` | the same for a whole build, and the changes that are refused |
//! | `bodies` | the copying of a body |
//! | `initializers` | the parts of a static constructor that give new fields their values |
//! | `history` | the builds of one assembly, and the step from one to the next |
//! | `additions` | what a search by name finds of all this |
//!
//! [`Assembly`]: super::Assembly

pub mod additions;
mod bodies;
mod comparison;
pub mod history;
mod initializers;
mod pairing;
mod prints;
mod shapes;
