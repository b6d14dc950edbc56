//! `rgctx bundle`

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use rgctx::report::visible;
use rgctx::{Bundle, Config, Runtime};

use crate::options::LibraryOption;
use crate::{Result, print};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    library: LibraryOption,
    /// The folder to write, which must be new or empty.
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// Add an assembly that only reflection reaches, by its name or its path.
    #[arg(long, value_name = "ASSEMBLY")]
    include: Vec<String>,
    /// Add a file or a folder. What `dotnet build` has put beside the program is added without this.
    #[arg(long, value_name = "PATH")]
    content: Vec<PathBuf>,
    /// Add a file to the licences.
    #[arg(long, alias = "license", value_name = "FILE")]
    licence: Vec<PathBuf>,
    /// Take cultures from the other machine's ICU, in place of the invariant one.
    #[arg(long)]
    icu: bool,
    /// The .exe or .dll.
    program: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let Arguments { library, output, include, content, licence, icu, program } = arguments;
    // To read a program takes no culture.
    let config = Config::new().program(program).property("System.Globalization.Invariant", "true");
    let runtime = Runtime::new(config.class_library(library.choice()))?;
    let bundle = licence.iter().fold(include.iter().fold(Bundle::new(), Bundle::include), Bundle::licence);
    let bundle = content.iter().fold(bundle, Bundle::content);
    let written = bundle.uses_icu(*icu).write(&runtime.load(program)?, output)?;
    let (count, megabytes) = (written.files.len(), written.bytes as f64 / 1e6);
    let summary = format!("Wrote {count} files, {megabytes:.1} MB, to '{}'.", output.display());
    print([summary].iter().chain(&written.notes).map(|line| visible(line) + "\n").collect::<String>())?;
    Ok(ExitCode::SUCCESS)
}
