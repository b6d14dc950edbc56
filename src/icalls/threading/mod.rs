//! `System.Threading`: threads, and what they wait for.

pub(super) mod monitor;
pub(super) mod thread;
