//! What a class has at run time: its vtable, static fields, initialiser and generic context.

pub mod census;
pub mod dispatch;
pub mod handles;
pub mod initializers;
pub mod slots;
pub mod statics;
pub mod vtables;
