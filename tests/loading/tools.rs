//! Mono's own tools do on rgctx what they do on Mono.

use std::fs;
use std::path::{Path, PathBuf};

use super::{build, signed_library};
use crate::support::command::{patient, rgctx};
use crate::support::scratch::Scratch;

const XBUILD: &str = "../xbuild/14.0/bin/xbuild.exe";

/// Every file below a folder, with its contents or the target of its link.
fn snapshot(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let describe = |path: PathBuf| match fs::read_link(&path) {
        Ok(target) => vec![(path, target.into_os_string().into_encoded_bytes())],
        Err(_) if path.is_dir() => snapshot(&path),
        Err(_) => vec![(path.clone(), fs::read(path).unwrap())],
    };
    paths.into_iter().flat_map(describe).collect()
}

/// Runs the commands on Mono, and then on rgctx in the same folder as it was at first. Both must print the same,
/// end in the same way, and leave the same files. Returns what they print.
#[track_caller]
fn compare(scratch: &Scratch, commands: &[&str]) -> String {
    let before = snapshot(scratch.path());
    let [on_mono, on_rgctx] = [true, false].map(|is_mono| {
        fs::remove_dir_all(scratch.path()).unwrap();
        fs::create_dir(scratch.path()).unwrap();
        for (path, bytes) in &before {
            scratch.write(path.to_str().unwrap(), bytes);
        }
        let printed: String = commands.iter().map(|line| run(scratch, is_mono, line)).collect();
        (printed, snapshot(scratch.path()))
    });
    assert_eq!(on_rgctx.0, on_mono.0);
    for (ours, theirs) in on_rgctx.1.iter().zip(&on_mono.1) {
        assert!(ours == theirs, "{} differs from {}", ours.0.display(), theirs.0.display());
    }
    assert_eq!(on_rgctx.1.len(), on_mono.1.len());
    on_mono.0
}

/// What a command prints, without the lines that tell the time, and its exit code.
fn run(scratch: &Scratch, is_mono: bool, line: &str) -> String {
    let mut command = if is_mono { patient("mono") } else { rgctx() };
    let (tool, args) = line.split_once(' ').unwrap();
    command
        .args((!is_mono).then_some("run"))
        .arg(Path::new("/usr/lib/mono/4.5").join(tool))
        .args(args.split(' '));
    let output = command.current_dir(scratch.path()).env("HOME", scratch.path()).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    let lines =
        text.lines().filter(|line| !line.starts_with("Build started") && !line.starts_with("Time Elapsed"));
    format!("$ {line}\n{}\n{}\n", lines.collect::<Vec<_>>().join("\n"), output.status)
}

#[test]
fn sn_makes_keys_and_signs_and_verifies() {
    let scratch = Scratch::new();
    let made = run(&scratch, false, "sn.exe -k key.snk");
    assert_eq!(made.replace("key.snk", "other.snk"), run(&scratch, true, "sn.exe -k other.snk"));
    let token = signed_library(&scratch, "Lib.dll", 1);
    build(&scratch, "Late.dll", "", &["-keyfile:key.snk", "-delaysign+"]);
    let printed = compare(
        &scratch,
        &[
            "sn.exe -p key.snk public.snk",
            "sn.exe -t public.snk",
            "sn.exe -tp public.snk",
            "sn.exe -T Lib.dll",
            "sn.exe -e Lib.dll extracted.snk",
            "sn.exe -v Lib.dll",
            "sn.exe -v Late.dll",
            "sn.exe -R Late.dll other.snk",
            "sn.exe -R Late.dll key.snk",
            "sn.exe -vf Late.dll",
            "sn.exe -i key.snk container",
            "sn.exe -d container",
        ],
    );
    assert!(printed.contains(&token) && printed.contains("Assembly Late.dll is strongnamed."), "{printed}");
}

#[test]
fn gacutil_lists_installs_and_removes() {
    let scratch = Scratch::new();
    let token = signed_library(&scratch, "Lib.dll", 1);
    signed_library(&scratch, "Other.dll", 2);
    build(&scratch, "Weak.dll", "", &[]);
    let printed = compare(
        &scratch,
        &[
            "gacutil.exe -l",
            "gacutil.exe -l System.Core",
            "gacutil.exe -i Lib.dll -root own -package demo",
            "gacutil.exe -i Other.dll -root own",
            "gacutil.exe -i Weak.dll -root own",
            "gacutil.exe -l -root own",
            "gacutil.exe -u Other -root own",
            "gacutil.exe -l -root own",
        ],
    );
    assert!(
        printed.contains(&format!("Lib, Version=1.0.0.0, Culture=neutral, PublicKeyToken={token}")),
        "{printed}"
    );
}

#[test]
fn mono_api_info_and_ikdasm_describe_a_library() {
    let library = "/usr/lib/mono/4.5/System.Numerics.dll";
    let commands = ["mono-api-info.exe", "ikdasm.exe"].map(|tool| format!("{tool} {library}"));
    let printed = compare(&Scratch::new(), &[&commands[0], &commands[1]]);
    assert!(printed.contains("<class name=\"BigInteger\"") && printed.contains("ldarg.0"));
}

#[test]
fn xbuild_runs_tasks() {
    let scratch = Scratch::new();
    scratch.write(
        "tasks.proj",
        r#"<Project DefaultTargets="Go" xmlns="http://schemas.microsoft.com/developer/msbuild/2003">
          <PropertyGroup><Who>world</Who></PropertyGroup>
          <ItemGroup><Input Include="*.proj"/></ItemGroup>
          <Target Name="Go">
            <Message Text="Hello, $(Who.ToUpper()): @(Input)" Importance="high"/>
            <MakeDir Directories="out"/>
            <Exec Command="echo one &amp;&amp; echo two &gt; two.txt" WorkingDirectory="out"/>
            <Copy SourceFiles="@(Input)" DestinationFolder="out"/>
            <WriteLinesToFile File="out/lines.txt" Lines="a;b"/>
          </Target>
          <Target Name="Fail"><Exec Command="exit 3"/></Target>
        </Project>"#,
    );
    let commands = ["/version", "tasks.proj", "tasks.proj /t:Fail"].map(|args| format!("{XBUILD} {args}"));
    let printed = compare(&scratch, &commands.each_ref().map(String::as_str));
    assert!(
        printed.contains("Hello, WORLD: tasks.proj") && printed.contains("exited with code: 3"),
        "{printed}"
    );
}

#[test]
fn xbuild_builds_a_program_and_the_library_that_it_refers_to() {
    let scratch = Scratch::new();
    let project = |name: &str, kind: &str, items: &str| {
        let text = format!(
            r#"<Project ToolsVersion="4.0" DefaultTargets="Build" xmlns="http://schemas.microsoft.com/developer/msbuild/2003">
              <PropertyGroup>
                <OutputType>{kind}</OutputType><AssemblyName>{name}</AssemblyName><OutputPath>bin</OutputPath>
                <TargetFrameworkVersion>v4.5</TargetFrameworkVersion>
              </PropertyGroup>
              <ItemGroup><Reference Include="System"/><Reference Include="System.Xml"/><Compile Include="*.cs"/>{items}</ItemGroup>
              <Import Project="$(MSBuildToolsPath)\Microsoft.CSharp.targets"/>
            </Project>"#
        );
        scratch.write(&format!("{name}/{name}.csproj"), text);
    };
    project("Lib", "Library", r#"<EmbeddedResource Include="text.txt"/>"#);
    project("App", "Exe", r#"<ProjectReference Include="..\Lib\Lib.csproj"/>"#);
    scratch.write("Lib/text.txt", "text");
    scratch.write("Lib/Lib.cs", "public class Lib { public static string Text = \"built\"; }");
    scratch.write(
        "App/App.cs",
        "class App { static void Main() { int unused; System.Console.WriteLine(Lib.Text); } }",
    );
    let printed = compare(&scratch, &[&format!("{XBUILD} App/App.csproj")]);
    assert!(printed.contains("Build succeeded.") && printed.contains("CS0168"), "{printed}");
    rgctx().arg("run").arg(scratch.path().join("App/bin/App.exe")).assert().success().stdout("built\n");
}
