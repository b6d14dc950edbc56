//! The library as a host uses it, through the public interface alone.

#[path = "../support/mod.rs"]
mod support;

mod callbacks;
mod calls;
mod guest;
mod host_code;
mod hosts;
mod lifetimes;
mod stopping;
mod survival;
