//! `rgctx explain`

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use rgctx::Runtime;
use rgctx::report::{Explanation, Line, visible};

use crate::options::RuntimeOptions;
use crate::{Result, print};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    runtime: RuntimeOptions,
    /// The .exe or .dll.
    assembly: PathBuf,
    /// The method, as in C#: `List.Add`, or `Dictionary<int, string>.Add` to choose the instantiation.
    method: String,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let runtime = Runtime::new(arguments.runtime.config(&arguments.assembly))?;
    let overloads = runtime.load(&arguments.assembly)?.explain(&arguments.method)?;
    print(overloads.iter().map(|overload| Page(overload).to_string()).collect::<Vec<_>>().join("\n"))?;
    Ok(ExitCode::SUCCESS)
}

struct Page<'a>(&'a Explanation);

impl Display for Page<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Explanation { definition, instantiation, shape, context, reasons, native_bytes, .. } = self.0;
        writeln!(f, "{}", visible(definition))?;
        writeln!(f, "  instantiation  {}", visible(instantiation))?;
        writeln!(f, "  compiled as    {}", visible(shape))?;
        for reason in reasons {
            writeln!(f, "  because        {}", visible(&reason.text))?;
            if let Some(instruction) = &reason.instruction {
                writeln!(f, "                 at {}", visible(&instruction.to_string()))?;
            }
        }
        writeln!(f, "  context        {}", context.map_or("none".into(), |context| context.to_string()))?;
        listing(f, "CIL", &self.0.cil)?;
        listing(f, "Slot layout", &self.0.slots)?;
        listing(f, "IR", &self.0.ir)?;
        listing(f, &format!("Disassembly, {native_bytes} bytes"), &self.0.disassembly)
    }
}

fn listing(f: &mut Formatter<'_>, heading: &str, lines: &[Line]) -> fmt::Result {
    if lines.is_empty() {
        return Ok(());
    }
    writeln!(f, "\n{heading}")?;
    lines.iter().try_for_each(|line| match &line.note {
        Some(note) => writeln!(f, "  {:40}  ; {}", visible(&line.text), visible(note)),
        None => writeln!(f, "  {}", visible(&line.text)),
    })
}
