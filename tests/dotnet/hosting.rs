//! What a build leaves beside a program means on rgctx what it means to `dotnet`.

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::{Failed, Trial};
use rgctx::{ClassLibrary, Config, Runtime};
use serde_json::json;

use super::expect_output;
use crate::support::command::{Run, patient};
use crate::support::dotnet::Sdk;
use crate::support::repository;
use crate::support::scratch::Scratch;

const EXPECTED: &str = "\
runtimes/unix/lib/net8.0/Greeting.dll
de/Greeting.resources.dll
unlisted
42 green 3 10.0.0.0
deployed.deps.json
started by path
started by exec
started as itself
";

pub fn trials() -> Vec<Trial> {
    vec![
        Trial::test("dotnet::hosting::assets-and-properties-are-those-of-the-lists", with_lists),
        Trial::test("dotnet::hosting::a-self-contained-program-has-its-own-framework", self_contained),
        Trial::test("dotnet::hosting::a-program-for-framework-runs-on-request", for_framework),
        Trial::test("dotnet::hosting::a-host-s-plug-in-has-its-own-list", in_host),
    ]
}

/// A program for .NET 8 with a package that has assets for several platforms, and an outdated part of the framework.
fn deploy(scratch: &Scratch) -> Result<PathBuf, Failed> {
    let built = Sdk::get()?.compile_as_new_project(&repository("tests/dotnet/deployed.cs"), &[])?;
    let greeting = fs::read(scratch.csharp("Greeting.dll", "", &[]))?;
    for platform in ["unix", "win"] {
        scratch.write(&format!("runtimes/{platform}/lib/net8.0/Greeting.dll"), &greeting);
    }
    let satellite = r#"[assembly: System.Reflection.AssemblyCulture("de")]"#;
    scratch.write(
        "de/Greeting.resources.dll",
        fs::read(scratch.csharp("Greeting.resources.dll", satellite, &[]))?,
    );
    scratch.csharp("Unlisted.dll", "", &[]);
    scratch.write("System.Linq.dll", "outdated");
    let native = scratch.write("runtimes/linux-x64/native/libanswer.so", "");
    let source = scratch.write("answer.c", "int answer(void) { return 42; }");
    Run::of(patient("cc").args(["-shared", "-o"]).args([native, source]))?.expect_exit_code(0)?;

    let package = json!({"type": "package", "serviceable": false, "sha512": ""});
    let list = json!({
        "runtimeTarget": {"name": ".NETCoreApp,Version=v8.0"},
        "targets": {".NETCoreApp,Version=v8.0": {
            "deployed/1.0.0": {"runtime": {"deployed.dll": {}}},
            "System.Linq/4.3.0": {"runtime": {"lib/netstandard1.6/System.Linq.dll": {"assemblyVersion": "4.1.1.0"}}},
            "Greeting/1.0.0": {
                "runtime": {"lib/net8.0/Greeting.dll": {}},
                "resources": {"lib/net8.0/de/Greeting.resources.dll": {"locale": "de"}},
                "runtimeTargets": {
                    "runtimes/unix/lib/net8.0/Greeting.dll": {"rid": "unix", "assetType": "runtime"},
                    "runtimes/win/lib/net8.0/Greeting.dll": {"rid": "win", "assetType": "runtime"},
                    "runtimes/linux-x64/native/libanswer.so": {"rid": "linux-x64", "assetType": "native"},
                    "runtimes/linux-arm64/native/libanswer.so": {"rid": "linux-arm64", "assetType": "native"},
                },
            },
        }},
        "libraries": {"deployed/1.0.0": package, "System.Linq/4.3.0": package, "Greeting/1.0.0": package},
    });
    let options = json!({
        "framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"},
        "configProperties": {"Colour": "green", "Size": 3},
    });
    scratch.write("deployed.deps.json", list.to_string());
    scratch.write("deployed.runtimeconfig.json", json!({ "runtimeOptions": options }).to_string());
    Ok(scratch.write("deployed.dll", fs::read(built)?))
}

fn with_lists() -> Result<(), Failed> {
    let scratch = Scratch::new();
    let program = deploy(&scratch)?;
    let mut dotnet = Sdk::get()?.dotnet();
    dotnet.env("DOTNET_ROLL_FORWARD", "Major").env_remove("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT");
    Run::of(dotnet.arg(&program))?.expect_stdout(EXPECTED)?;
    expect_output(&[], &program, &[], EXPECTED)
}

/// A program for .NET Framework that prints the file of its core assembly.
fn core_printer(scratch: &Scratch) -> PathBuf {
    let source = "class P { static void Main() { System.Console.Write(typeof(object).Assembly.Location); } }";
    scratch.csharp("core.exe", source, &[])
}

fn core_of(options: &[&str], program: &Path) -> Result<PathBuf, Failed> {
    let run = Run::of(crate::support::command::rgctx().arg("run").args(options).arg(program))?;
    run.expect_exit_code(0)?;
    Ok(run.stdout().into())
}

fn for_framework() -> Result<(), Failed> {
    let (scratch, root) = (Scratch::new(), Sdk::get()?.host().with_file_name(""));
    let program = core_printer(&scratch);
    assert!(core_of(&[], &program)?.ends_with("mscorlib.dll"));
    for library in ["dotnet", &root.to_string_lossy()] {
        assert!(core_of(&["--class-library", library], &program)?.ends_with("System.Private.CoreLib.dll"));
    }
    Ok(())
}

fn self_contained() -> Result<(), Failed> {
    let scratch = Scratch::new();
    let program = core_printer(&scratch);
    let installed = core_of(&["--class-library", "dotnet"], &program)?;
    for file in fs::read_dir(installed.with_file_name(""))? {
        let file = file?;
        fs::copy(file.path(), scratch.path().join(file.file_name()))?;
    }
    let options = json!({"includedFrameworks": [{"name": "Microsoft.NETCore.App", "version": "10.0.0"}]});
    scratch.write("core.runtimeconfig.json", json!({ "runtimeOptions": options }).to_string());
    assert_eq!(core_of(&[], &program)?, fs::canonicalize(scratch.path())?.join("System.Private.CoreLib.dll"));
    Ok(())
}

fn in_host() -> Result<(), Failed> {
    let scratch = Scratch::new();
    let runtime = Runtime::new(Config::new().class_library(ClassLibrary::Dotnet).property("Colour", "red"))?;
    runtime.load(deploy(&scratch)?)?;
    let colour: rgctx::Object =
        runtime.find_type("System.AppContext")?.call::<(String,), _>("GetData", ("Colour",))?;
    assert_eq!(colour.call::<(), String>("ToString", ())?, "red");
    let greeting: rgctx::Object =
        runtime.find_type("System.Reflection.Assembly")?.call::<(String,), _>("Load", ("Greeting",))?;
    assert!(
        greeting.call::<(), String>("get_Location", ())?.ends_with("runtimes/unix/lib/net8.0/Greeting.dll")
    );
    Ok(())
}
