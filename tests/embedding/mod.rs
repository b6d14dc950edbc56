//! The library as a host uses it, through the public interface alone.

mod borrowing;
mod callbacks;
mod calls;
mod collector;
mod control;
mod discovery;
#[cfg(target_pointer_width = "64")]
mod dotnet_system;
mod engine;
pub mod guest;
mod host_code;
mod host_objects;
pub mod hosts;
mod lifetimes;
mod misuse;
mod reports;
mod stopping;
mod survival;
mod tasks;
