//! The library as a host uses it, through the public interface alone.

mod callbacks;
mod calls;
mod guest;
mod host_code;
mod hosts;
mod lifetimes;
mod misuse;
mod stopping;
mod survival;
