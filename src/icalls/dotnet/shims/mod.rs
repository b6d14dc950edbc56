//! The functions of the library's native shims that the runtime takes over. The others are called as they are.

pub mod errors;
pub mod signals;
