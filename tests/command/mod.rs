//! The `rgctx` command, as its users see it.

mod bundle;
mod cache;
mod class_library;
mod frameworks;
mod heat;
mod libraries;
mod references;
mod report;
mod run;
