//! `System.Threading`: threads, and what they wait for.

pub mod async_call;
pub mod monitor;
pub mod pool;
pub mod thread;
pub mod wait_handle;
