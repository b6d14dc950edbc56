//! The library as a host uses it, through the public interface alone.

mod callbacks;
mod calls;
mod collector;
#[cfg(target_pointer_width = "64")]
mod dotnet_system;
pub mod guest;
mod host_code;
mod hosts;
mod lifetimes;
mod misuse;
mod reports;
mod stopping;
mod survival;
