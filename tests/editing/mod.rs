//! What serves the author of a program: source lines, the debugger and reloading.

mod attaching;
mod build;
#[cfg(target_pointer_width = "64")]
mod current;
mod debugging;
mod editor;
mod lines;
#[cfg(target_pointer_width = "64")]
mod programs;
mod reloading;
