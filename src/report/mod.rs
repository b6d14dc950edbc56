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
mod cil;
#[cfg(feature = "explain")]
mod circles;
mod copies;
mod document;
#[cfg(feature = "explain")]
mod explain;
mod groups;
mod heat;
mod methods;
pub(crate) mod names;
mod needs;
mod opcodes;
mod reasons;
mod run;
#[cfg(feature = "explain")]
mod search;
mod sections;

pub use cil::Instruction;
pub use copies::{Cause, Copies};
pub use document::{Format, visible};
#[cfg(feature = "explain")]
pub use explain::{Explanation, Line};
pub use heat::{Calls, HotBody, Lookup, Specialized, Verdict, VerdictKind};
pub use methods::{Context, GenericMethod, Kinship, Slot, SlotKind};
pub use opcodes::{OpcodeRow, Uses};
pub use reasons::{Reason, ReasonKind};
pub use run::{Basis, Body, Run, Tables};
use serde::Serialize;

use crate::api::{Assembly, Error, Result, Runtime};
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
    /// What [`Runtime::report`] says. [`Assembly::report`] leaves it empty.
    pub run: Option<Run>,
}

impl Assembly {
    /// Asks the compiler about each generic method. No managed code runs.
    pub fn report(&self) -> Result<Report> {
        self.report_with_progress(|_, _| {})
    }

    /// The same, and tells `progress` how many of the assembly's types are done, and of how many.
    pub fn report_with_progress(&self, mut progress: impl FnMut(usize, usize)) -> Result<Report> {
        let (policy, types) = self.link.study(|thread, assembly| {
            Ok((thread.vm.contexts.policy, assembly.image.row_count(TableId::TypeDef)))
        })?;
        let (mut methods, mut opcodes) = (Vec::new(), opcodes::empty_table());
        for row in 1..=types {
            self.link.study(|thread, assembly| {
                for def in assembly.type_def(row)?.methods()?.iter().filter(|def| methods::is_reported(def)) {
                    let method = methods::describe(thread, def);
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

impl Runtime {
    /// The report of `rgctx report` on one of this runtime's assemblies, at any time and from any thread. If the
    /// runtime [records](crate::Config::record_instantiations), it has the run so far, as with `--run`.
    ///
    /// ```
    /// use rgctx::report::Format;
    /// use rgctx::{Config, Runtime};
    ///
    /// let runtime = Runtime::new(Config::new().record_instantiations(true))?;
    /// let assembly = runtime.load("examples/shared-generics.exe")?;
    /// assembly.run_main(&[] as &[&str])?;
    /// let page = runtime.report_on(&assembly)?.render(Format::Html)?;
    /// assert!(page.contains("Hottest shared bodies"));
    /// # Ok::<(), rgctx::Error>(())
    /// ```
    pub fn report_on(&self, assembly: &Assembly) -> Result<Report> {
        let vm = self.vm();
        if !assembly.link.machine.upgrade().is_some_and(|machine| std::ptr::eq(machine.vm(), vm)) {
            return Err(Error::WrongRuntime);
        }
        // Asking the compiler adds to the runtime's counters, so the run comes first.
        let run = vm.compiler.options.records.then(|| self.report()).transpose()?;
        Ok(Report { run, ..assembly.report()? })
    }
}

impl Report {
    /// The report as `rgctx report` writes it.
    pub fn render(&self, format: Format) -> Result<String> {
        Ok(match format {
            Format::Text => document::Text(&sections::document(self)).to_string(),
            Format::Markdown => document::Markdown(&sections::document(self)).to_string(),
            Format::Html => document::Html(&sections::document(self)).to_string(),
            Format::Json => document::json(self).map_err(|error| Error::Host(error.to_string()))?,
        })
    }
}
