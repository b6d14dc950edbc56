//! Descriptors, the standard streams, the terminal and the current directory. What a program leaves open is closed
//! with its runtime.

pub mod console;
pub mod current_directory;
pub mod descriptors;
pub mod errors;
pub mod pipes;
pub mod system;
pub mod terminal;
pub mod transfer;
pub mod unclosed;
