//! `System.Diagnostics.Process`

mod figures;
pub mod handles;
pub mod start;
