//! The code of methods: what is compiled when, how calls reach it, and when it is freed.

pub mod ahead;
pub mod bodies;
pub mod entries;
mod optimizer;
pub mod reloading;
pub mod specialization;
pub mod tiers;
pub mod units;
