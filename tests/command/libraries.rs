//! What `report`, `explain` and `check` say of a program that needs another assembly.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::command::rgctx;
use crate::support::scratch::Scratch;
use crate::support::tuning::entry;

const ENGINE: &str = "
    using System.Runtime.CompilerServices;
    namespace Engine {
        public struct Spot { public int X; }
        public class Pool<T> { public T[] Make() => new T[2]; }
        public static class World {
            [MethodImpl(MethodImplOptions.InternalCall)] public static extern void Draw(int layer);
    #if WHOLE
            public static void Retired() { }
    #endif
        }
    #if WHOLE
        public class Gone { }
    #endif
    }";

const GAME: &str = "
    using Engine;
    struct Score { }
    class Heir<T> : Gone { public void Idle() { } }
    class Level<T> {
        public T[] Whole() { World.Draw(1); return new T[1]; }
        public void Calls() { World.Retired(); }
        public void Inlines() { Calls(); }
        public object Makes() => new Gone();
        public void Takes(Gone gone) { }
    }
    class Program { static void Main() { World.Retired(); } }";

/// A game that was built for a whole engine, beside that engine or one with parts missing.
fn game(scratch: &Scratch, is_whole: bool) -> PathBuf {
    let engine = scratch.csharp("Engine.dll", ENGINE, &["-define:WHOLE"]);
    let game = scratch.csharp("game.exe", GAME, &[&format!("-r:{}", engine.display())]);
    if !is_whole {
        scratch.csharp("Engine.dll", ENGINE, &[]);
    }
    game
}

/// The standard output and error of a command that ends with `code`.
#[track_caller]
fn run(command: &[&str], game: &Path, args: &[&str], code: i32) -> [String; 2] {
    let run =
        rgctx().args(command).args(["--class-library", "builtin"]).arg(game).args(args).assert().code(code);
    [&run.get_output().stdout, &run.get_output().stderr].map(|bytes| String::from_utf8_lossy(bytes).into())
}

#[test]
fn a_method_that_cannot_be_loaded_is_not_shared_under_any_policy() {
    let scratch = Scratch::new();
    let game = game(&scratch, false);
    for policy in ["layout", "off"] {
        let [out, _] = run(&["report", "--format", "json", "--sharing", policy], &game, &[], 0);
        let report: Value = serde_json::from_str(&out).unwrap();
        for (name, missing, offset) in [
            ("Level<T>.Calls()", "Retired", json!(0)),
            ("Level<T>.Makes()", "Engine.Gone", json!(0)),
            ("Level<T>.Takes(?)", "Engine.Gone", Value::Null),
            ("Heir<T>.Idle()", "Engine.Gone", Value::Null),
        ] {
            let method = entry(&report["methods"], "name", name);
            let reason = &method["reason"];
            assert_eq!((&method["shared"], &method["shared_between"]), (&json!(false), &json!([])), "{name}");
            assert_eq!(
                (&reason["kind"], &reason["instruction"]["offset"]),
                (&json!("error"), &offset),
                "{name}"
            );
            assert!(reason["text"].as_str().unwrap().contains(missing), "{reason}");
        }
        for name in ["Level<T>.Whole()", "Level<T>.Inlines()"] {
            let kind = if policy == "off" { json!("policy") } else { Value::Null };
            assert_eq!(entry(&report["methods"], "name", name)["reason"]["kind"], kind, "{name}");
        }
    }
    for format in ["text", "markdown", "html"] {
        let [out, _] = run(&["report", "--format", format], &game, &[], 0);
        let (summary, list) = out.split_once("Methods that cannot be loaded or compiled").unwrap();
        assert!(
            summary.contains("3 of 8 generic methods") && summary.contains("cannot be loaded or compiled"),
            "{out}"
        );
        assert!(list.contains("Retired"), "{out}");
    }
}

#[test]
fn check_names_the_methods_that_need_each_missing_thing() {
    let scratch = Scratch::new();
    let [out, _] = run(&["check"], &game(&scratch, false), &[], 1);
    let users = |missing| {
        out.lines().find(|line| line.contains(missing)).unwrap().split_once(" Needed by ").unwrap().1
    };
    assert_eq!(users("Retired"), "Level<T>.Calls(); Program.Main().");
    assert_eq!(users("Gone"), "Heir<T>.Heir(); Level<T>.Makes(); Level<T>.Takes(?).");
}

#[test]
fn an_internal_call_that_a_host_is_meant_to_bind_is_no_fault() {
    let scratch = Scratch::new();
    for assembly in [game(&scratch, true), scratch.path().join("Engine.dll")] {
        assert_eq!(run(&["check"], &assembly, &[], 0), ["", ""]);
        assert_eq!(run(&["check", "--host-calls"], &assembly, &[], 0), ["Engine.World.Draw(int)\n", ""]);
    }
}

#[test]
fn explain_finds_types_in_a_referenced_assembly() {
    let scratch = Scratch::new();
    let game = game(&scratch, true);
    for (name, code, words) in [
        ("Level<Spot>.Whole", 0, "instantiation  Level<Spot>.Whole()"),
        ("Pool<Score>.Make", 0, "instantiation  Engine.Pool<Score>.Make()"),
        ("List<Engine.Spot>.Add", 0, "instantiation  System.Collections.Generic.List<Spot>.Add(Spot)"),
        ("Pool.Mkae", 1, "Engine.Pool.Make"),
        ("Make", 1, "has no method 'Make'"),
    ] {
        let all = run(&["explain"], &game, &[name], code).concat();
        assert!(all.contains(words), "{name}: {all}");
    }
}
