//! A program for .NET gets that class library, or is told what to install or choose. No .NET is needed to see that.

use std::path::{Path, PathBuf};

use rgctx::{Config, Error, Runtime};

use crate::support::command::rgctx;
use crate::support::program::ILASM;
use crate::support::scratch::Scratch;

/// A program for .NET 10, with this `runtimeOptions` if any.
fn program(scratch: &Scratch, options: Option<&str>) -> PathBuf {
    let source = ".assembly extern System.Runtime { .ver 10:0:0:0 } .assembly app { }
        .class Program extends [System.Runtime]System.Object { .method static void Main() { .entrypoint ret } }";
    ILASM.run(&scratch.write("app.il", source), scratch.path(), &["/output:app.exe"]).unwrap();
    if let Some(options) = options {
        scratch.write(
            "app.runtimeconfig.json",
            format!("\u{feff}// \"\n{{\"runtimeOptions\": /**/ {options}}}"),
        );
    }
    scratch.path().join("app.exe")
}

fn needing(version: &str) -> String {
    format!(r#"{{"framework": {{"name": "Microsoft.NETCore.App", "version": "{version}"}}}}"#)
}

/// The files by which a framework is known, with no assembly among them.
fn install(scratch: &Scratch, version: &str) {
    for file in ["Microsoft.NETCore.App.deps.json", "System.Private.CoreLib.dll"] {
        scratch.write(&format!("root/shared/Microsoft.NETCore.App/{version}/{file}"), "{}");
    }
}

fn refusal(command: &str, program: &Path, variable: &str, folder: &Path) -> String {
    let mut rgctx = rgctx();
    rgctx.env_remove("DOTNET_ROOT").env_remove("DOTNET_ROOT_X64").env_remove("DOTNET_ROLL_FORWARD");
    let run = rgctx.env(variable, folder).arg(command).arg(program).assert().code(1);
    String::from_utf8_lossy(&run.get_output().stderr).into_owned()
}

#[test]
fn each_command_says_what_to_install() {
    let scratch = Scratch::new();
    let advice =
        if cfg!(target_arch = "x86_64") { "dotnet-runtime=10.0" } else { "Install rgctx for x86-64" };
    for command in ["run", "check", "report"] {
        let message = refusal(command, &program(&scratch, None), "DOTNET_ROOT", scratch.path());
        assert!(message.contains(advice), "{message}");
    }
}

#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = ".NET's library is for x86-64")]
fn the_newest_framework_that_fits_is_chosen() {
    let scratch = Scratch::new();
    for version in ["8.0.15", "10.0.2", "10.0.10", "10.0.11-rc.1", "11.0.0"] {
        install(&scratch, version);
    }
    let pinned = needing("10.0.2").replacen('{', r#"{"rollForward": "Disable", "#, 1);
    let web = r#"{"frameworks": [{"name": "Microsoft.AspNetCore.App", "version": "8.0.0"}]}"#;
    for (options, expected) in [
        (needing("6.0.0"), "10.0.10/System.Private.CoreLib.dll"),
        (pinned, "10.0.2/System.Private.CoreLib.dll"),
        (needing("10.0.20"), "Microsoft.NETCore.App 10.0.20 is needed, and only"),
        (needing("11.0.0"), "build it for net10.0"),
        (needing("ten"), "that is no version"),
        (web.to_owned(), "dotnet-aspnetcore=10.0"),
        ("{".to_owned(), "app.runtimeconfig.json': EOF while parsing an object at line 2"),
    ] {
        let message =
            refusal("run", &program(&scratch, Some(&options)), "DOTNET_ROOT", &scratch.path().join("root"));
        assert!(message.contains(expected), "{options}: {message}");
    }
}

#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = ".NET's library is for x86-64")]
fn the_dotnet_on_the_path_is_followed_through_its_link() {
    let scratch = Scratch::new();
    install(&scratch, "10.0.1");
    std::os::unix::fs::symlink(scratch.write("root/dotnet", ""), scratch.path().join("dotnet")).unwrap();
    let message = refusal("run", &program(&scratch, None), "PATH", scratch.path());
    assert!(message.contains("10.0.1/System.Private.CoreLib.dll"), "{message}");
}

#[test]
fn a_host_that_has_not_chosen_is_told_to() {
    let (scratch, runtime) = (Scratch::new(), Runtime::new(Config::new()).unwrap());
    let refused = runtime.load(program(&scratch, None));
    assert!(matches!(&refused, Err(Error::Load(why)) if why.contains("ClassLibrary::Dotnet")), "{refused:?}");
}
