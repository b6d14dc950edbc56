//! `rgctx report` and `rgctx explain`.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::command::rgctx;
use crate::support::scratch::Scratch;
use crate::support::tuning::entry;
use serde_json::{Value, json};

const SOURCE: &str = r#"
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
namespace Shop {
    enum Size { Small }
    class Shelf<T> {
        const MethodImplOptions Apart = MethodImplOptions.NoInlining;
        static int count;
        T item;
        static Shelf() { Console.WriteLine("a static constructor ran"); }
        [MethodImpl(Apart)] public T Get() => item;
        [MethodImpl(Apart)] public T[] Make() => new T[3];
        [MethodImpl(Apart)] public string Label() => item.ToString();
        [MethodImpl(Apart)] public static int Count() => count;
        public bool IsInt() => typeof(T) == typeof(int);
        public bool IsByte() => typeof(T) == typeof(byte);
        public int AsInt() => (int)(object)item;
        public bool Inlines() => IsInt();
        public object Pair<U>(ref U other, int?[][,] rest) => new List<U>();
        public void Take(out T taken) => taken = item;
        public struct Tag<U> { public bool Has(object value) => value is U; }
        [MethodImpl(MethodImplOptions.InternalCall)] public extern void Native();
    }
    static class Program {
        static void Use<T>() { var shelf = new Shelf<T>(); shelf.Get(); shelf.Make(); }
        static int Main(string[] args) {
            Use<string>(); Use<Type>(); Use<int>(); Use<Size>(); Use<float>();
            new Shelf<int>().Label(); new Shelf<Size>().Label();
            var hot = new Shelf<string>();
            for (int i = 0; i < 100000; i++) hot.Make();
            if (args.Length > 0 && args[0] == "exit") Environment.Exit(7);
            if (args.Length > 0 && args[0] == "throw") throw new FormatException("on purpose");
            return 0;
        }
    }
}"#;

/// A name that is markup in each format, and a command to a terminal.
const ODD_NAME: &str = "</code><script>document.title=1</script>|`*x*\\033[31m";

fn shop(scratch: &Scratch) -> PathBuf {
    scratch.csharp("shop.exe", SOURCE, &[])
}

/// The standard output and error of a command that ends with `code`.
fn run(command: &str, flags: &[&str], assembly: &Path, args: &[&str], code: i32) -> (String, String) {
    let run =
        rgctx().args([command, "--class-library", "builtin"]).args(flags).arg(assembly).args(args).assert();
    let output = run.code(code).get_output().clone();
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn report(flags: &[&str], assembly: &Path) -> Value {
    serde_json::from_str(&run("report", &[&["--format", "json"], flags].concat(), assembly, &[], 0).0)
        .unwrap()
}

#[test]
fn a_report_gives_each_method_its_context_and_slots() {
    let scratch = Scratch::new();
    let report = report(&["--sharing", "partial"], &shop(&scratch));
    assert_eq!((&report["version"], &report["policy"]), (&json!(1), &json!("partial")));
    let slot = |kind, subject| json!([{ "kind": kind, "subject": subject }]);
    for (name, context, slots) in [
        ("Get()", "this", json!([])),
        ("Take(out T)", "this", json!([])),
        ("Make()", "this", slot("vtable", "T[]")),
        ("Count()", "hidden-class", slot("statics", "Shelf<T>")),
        ("Tag<U>.Has(object)", "hidden-class", slot("vtable", "U")),
    ] {
        let method = entry(&report["methods"], "name", &format!("Shop.Shelf<T>.{name}"));
        assert_eq!((&method["shared"], &method["context"]), (&json!(true), &json!(context)), "{name}");
        assert_eq!(method["slots"], slots, "{name}");
    }
    let pair = entry(&report["methods"], "name", "Shop.Shelf<T>.Pair<U>(ref U, int?[][,])");
    assert_eq!(pair["context"], "hidden-method");
    let native = entry(&report["methods"], "name", "Shop.Shelf<T>.Native()");
    assert_eq!((&native["shared"], &native["reason"]["kind"]), (&json!(false), &json!("native")));
    for (row, column, total) in [
        ("newarr", "type_argument", 1),
        ("static-field", "class", 1),
        ("newobj", "other", 2),
        ("sizeof", "other", 0),
    ] {
        assert_eq!(entry(&report["opcodes"], "row", row)[column], json!({ "total": total, "shared": total }));
    }
}

#[test]
fn a_report_says_why_a_method_has_to_know_its_value_type() {
    let scratch = Scratch::new();
    let report = report(&["--sharing", "layout"], &shop(&scratch));
    for (name, kind, words) in [
        ("Make", None, ""),
        // No type with the layout of an int is a byte.
        ("IsByte", None, ""),
        ("Label", Some("call"), "calls a method of T"),
        ("IsInt", Some("comparison"), "typeof(T)"),
        ("AsInt", Some("cast"), "through a box"),
    ] {
        let method = entry(&report["methods"], "name", &format!("Shop.Shelf<T>.{name}()"));
        let (reason, between) = (&method["value_type_reason"], method["shared_between"].as_array().unwrap());
        assert_eq!(
            (reason["kind"].as_str(), between.contains(&json!("value-types"))),
            (kind, kind.is_none()),
            "{name}"
        );
        assert!(reason["text"].as_str().unwrap_or_default().contains(words), "{reason}");
    }
    let inlines = entry(&report["methods"], "name", "Shop.Shelf<T>.Inlines()");
    assert!(inlines["value_type_reason"]["text"].as_str().unwrap().contains("inlines Shelf.IsInt"));
}

#[test]
fn without_run_no_managed_code_runs() {
    let scratch = Scratch::new();
    let program = shop(&scratch);
    let (out, errors) = run("report", &[], &program, &[], 0);
    assert!(!out.contains("constructor ran") && errors.is_empty(), "{out}{errors}");
    assert!(run("report", &[], &program, &["--format", "json"], 1).1.contains("needs --run"));
}

#[test]
fn a_run_groups_instantiations_by_the_body_that_they_shared() {
    let scratch = Scratch::new();
    let program = shop(&scratch);
    let run = &report(&["--run", "--sharing", "layout"], &program)["run"];
    for (shape, method, users) in [
        ("$0", "Get", &["Type", "string"][..]),
        ("$0:int32", "Get", &["Size", "int"]),
        ("$0:float32", "Get", &["float"]),
        ("$0:int32", "Label", &["Size", "int"]),
        ("$0:any", "Make", &["Size", "Type", "float", "int", "string"]),
        ("$0", "Make", &["string"]),
    ] {
        let body = entry(&run["bodies"], "name", &format!("Shop.Shelf<{shape}>.{method}()"));
        let users: Vec<_> = users.iter().map(|user| format!("Shop.Shelf<{user}>.{method}()")).collect();
        assert_eq!(body["instantiations"], json!(users));
    }
    let get = entry(&run["bodies"], "name", "Shop.Shelf<$0>.Get()");
    assert!(get["bytes_saved"].as_i64().unwrap() > 0 && run["bytes_saved_basis"] == "measured");
    assert_eq!(entry(&run["tables"], "name", "Shop.Shelf<$0:any>")["tables"], 5);
    assert!(
        entry(&run["specialized"], "name", "Shop.Shelf<string>.Make()")["native_bytes"].as_u64().unwrap() > 0
    );
    for (name, copies, kind) in [("Make", 2, "heat"), ("Get", 3, "layout")] {
        let method = entry(&run["unshared"], "definition", &format!("Shop.Shelf<T>.{name}()"));
        assert_eq!((&method["copies"], &method["reason"]["kind"]), (&json!(copies), &json!(kind)));
    }
    assert_eq!(report(&["--run", "--sharing", "off"], &program)["run"]["bytes_saved"], 0);
}

#[test]
fn a_program_that_ends_abruptly_is_reported_and_keeps_its_exit_code() {
    let scratch = Scratch::new();
    let program = shop(&scratch);
    for (argument, code, words) in [("exit", 7, "constructor ran"), ("throw", 1, "on purpose")] {
        let (out, errors) = run("report", &["--run", "--format", "json"], &program, &[argument], code);
        let report: Value = serde_json::from_str(&out).unwrap();
        assert!(
            errors.contains(words) && !report["run"]["bodies"].as_array().unwrap().is_empty(),
            "{errors}"
        );
    }
}

#[test]
fn nearly_all_of_monos_generic_methods_are_shared_and_the_others_have_a_reason() {
    for name in ["mscorlib", "System.Core"] {
        let run =
            rgctx().args(["report", "--format", "json", &format!("/usr/lib/mono/4.5/{name}.dll")]).assert();
        let report: Value = serde_json::from_slice(&run.success().get_output().stdout).unwrap();
        let methods = report["methods"].as_array().unwrap();
        let others: Vec<_> = methods.iter().filter(|method| method["shared"] == false).collect();
        assert!(methods.len() > 2000 && others.len() * 100 <= methods.len(), "{others:#?}");
        assert!(others.iter().all(|method| method["reason"]["text"].is_string()));
    }
}

fn odd_names(scratch: &Scratch) -> PathBuf {
    let methods = format!(
        ".method static void Main() {{ .entrypoint ret }}
        .method static void '{ODD_NAME}'<T>() {{ ret }}
        .method static void Wanted<T>() {{ ldc.i4.0 newarr !!0 pop ret }}
        .method static object Busy<T>() {{ ldc.i4.0 newarr !!0[] ldtoken !!0 pop ret }}
        .method static void Invalid<T>() {{ pop ret }}"
    );
    scratch.cil("odd.exe", &methods)
}

#[test]
fn names_stay_text_in_every_format() {
    let scratch = Scratch::new();
    let program = odd_names(&scratch);
    for (format, written) in [
        ("text", r"</code><script>document.title=1</script>|`*x*\u{1b}[31m"),
        ("markdown", r"\<\/code\>\<script\>document.title\=1\<\/script\>\|\`\*x\*\\u\{1b\}\[31m"),
        ("html", r"&lt;/code&gt;&lt;script&gt;document.title=1&lt;/script&gt;|`*x*\u{1b}[31m"),
        ("json", r"</code><script>document.title=1</script>|`*x*\u001b[31m"),
    ] {
        let (out, _) = run("report", &["--format", format], &program, &[], 0);
        assert!(out.contains(written) && !out.contains('\x1b'), "{out}");
    }
}

#[test]
fn markdown_makes_no_link_of_a_name() {
    let scratch = Scratch::new();
    let methods = ".method static void Main() { .entrypoint ret }
        .method static void 'www.example.com `me@example.com` #1 [a](b)'<T>() { ret }";
    let program = scratch.cil("links.exe", methods);
    let (out, _) = run("report", &["--format", "markdown"], &program, &[], 0);
    assert!(
        out.contains(r"| `Program.www.example.com` `` `me@example.com` `` `#1` \[a\]\(b\)\<T\>\(\) |"),
        "{out}"
    );
}

#[test]
fn no_command_prints_a_control_character_from_a_name() {
    let scratch = Scratch::new();
    let name = "odd\\033[2J\\012forged\u{9b}\u{202e}";
    let methods = format!(
        ".method static void Main() {{ .entrypoint call void Program::'{name}'<string>() ret }}
         .method static void '{name}'<T>() {{ ldstr \"{name}\" newobj instance void [mscorlib]System.Exception::.ctor(string) throw }}
         .method static void 'bad{name}'() {{ pop ret }}
         .method static void Show<T>() {{ ldstr \"{name}\" pop call void Program::'{name}'<!!0>() ret }}"
    );
    let program = scratch.cil("odd.exe", &methods);
    let mut outputs = vec![run("run", &[], &program, &[], 1), run("explain", &[], &program, &["Show"], 0)];
    for format in ["text", "markdown", "html", "json"] {
        outputs.push(run("report", &["--run", "--format", format], &program, &[], 1));
    }
    let (faults, _) = run("check", &[], &program, &[], 1);
    assert_eq!(faults.lines().count(), 1, "{faults}");
    outputs.push((faults, String::new()));
    outputs.push(run("check", &[], &scratch.path().join("odd\x1b\nforged"), &[], 1));
    for (out, errors) in outputs {
        let all = format!("{out}{errors}");
        assert!(all.contains("forged") && !all.contains(['\x1b', '\u{9b}', '\u{202e}']), "{all}");
        assert!(!out.contains("\nforged"), "{out}");
    }
}

#[test]
fn what_c_prints_stays_out_of_the_report() {
    let source = r#"class Program {
        [System.Runtime.InteropServices.DllImport("libc")] static extern int puts(string text);
        [System.Runtime.InteropServices.DllImport("libc")] static extern int system(string command);
        static void Main() { puts("<from C>"); system("echo '<from a child>'"); }
    }"#;
    let scratch = Scratch::new();
    let program = scratch.csharp("noisy.exe", source, &[]);
    for format in ["json", "html"] {
        let run = rgctx().args(["report", "--run", "--format", format]).arg(&program).assert().success();
        let [out, errors] =
            [&run.get_output().stdout, &run.get_output().stderr].map(|bytes| String::from_utf8_lossy(bytes));
        assert!(out.contains("noisy") && !out.contains("<from"), "{out}");
        assert!(errors.contains("<from C>") && errors.contains("<from a child>"), "{errors}");
    }
}

#[test]
fn a_constrained_static_call_has_a_row_of_its_own() {
    let scratch = Scratch::new();
    let methods = ".method static void Main() { .entrypoint ret }
        .method static void Make<T>() { constrained. !!0 call void IMade::Make() ret }
        .method static void Show<T>(!!0 item) { ldarga 0 constrained. !!0 callvirt instance string object::ToString() pop ret }
      } .class interface abstract IMade { .method public static abstract virtual void Make() { }";
    let report = report(&[], &scratch.cil("static.exe", methods));
    assert_eq!(
        entry(&report["opcodes"], "row", "static-call")["type_argument"],
        json!({ "total": 1, "shared": 1 })
    );
}

#[test]
fn a_type_that_is_local_to_a_file_has_the_name_in_its_source() {
    let scratch = Scratch::new();
    let methods = format!(
        ".method static void Main() {{ .entrypoint ret }}
      }} .class '<Program>F{}__Ring`1'<T> {{ .method static void Turn() {{ ret }}",
        "0A".repeat(32)
    );
    assert_eq!(report(&[], &scratch.cil("local.exe", &methods))["methods"][0]["name"], "Ring<T>.Turn()");
}

#[test]
fn an_invalid_method_is_reported_with_its_fault() {
    let scratch = Scratch::new();
    let report = report(&[], &odd_names(&scratch));
    let reason = &entry(&report["methods"], "name", "Program.Invalid<T>()")["reason"];
    assert!(
        reason["kind"] == "error" && reason["text"].as_str().unwrap().contains("stack is empty"),
        "{reason}"
    );
}

#[test]
fn in_a_browser_the_page_filters_and_sorts() {
    const USER: &str = r#"<script>
        const table = [...document.querySelectorAll("table.names")].at(-1), input = document.querySelector("input");
        const shown = () => [...table.tBodies[0].rows].filter((row) => !row.hidden).map((row) => row.cells[3].textContent);
        const byName = table.tHead.querySelectorAll("button")[3];
        byName.click();
        const first = shown()[1];
        byName.click();
        const last = shown()[0];
        input.value = "wANTED";
        input.dispatchEvent(new Event("input"));
        const facts = [first, last, shown(), document.scripts.length, document.querySelectorAll("figure code").length];
        document.body.textContent = document.title.slice(0, 7) + " " + facts.join(" ").replaceAll("<T>", "");
    </script>"#;
    let scratch = Scratch::new();
    let (html, _) = run("report", &["--format", "html"], &odd_names(&scratch), &[], 0);
    let page = scratch.write("report.html", html + USER);
    let mut browser = Command::new("chromium");
    browser.args(["--headless", "--dump-dom", "--disable-gpu", "--no-first-run"]);
    browser.args(["--disable-background-networking", "--disable-component-update", "--disable-sync"]);
    // Chromium does not start its sandbox as root.
    browser.args((page.metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
    browser.arg(format!("--user-data-dir={}", scratch.path().join("profile").display())).arg(page);
    let dom = String::from_utf8(browser.output().expect("this test needs chromium").stdout).unwrap();
    assert!(dom.contains("Generic Program.Busy() Program.Wanted() Program.Wanted() 2 1"), "{dom}");
}

#[test]
fn explain_labels_each_lookup_at_each_stage() {
    let scratch = Scratch::new();
    let (out, _) = run("explain", &["--sharing", "layout"], &shop(&scratch), &["Shelf<Size>.Make"], 0);
    assert_eq!(out.matches("slot 1: vtable of $0:int32[]").count(), 3, "{out}");
    for words in
        ["Shop.Shelf<$0:int32>.Make()", "ldc.i4.3\n", "newarr T", "vtable of Size[]", "miss: fills slot 1"]
    {
        assert!(out.contains(words), "{words} in: {out}");
    }
}

#[test]
fn explain_refuses_arguments_that_break_a_constraint() {
    let scratch = Scratch::new();
    let methods =
        ".method static void Main() { .entrypoint ret } .method static void Hold<class T>() { ret }";
    let (_, message) = run("explain", &[], &scratch.cil("hold.exe", methods), &["Hold<int>"], 1);
    assert!(message.contains("constraint"), "{message}");
}

#[test]
fn explain_takes_names_as_people_write_them() {
    let scratch = Scratch::new();
    let program = shop(&scratch);
    for (name, code, words) in [
        ("Make", 0, "Shelf<object>.Make()"),
        ("Shop.Shelf`1::Make", 0, "Shelf<object>.Make()"),
        ("Shop.Shelf<T>.Pair<U>(ref U, int?[][,])", 0, "Shelf<object>.Pair<object>"),
        ("Shelf<int?>.Tag<List<string[]>>.Has", 0, "Shelf<int?>.Tag<List<string[]>>.Has(object)"),
        ("Shelf<(int, string)>.Make", 0, "Shelf<ValueTuple<int, string>>.Make()"),
        ("Shelf<int>.Label", 0, "it calls a method of T"),
        ("Shelf..ctor", 0, "Shelf<T>.Shelf()"),
        ("Shelf<int>.Take(out T)", 0, "Shelf<int>.Take(out int)"),
        ("Main", 0, "context        none"),
        ("shelf.mkae", 1, "Shop.Shelf.Make"),
        ("Shelf<Strng>.Make", 1, "Type not found: 'Strng'"),
        ("Shelf<int, int>.Make", 1, "No overload fits"),
        ("Native", 1, "has no CIL"),
    ] {
        let (out, errors) = run("explain", &["--sharing", "layout"], &program, &[name], code);
        assert!(out.contains(words) || errors.contains(words), "{name}: {out}{errors}");
    }
}
