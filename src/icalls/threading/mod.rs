//! `System.Threading`: threads, and what they wait for.

pub(super) mod async_call;
pub(super) mod monitor;
pub(super) mod pool;
pub(super) mod thread;
pub(super) mod wait_handle;
pub(super) mod waitable;
