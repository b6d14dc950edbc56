//! An ASP.NET Core application on Kestrel. The SDK builds it, but may lack the framework that runs it.

use std::fs;
use std::path::PathBuf;

use libtest_mimic::{Failed, Trial};
use serde_json::json;

use crate::support::command::{Run, patient, rgctx};
use crate::support::dotnet::Sdk;
use crate::support::repository;
use crate::support::scratch::Scratch;

/// Names the folder of a `dotnet` that has Microsoft.AspNetCore.App, if that of the SDK has not.
const ROOT: &str = "RGCTX_ASPNET_ROOT";

pub fn trials() -> Vec<Trial> {
    vec![Trial::test("dotnet::web::kestrel-answers-on-loopback", kestrel)]
}

fn kestrel() -> Result<(), Failed> {
    let (sdk, scratch) = (Sdk::get()?, Scratch::new());
    let references = sdk.pack("Microsoft.AspNetCore.App.Ref")?;
    let flags: Vec<_> = references.iter().map(|file| format!("-reference:{}", file.display())).collect();
    let flags: Vec<_> = flags.iter().map(String::as_str).collect();
    let program = scratch
        .write("web.dll", fs::read(sdk.compile_as_new_project(&repository("tests/dotnet/web.cs"), &flags)?)?);
    let framework = json!({"name": "Microsoft.AspNetCore.App", "version": "10.0.0"});
    scratch.write("web.runtimeconfig.json", json!({"runtimeOptions": {"framework": framework}}).to_string());

    let root = std::env::var_os(ROOT).map_or_else(|| sdk.host().with_file_name(""), PathBuf::from);
    let expected =
        Run::of(patient(&root.join("dotnet").to_string_lossy()).arg(&program).current_dir(scratch.path()))?;
    expected.expect_exit_code(0)?;
    let run = Run::of(rgctx().arg("run").arg(&program).env("DOTNET_ROOT", root).current_dir(scratch.path()))?;
    run.expect_stdout(&expected.stdout())?;
    run.expect_exit_code(0)
}
