//! A small Lisp, compiled with the builder: `cargo run --example script -- '(+ 1 2 ((lambda () 3)) 4 5)'`.
//!
//! It prints the value of the last form. docs/builder.md describes the language.

mod language;

use std::process::ExitCode;

use language::Script;
use rgctx::{ClassLibrary, Config, Runtime};

fn run(source: &str) -> language::Result<String> {
    let runtime = Runtime::new(Config::new().class_library(ClassLibrary::Builtin))?;
    Script::new(&runtime)?.run(source)
}

fn main() -> ExitCode {
    match run(&std::env::args().skip(1).collect::<Vec<_>>().join(" ")) {
        Ok(text) => println!("{text}"),
        Err(error) => {
            eprintln!("error: {error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
