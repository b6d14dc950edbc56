//! A new user's first projects, made and built by the `dotnet` command.

use libtest_mimic::{Failed, Trial};

use super::{expect_nothing_missing, expect_output};
use crate::support::command::{Run, rgctx};
use crate::support::dotnet::Sdk;
use crate::support::scratch::Scratch;

const LIBRARY: &str = r#"
namespace Shapes;
public record Box<T>(T Item) { public string Label => $"{typeof(T).Name}:{Item,3}"; }
public static class Setup {
    public static string State = "unready";
    [System.Runtime.CompilerServices.ModuleInitializer] internal static void Run() => Console.WriteLine("library");
}"#;

const PROGRAM: &str = r#"
using Shapes;
Console.WriteLine($"{Setup.State} {new Box<int>(7).Label} {new Box<string>("a") with { Item = args[0] }}");"#;

pub fn trials() -> Vec<Trial> {
    vec![
        Trial::test("dotnet::projects::a-new-console-project-runs", || new_console(Sdk::get()?)),
        Trial::test("dotnet::projects::the-readme-s-program-runs", || readme_program(Sdk::get()?)),
        Trial::test("dotnet::projects::a-referenced-library-is-found", || with_library(Sdk::get()?)),
    ]
}

fn dotnet(sdk: &Sdk, scratch: &Scratch, line: &str) -> Result<(), Failed> {
    Run::of(sdk.dotnet().current_dir(scratch.path()).args(line.split(' ')))?.expect_exit_code(0)
}

fn new_console(sdk: &Sdk) -> Result<(), Failed> {
    let scratch = Scratch::new();
    dotnet(sdk, &scratch, "new console --output My.App --no-restore --no-update-check")?;
    for configuration in ["Debug", "Release"] {
        dotnet(sdk, &scratch, &format!("build My.App --configuration {configuration}"))?;
        let built = |root: &str, file: &str| {
            scratch.path().join(format!("My.App/{root}/{configuration}/net10.0/{file}"))
        };
        let program = built("bin", "My.App.dll");
        expect_output(&[], &program, &[], "Hello, World!\n")?;
        expect_nothing_missing(&program)?;
        for wrong in [built("bin", "My.App"), built("obj", "ref/My.App.dll")] {
            let refusal = rgctx().arg("run").arg(wrong).assert().code(1);
            let message = String::from_utf8_lossy(&refusal.get_output().stderr);
            assert!(message.contains(&format!("pass '{}' instead", program.display())), "{message}");
        }
    }
    Ok(())
}

fn readme_program(sdk: &Sdk) -> Result<(), Failed> {
    const OUTPUT: &str = "Score { Name = Bo, Points = 35 }; 42; 0.75\n";
    let (source, readme) =
        (include_str!("../../examples/scores/Program.cs"), include_str!("../../README.md"));
    assert!(readme.contains(source) && readme.contains(OUTPUT));
    let scratch = Scratch::new();
    scratch.write("Program.cs", source);
    scratch.write("scores.csproj", include_str!("../../examples/scores/scores.csproj"));
    dotnet(sdk, &scratch, "build --output built")?;
    expect_output(&[], &scratch.path().join("built/scores.dll"), &[], OUTPUT)
}

fn with_library(sdk: &Sdk) -> Result<(), Failed> {
    let scratch = Scratch::new();
    dotnet(sdk, &scratch, "new console --output App --no-restore --no-update-check")?;
    dotnet(sdk, &scratch, "new classlib --output Shapes --no-restore --no-update-check")?;
    dotnet(sdk, &scratch, "add App reference Shapes")?;
    scratch.write("Shapes/Class1.cs", LIBRARY);
    scratch.write("App/Program.cs", PROGRAM);
    for configuration in ["Debug", "Release"] {
        dotnet(sdk, &scratch, &format!("build App --configuration {configuration}"))?;
        let folder = scratch.path().join(format!("App/bin/{configuration}/net10.0"));
        let expected = "library\nunready Int32:  7 Box { Item = b, Label = String:  b }\n";
        expect_output(&[], &folder.join("App.dll"), &["b"], expected)?;
        expect_nothing_missing(&folder.join("Shapes.dll"))?;
    }
    Ok(())
}
