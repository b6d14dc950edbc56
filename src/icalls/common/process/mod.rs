//! Processes: this one, its children, and any other that `/proc` shows.

pub mod command;
pub mod ids;
pub mod record;
pub mod status;
