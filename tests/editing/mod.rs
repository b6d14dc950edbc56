//! What serves the author of a program: source lines, the debugger and reloading.

mod build;
mod lines;
