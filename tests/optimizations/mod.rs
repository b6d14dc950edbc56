//! What the optimiser promises, judged on C#: by allocation counts, IR, frame sizes and the runtime's counters.

mod allocations;
mod code;
mod cold_code;
mod hot_code;

use std::path::PathBuf;
use std::sync::LazyLock;

use crate::support::command::rgctx;
use crate::support::program::Program;
use crate::support::repository;
use crate::support::scratch::Scratch;
use serde_json::Value;

/// Builds one of the programs in this folder.
fn program(name: &str) -> PathBuf {
    static ALL: LazyLock<Vec<Program>> =
        LazyLock::new(|| Program::all_in(&repository("tests/optimizations")).unwrap());
    ALL.iter().find(|program| program.name == name).unwrap().assembly().unwrap()
}

/// What `--stats` wrote.
#[derive(Debug)]
struct Counters(Value);

impl Counters {
    /// Runs the method `scenario` of a program, which checks its own results.
    fn of(name: &str, scenario: &str, flags: &[&str]) -> Self {
        let scratch = Scratch::new();
        let file = scratch.path().join("stats.json");
        let mut command = rgctx();
        command.args(["run", "--class-library", "builtin", "--stats"]).arg(&file).args(flags);
        command.arg(program(name)).arg(scenario).assert().success();
        Self(serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap())
    }

    fn get(&self, key: &str) -> u64 {
        self.0[key].as_u64().unwrap()
    }
}
