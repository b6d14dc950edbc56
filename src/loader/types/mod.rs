//! Types: their records, and what is worked out for each on first use.

mod ancestry;
pub mod basics;
mod cast;
mod interfaces;
pub mod kind;
mod layout;
mod layout_class;
pub mod primitive;
pub mod queries;
pub mod record;
mod statics;
pub mod storage;
pub mod substitute;
