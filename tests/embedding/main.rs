//! The library as a host uses it, through the public interface alone.

#[path = "../support/mod.rs"]
mod support;

mod callbacks;
mod calls;
mod guest;
mod hosts;
mod lifetimes;
mod survival;
