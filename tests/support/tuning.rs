//! What a report must say of a run of `command/tuning.cs`, on whichever class library.

use std::path::Path;

use serde_json::{Value, json};

use super::command::rgctx;
use super::scratch::Scratch;

/// The member of a list that has `name` under `key`.
#[track_caller]
pub fn entry<'a>(list: &'a Value, key: &str, name: &str) -> &'a Value {
    let found = list.as_array().unwrap().iter().find(|entry| entry[key] == name);
    found.unwrap_or_else(|| panic!("no {name} in {list:#}"))
}

/// The report on a run, in some format.
pub fn report(flags: &[&str], format: &str, program: &Path) -> String {
    let run = rgctx().args(["report", "--run", "--format", format]).args(flags).arg(program).assert();
    String::from_utf8(run.success().get_output().stdout.clone()).unwrap()
}

/// The key `run` of its JSON.
pub fn run(flags: &[&str], program: &Path) -> Value {
    serde_json::from_str::<Value>(&report(flags, "json", program)).unwrap()["run"].take()
}

pub fn assert_heat_is_counted(run: &Value) {
    let hot = |method: &str| entry(&run["hottest"], "name", &format!("Shelf<$0>.{method}"));
    assert_eq!((&run["hottest"][0], &hot("Get()")["calls"]), (hot("Get()"), &json!(90000)));
    assert_eq!(hot("Get()")["lookups"], json!([]));
    let newarr = json!({ "method": "Shelf<T>.Inner()", "offset": 1, "text": "newarr T" });
    let lookup = json!({ "kind": "vtable", "subject": "T[]", "count": 40000, "instruction": newarr });
    assert_eq!(hot("Inner()")["lookups"], json!([lookup]));
    assert_eq!(hot("Inner()")["instantiations"], json!([{ "name": "Shelf<Type>.Inner()", "calls": 40000 }]));
    // The head of a loop is also passed to leave it, and where a continuation takes over.
    let turns = hot("Outer(int)")["loop_turns"].as_u64().unwrap();
    assert!((40000..40003).contains(&turns) && hot("Outer(int)")["calls"] == 1, "{turns}");
    for (method, kind) in [
        ("Get()", "no-gain"),
        ("Inner()", "shared-callers"),
        ("Seldom()", "few-calls"),
        ("Make()", "specialized"),
    ] {
        assert_eq!(hot(method)["verdict"]["kind"], kind, "{method}");
    }

    assert_eq!(entry(&run["hottest"], "name", "Shelf<$0:any>.Blank()")["verdict"]["kind"], "outgrown");
    assert_eq!(entry(&run["unshared"], "definition", "Shelf<T>.Blank()")["reason"]["kind"], "heat");

    let copy = entry(&run["specialized"], "name", "Shelf<string>.Make()");
    let [before, after] = ["shared_calls", "calls"].map(|key| copy[key].as_u64().unwrap());
    assert_eq!((before + after, &hot("Make()")["calls"]), (30000, &json!(before + 7)));
    assert!(after > before && copy["verdict"]["kind"] == "lookups", "{copy}");
    assert!(copy["verdict"]["text"].as_str().unwrap().contains("vtable of T[]"), "{copy}");

    let cause = &entry(&run["unshared"], "definition", "Shelf<T>.IsInt()")["causes"][0];
    assert_eq!(cause["bodies"], json!(["Shelf<Size>.IsInt()", "Shelf<int>.IsInt()"]));
    assert_eq!(cause["reason"]["instruction"]["text"], "call Type.op_Equality(Type, Type)");
}

/// Compares the counters of `run` with those of a run that does not record.
pub fn assert_recording_changes_nothing(run: &Value, flags: &[&str], program: &Path) {
    let scratch = Scratch::new();
    let file = scratch.path().join("stats.json");
    rgctx().arg("run").args(flags).arg("--stats").arg(&file).arg(program).assert().success();
    let plain: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    for key in [
        "methods_specialized",
        "specialized_code_bytes",
        "methods_compiled",
        "methods_recompiled",
        "loops_continued",
        "native_code_bytes",
    ] {
        assert!(
            plain[key].is_u64() && plain[key] == run["statistics"][key],
            "{key}: {plain} {}",
            run["statistics"]
        );
    }
}

pub fn assert_each_format_has_the_rankings(flags: &[&str], program: &Path) {
    for format in ["text", "markdown", "html"] {
        let out = report(flags, format, program).replace("&lt;", "<").replace("&gt;", ">").replace('\\', "");
        for words in [
            "Hottest shared bodies",
            "40,000 x vtable of T[], at IL_0001 of Shelf<T>.Inner(): newarr T",
            "shared code calls it",
            "it was hot, and the shared code looks up: vtable of T[]",
            "Largest groups of copies",
            "of Shelf<T>.IsInt(): call Type.op_Equality(Type, Type)",
        ] {
            assert!(out.contains(words), "{words} in: {out}");
        }
    }
}
