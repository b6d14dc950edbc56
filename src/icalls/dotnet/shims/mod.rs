//! The functions of the library's native shims that the runtime takes over. The others are called as they are.
//!
//! The shims were written for a process that has one runtime and ends with it. What is here would otherwise handle a
//! signal, block where no timeout or drop can reach, outlast the runtime, or change something for the whole process.

pub mod children;
pub mod descriptors;
pub mod errors;
pub mod icu;
pub mod low_level_monitor;
mod native;
pub mod paths;
mod relaunch;
pub mod signals;
pub mod sockets;
pub mod streams;
pub mod terminal;
