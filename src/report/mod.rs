//! What is shared in an assembly and in a run, what that saves, and why the rest is not.
//!
//! The answers come from the compiler itself. Every type here serialises to the JSON of `rgctx report`, whose
//! keys are the names of the fields. Names are written as in C#, and may hold any character.
//!
//! ```
//! use rgctx::{Config, Runtime};
//!
//! let runtime = Runtime::new(Config::new())?;
//! let report = runtime.load("examples/shared-generics.exe")?.report()?;
//! for method in &report.methods {
//!     println!("{} needs {} slots", method.name, method.slots.len());
//! }
//! assert!(report.methods.iter().any(|method| method.shared));
//! # Ok::<(), rgctx::Error>(())
//! ```

mod check;
#[cfg(feature = "explain")]
mod cil;
#[cfg(feature = "explain")]
mod explain;
mod methods;
mod names;
mod opcodes;
mod reasons;
mod run;
#[cfg(feature = "explain")]
mod search;

#[cfg(feature = "explain")]
pub use cil::Line;
#[cfg(feature = "explain")]
pub use explain::Explanation;
pub use methods::{Context, GenericMethod, Kinship, Slot, SlotKind};
pub use opcodes::{OpcodeRow, Uses};
pub use reasons::{Reason, ReasonKind};
pub use run::{Basis, Body, Copies, Run, Specialized, Tables};
use serde::Serialize;

use crate::api::{Assembly, Result};
use crate::metadata::TableId;
use crate::sharing::Policy;

/// How an assembly's generic code is shared.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of the JSON. Keys may be added within a version; none goes or changes its meaning.
    pub version: u32,
    /// The assembly's simple name.
    pub assembly: String,
    /// The policy that the answers hold for.
    pub policy: Policy,
    /// The architecture that they hold for.
    pub target: &'static str,
    /// Each generic method, and each method of a generic class, unless it is abstract or a delegate's.
    pub methods: Vec<GenericMethod>,
    /// The rows of the sharing table, with the instructions of those methods.
    pub opcodes: Vec<OpcodeRow>,
    /// A place for [`Runtime::report`](crate::Runtime::report), which [`Assembly::report`] leaves empty.
    pub run: Option<Run>,
}

impl Assembly {
    /// Asks the compiler about each generic method. No managed code runs.
    pub fn report(&self) -> Result<Report> {
        self.report_with_progress(|_, _| {})
    }

    /// The same, and tells `progress` how many of the assembly's types are done, and of how many.
    pub fn report_with_progress(&self, mut progress: impl FnMut(usize, usize)) -> Result<Report> {
        let (policy, types) = self.link.enter(|call, assembly| {
            Ok((call.thread.vm.contexts.policy, assembly.image.row_count(TableId::TypeDef)))
        })?;
        let (mut methods, mut opcodes) = (Vec::new(), opcodes::empty_table());
        for row in 1..=types {
            self.link.enter(|call, assembly| {
                for def in assembly.type_def(row)?.methods()?.iter().filter(|def| methods::is_reported(def)) {
                    let method = methods::describe(call.thread, def);
                    opcodes::count(&mut opcodes, def, method.shared);
                    methods.push(method);
                }
                Ok(())
            })?;
            progress(row as usize, types as usize);
        }
        let (assembly, target) = (self.name().to_owned(), std::env::consts::ARCH);
        Ok(Report { version: 1, assembly, policy, target, methods, opcodes, run: None })
    }
}
