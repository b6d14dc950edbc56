//! Files, directories and the terminal.
//!
//! The library reaches them in two ways: `MonoIO`, which reports Windows error numbers, and the functions of
//! `System.Native`, which report `errno`.

mod arguments;
pub mod directories;
pub mod errors;
pub mod files;
pub mod key_store;
pub mod paths;
pub mod pipes;
pub mod status;
pub mod streams;
pub mod terminal;
