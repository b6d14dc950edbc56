//! What the importer knows while it works.

pub mod cursor;
pub mod item;
pub mod sharing;
