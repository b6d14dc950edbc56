//! MSBuild on rgctx prints and writes what it does on `dotnet`.

use std::fs;

use libtest_mimic::{Failed, Trial};

use crate::support::command::{Run, rgctx};
use crate::support::dotnet::Sdk;
use crate::support::scratch::Scratch;

const PROJECT: &str = r#"<Project>
  <PropertyGroup><Name>World</Name><Loud>$(Name.ToUpper())-$([MSBuild]::Add(1, 2))</Loud></PropertyGroup>
  <ItemGroup><Letter Include="a;b;c" Kind="x" /></ItemGroup>
  <Target Name="Build">
    <Message Importance="high" Text="Hello $(Loud) @(Letter->'%(Identity).%(Kind)')" />
    <RemoveDir Directories="out" />
    <MakeDir Directories="out" />
    <WriteLinesToFile File="out/lines.txt" Lines="@(Letter)" />
    <Copy SourceFiles="out/lines.txt" DestinationFiles="out/copy.txt" />
    <Exec Command="cat out/copy.txt" />
    <Warning Text="careful" />
  </Target>
</Project>"#;

pub fn trials() -> Vec<Trial> {
    vec![Trial::test("dotnet::msbuild::simple-tasks", simple_tasks)]
}

fn simple_tasks() -> Result<(), Failed> {
    let (sdk, scratch) = (Sdk::get()?, Scratch::new());
    let (project, copy) = (scratch.write("simple.proj", PROJECT), scratch.path().join("out/copy.txt"));
    let mut on_rgctx = rgctx();
    on_rgctx.arg("run");
    let mut printed = Vec::new();
    for mut host in [sdk.dotnet(), on_rgctx] {
        host.arg(sdk.tools().join("MSBuild.dll")).args(["-nologo", "-verbosity:minimal"]).arg(&project);
        let run = Run::of(host.current_dir(scratch.path()))?;
        run.expect_exit_code(0)?;
        printed.push(run.stdout());
        assert_eq!(fs::read_to_string(&copy)?, "a\nb\nc\n");
        fs::remove_file(&copy)?;
    }
    assert!(printed[0].contains("Hello WORLD-3 a.x;b.x;c.x"), "{}", printed[0]);
    assert_eq!(printed[0], printed[1]);
    Ok(())
}
