//! A debugger that speaks the [Debug Adapter Protocol](https://microsoft.github.io/debug-adapter-protocol/).
//!
//! A host turns it on with [`Config::debugging`], and then says where an editor finds it:
//!
//! ```no_run
//! # use rgctx::{Config, Runtime};
//! let runtime = Runtime::new(Config::new().debugging(true))?;
//! let scripts = runtime.load("scripts.dll")?;
//! let debugger = runtime.debug_on_socket("/run/user/1000/game.sock")?;
//! # Ok::<(), rgctx::Error>(())
//! ```

#[cfg(feature = "cli")]
mod adapter;
mod breakpoints;
mod control;
mod evaluation;
mod expression;
mod inspection;
mod machines;
mod operators;
mod presentation;
mod protocol;
mod scopes;
mod server;
mod session;
mod stepping;
mod values;
mod wire;

#[cfg(feature = "cli")]
pub use adapter::{Launch, adapt};
pub use server::Debugger;

use crate::Config;

impl Config {
    /// Lets a [debugger](crate::debug) attach. The methods that have a PDB are then not optimised, and no method of
    /// the program is inlined. Nothing listens before [`Runtime::debug_on_socket`](crate::Runtime::debug_on_socket).
    pub fn debugging(mut self, is_allowed: bool) -> Self {
        self.editing.debugs = is_allowed;
        self
    }
}
