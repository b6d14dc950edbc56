//! Types: their records, and what is worked out for each on first use.

pub mod basics;
mod cast;
mod interfaces;
pub mod layout;
pub mod layout_class;
pub mod queries;
pub mod record;
pub mod statics;
pub mod substitute;
