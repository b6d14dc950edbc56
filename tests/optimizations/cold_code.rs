//! Cold code is shared further than hot code, and an instantiation that gets hot leaves it.

use serde_json::Value;

use super::program;
use crate::support::command::rgctx;

const COLD: [&str; 2] = ["Cell<$0:any>.Count(int)", "Program.Sum<$0:int32>($0:int32, int)"];
/// On x86 the layout class of a `long` is that of a struct.
const HOT_CELL: &str =
    if cfg!(target_arch = "x86") { "Cell<$0:{int64}>.Count(int)" } else { "Cell<$0:int64>.Count(int)" };
const HOT: [&str; 2] = [HOT_CELL, "Program.Sum<Plain>(Plain, int)"];

/// The shapes at which a scenario of cold_code.cs has compiled its two methods.
fn shapes(scenario: &str, specialize: &str) -> Vec<String> {
    let mut command = rgctx();
    command.args(["report", "--run", "--format", "json", "--class-library", "builtin"]);
    let run =
        command.args(["--specialize", specialize]).arg(program("cold_code")).arg(scenario).assert().success();
    let report: Value = serde_json::from_slice(&run.get_output().stdout).unwrap();
    let names = report["run"]["bodies"].as_array().unwrap().iter().map(|body| body["name"].as_str().unwrap());
    let mut shapes: Vec<_> =
        names.filter(|name| name.contains(">.Count(") || name.contains(".Sum<")).map(String::from).collect();
    shapes.sort();
    shapes
}

#[test]
fn cold_instantiations_run_one_body() {
    assert_eq!(shapes("Cold", "on"), COLD);
}

#[test]
fn hot_code_knows_its_layouts_and_callees_and_only_the_hot_instantiation_gets_it() {
    for scenario in ["ManyCalls", "LongLoop"] {
        for specialize in ["on", "off"] {
            assert_eq!(
                shapes(scenario, specialize),
                [COLD[0], HOT[0], COLD[1], HOT[1]],
                "{scenario}, {specialize}"
            );
        }
    }
}
