//! `rgctx bundle`: a program runs from its bundle, with no other class library in reach.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::command::rgctx;
use crate::support::program::{MCS, Program};
use crate::support::repository;

fn case(folder: &str, name: &str) -> Program {
    let programs = Program::all_in(&repository("tests/cases").join(folder)).unwrap();
    programs.into_iter().find(|program| program.name == name).unwrap()
}

/// Each file below a folder, by its path from there, with its size.
fn files(folder: &Path) -> Vec<(PathBuf, u64)> {
    let mut all = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        match entry.metadata().unwrap() {
            it if it.is_dir() => {
                all.extend(
                    files(&entry.path())
                        .into_iter()
                        .map(|(path, size)| (Path::new(&entry.file_name()).join(path), size)),
                );
            }
            it => all.push((entry.file_name().into(), it.len())),
        }
    }
    all
}

fn has(bundle: &Path, name: &str) -> bool {
    files(bundle).iter().any(|(path, _)| path.ends_with(name))
}

fn write(program: &Path, bundle: &Path, options: &[&str]) -> assert_cmd::assert::Assert {
    rgctx().arg("bundle").arg(program).arg("--output").arg(bundle).args(options).assert()
}

fn run(bundle: &Path, program: &str) -> assert_cmd::assert::Assert {
    rgctx().env_clear().current_dir(bundle).args(["run", "--class-library", ".", program]).assert()
}

#[cfg(target_pointer_width = "64")]
#[test]
fn a_program_that_uses_json_runs_from_under_40_megabytes() {
    let (program, scratch) = (case("dotnet", "orders-round-trip-through-json"), tempfile::tempdir().unwrap());
    let (bundle, name) = (scratch.path(), format!("{}.dll", program.name));
    write(&program.assembly().unwrap(), bundle, &[]).success();
    let size: u64 = files(bundle).iter().map(|(_, size)| size).sum();
    assert!(size < 40_000_000, "{size}");
    for (name, is_needed) in [
        ("libSystem.Native.so", true),
        ("licences/LICENSE.txt", true),
        ("System.Net.Http.dll", false),
        ("libcoreclr.so", false),
        ("libhostpolicy.so", false),
    ] {
        assert_eq!(has(bundle, name), is_needed, "{name}");
    }
    run(bundle, &name).success().stdout(program.expected_stdout().unwrap());
}

#[test]
fn a_bundle_has_the_programs_libraries_and_what_is_included_for_reflection() {
    const MAIN: &str = r#"class Program { static void Main() {
        System.Console.WriteLine(Greeter.Text + " " + (System.Type.GetType("System.Numerics.BigInteger, System.Numerics") != null));
        System.Console.WriteLine(System.Globalization.CultureInfo.CurrentCulture.Name.Length + " " + typeof(object).Assembly.Location);
    } }"#;
    let scratch = tempfile::tempdir().unwrap();
    let folder = &scratch.path().canonicalize().unwrap();
    for (name, source, flag) in [
        ("Greeter.cs", r#"public class Greeter { public static string Text = "hello"; }"#, "-target:library"),
        ("Unused.cs", "public class Unused { }", "-target:library"),
        ("Main.cs", MAIN, "-reference:Greeter.dll"),
    ] {
        fs::write(folder.join(name), source).unwrap();
        MCS.run(&folder.join(name), folder, &[flag]).unwrap();
    }
    let program = folder.join("Main.exe");
    for (name, options, is_found, has_icu) in [
        ("plain", &[][..], "False", false),
        ("more", &["--include", "System.Numerics"], "True", false),
        #[cfg(target_pointer_width = "64")]
        ("dotnet", &["--class-library", "dotnet", "--include", "System.Numerics"], "True", true),
    ] {
        let bundle = folder.join(name);
        write(&program, &bundle, options).success();
        assert!(bundle.join("licences").is_dir() && !has(&bundle, "Unused.dll"));
        // It has been told to do without, if it would use ICU.
        assert_eq!(has(&bundle, "Main.runtimeconfig.json"), has_icu);
        let output =
            String::from_utf8(run(&bundle, "Main.exe").success().get_output().stdout.clone()).unwrap();
        assert!(output.starts_with(&format!("hello {is_found}\n0 {}/", bundle.display())), "{output}");
    }

    let refusal = |bundle: &str, options| {
        String::from_utf8(
            write(&program, &folder.join(bundle), options).failure().get_output().stderr.clone(),
        )
    };
    assert!(refusal("plain", &[]).unwrap().contains("the folder is not empty"));
    assert!(refusal("none", &["--include", "Missing"]).unwrap().contains("no assembly 'Missing' to include"));
    assert!(refusal("none", &["--content", "missing"]).unwrap().contains("Could not read 'missing'"));
    assert!(!folder.join("none").exists());
    assert!(refusal("half", &["--licence", "missing"]).unwrap().contains("'missing'"));
    assert_eq!(fs::read_dir(folder.join("half")).unwrap().count(), 0);

    // No build has made this folder, so its other files are only mentioned.
    let source = folder.join("Main.cs");
    let said = write(&program, &folder.join("half"), &["--content", source.to_str().unwrap()]).success();
    let said = String::from_utf8_lossy(&said.get_output().stdout);
    assert!(said.contains("Its content is 'Main.cs'.\nBeside the program, and left out: 'Greeter.cs', 'Unused.cs', 'Unused.dll'."), "{said}");
}

#[cfg(target_pointer_width = "64")]
#[test]
fn a_bundle_of_a_build_has_its_content_and_finds_what_is_included_by_name() {
    const MAIN: &str = r#"using System; class Program { static void Main() {
        Console.WriteLine(System.IO.File.ReadAllText("data/level one.txt") + " " + Activator.CreateInstance(Type.GetType("Far, Far", true))
            + " " + System.Reflection.Assembly.LoadFrom("plugins/Near.dll").CreateInstance("Near"));
    } }"#;
    const NEAR: &str = "public class Near { public override string ToString() { return System.Numerics.BigInteger.One.ToString(); } }";
    const LIST: &str = r#"{ "runtimeTarget": { "name": "net" }, "targets": { "net": { "Main/1.0.0": { "runtime": { "Main.exe": {} } } } } }"#;
    let scratch = tempfile::tempdir().unwrap();
    let (folder, build) = (scratch.path(), scratch.path().join("my build"));
    for (name, source, flags, place) in [
        ("Main", MAIN, &[][..], "my build/Main.exe"),
        ("Near", NEAR, &["-target:library", "-reference:System.Numerics"], "my build/plugins/Near.dll"),
        ("Far", "public class Far { }", &["-target:library"], "Far.dll"),
    ] {
        let (file, place) = (folder.join(format!("{name}.cs")), folder.join(place));
        fs::write(&file, source).unwrap();
        MCS.run(&file, folder, flags).unwrap();
        fs::create_dir_all(place.parent().unwrap()).unwrap();
        fs::rename(folder.join(place.file_name().unwrap()), place).unwrap();
    }
    let others = [
        ("Main.deps.json", LIST, true),
        ("data/level one.txt", "level", true),
        ("appsettings.json", "{}", true),
        ("Other.dll", "", false),
        ("Other", "", false),
        ("Other.deps.json", "", false),
        ("publish/Main.exe", "", false),
        ("runtimes/win-x64/native/other.dll", "", false),
        (".hidden", "", false),
    ];
    for (name, text, _) in others {
        fs::create_dir_all(build.join(name).parent().unwrap()).unwrap();
        fs::write(build.join(name), text).unwrap();
    }
    std::os::unix::fs::symlink(".", build.join("data/loop")).unwrap();
    let (bundle, far) = (build.join("dist"), folder.join("Far.dll"));
    write(
        &build.join("Main.exe"),
        &bundle,
        &["--class-library", "dotnet", "--include", far.to_str().unwrap()],
    )
    .success();
    for (name, _, is_taken) in others {
        assert_eq!(bundle.join(name).exists(), is_taken, "{name}");
    }
    run(&bundle, "Main.exe").success().stdout("level Far 1\n");
}

#[test]
fn a_program_on_monos_library_runs_from_its_bundle() {
    let (program, scratch) = (case("programs", "pinvoke-libc"), tempfile::tempdir().unwrap());
    write(&program.assembly().unwrap(), scratch.path(), &[]).success();
    run(scratch.path(), "pinvoke-libc.exe").success().stdout(program.expected_stdout().unwrap());
}
