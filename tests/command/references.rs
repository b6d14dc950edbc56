//! References to other frameworks than Mono's, `rgctx check`, and the files that `dotnet build` leaves beside a
//! program. These tests write the CIL themselves, and need no SDK.

use std::path::{Path, PathBuf};

use crate::support::command::rgctx;
use crate::support::program::ILASM;
use crate::support::repository;
use crate::support::scratch::Scratch;

const STANDARD: &str = "netstandard { .ver 2:1:0:0 }";

/// A program that refers to one framework assembly, for which `[F]` stands.
fn program(scratch: &Scratch, framework: &str, types: &str, main: &str) -> PathBuf {
    let source = format!(
        ".assembly extern {framework}\n.assembly program {{ }}\n{types}\n\
         .class Program extends [F]System.Object {{ .method static void Main() {{ .entrypoint\n{main}\nret }} }}"
    );
    let name = framework.split(' ').next().unwrap();
    let source = scratch.write("program.il", source.replace("[F]", &format!("[{name}]")));
    ILASM.run(&source, scratch.path(), &["/output:program.exe"]).unwrap();
    scratch.path().join("program.exe")
}

/// What the command prints on both streams, once it has ended with `code`.
#[track_caller]
fn output(args: &[&str], assembly: &Path, code: i32) -> String {
    let run = rgctx().args(args).arg(assembly).assert().code(code);
    String::from_utf8([&run.get_output().stdout[..], &run.get_output().stderr].concat()).unwrap()
}

#[test]
fn framework_references_resolve_with_facades_and_without() {
    let (scratch, mono) = (Scratch::new(), Path::new("/usr/lib/mono/4.5"));
    let bare = scratch.path().join("bare");
    std::fs::create_dir(&bare).unwrap();
    for part in ["mscorlib.dll", "System.dll", "System.Core.dll"] {
        std::os::unix::fs::symlink(mono.join(part), bare.join(part)).unwrap();
    }
    let main = r#"
        ldc.i4.1 ldc.i4.4 call class [F]System.Collections.Generic.IEnumerable`1<int32> [F]System.Linq.Enumerable::Range(int32, int32)
        newobj instance void class [F]System.Collections.Generic.SortedSet`1<int32>::.ctor(class [F]System.Collections.Generic.IEnumerable`1<!0>)
        callvirt instance !0 class [F]System.Collections.Generic.SortedSet`1<int32>::get_Max()
        call void [F]System.Console::WriteLine(int32)"#;
    for framework in ["netstandard { .ver 2:0:0:0 }", STANDARD, "System.Runtime { .ver 4:1:0:0 }"] {
        let program = program(&scratch, framework, "", main);
        for library in [mono, &bare] {
            assert_eq!(output(&["run", "--class-library", library.to_str().unwrap()], &program, 0), "4\n");
        }
    }
}

#[test]
fn check_lists_each_missing_thing_once_and_runs_nothing() {
    let scratch = Scratch::new();
    let types = ".assembly extern Absent { }";
    let main = r#"
        ldstr "started" call void [F]System.Console::WriteLine(string)
        ldc.r8 1 call float64 [F]System.Math::BitIncrement(float64) pop
        ldsfld int32 [F]System.String::Nothing pop
        call void [F]System.Half::First() call void [F]System.Half::Second()
        call void [Absent]Widget::Make()
        ldc.i4.1 ldc.i4.1 newobj instance void [F]System.String::.ctor(char, int32) pop"#;
    let program = program(&scratch, STANDARD, types, main);
    let listed = output(&["check"], &program, 1);
    let missing = ["System.Math.BitIncrement(System.Double)", "String.Nothing", "System.Half", "Absent"];
    assert!(missing.iter().all(|name| listed.contains(name)), "{listed}");
    assert_eq!(listed.lines().count(), missing.len(), "{listed}");
    assert!(output(&["run"], &program, 1).contains(missing[0]));
}

#[test]
fn check_is_silent_about_a_complete_assembly() {
    for assembly in ["examples/shared-generics.exe", "tests/conformance/conformance.exe"] {
        assert_eq!(output(&["check"], &repository(assembly), 0), "");
    }
}

#[test]
fn a_launcher_or_a_reference_assembly_names_the_file_to_pass() {
    let scratch = Scratch::new();
    let main = "class P { static void Main() { } }";
    let marked = format!("[assembly: System.Runtime.CompilerServices.ReferenceAssembly] {main}");
    let reference = std::fs::read(scratch.csharp("My.App.dll", &marked, &[])).unwrap();
    let real = scratch.write("bin/Debug/My.App.dll", "");
    for wrong in
        [scratch.write("bin/Debug/My.App", b"\x7fELF"), scratch.write("obj/Debug/ref/My.App.dll", reference)]
    {
        let message = output(&["run"], &wrong, 1);
        assert!(message.contains(&format!("pass '{}' instead", real.display())), "{message}");
    }
    assert!(output(&["run"], &scratch.write("App.csproj", "<Project/>"), 1).contains("dotnet build"));
}

#[test]
fn a_malformed_inline_array_is_refused() {
    let scratch = Scratch::new();
    for (length, fields) in [
        ("00 00 00 00", ".field int32 a"),
        ("02 00 00 00", ".field int32 a .field int32 b"),
        ("FF FF FF 7F", ".field object a"),
    ] {
        let types = format!(
            ".class sequential sealed Buffer extends [F]System.ValueType {{ .custom instance void \
             [F]System.Runtime.CompilerServices.InlineArrayAttribute::.ctor(int32) = (01 00 {length} 00 00) {fields} }}"
        );
        let message = output(&["run"], &program(&scratch, STANDARD, &types, "sizeof Buffer pop"), 1);
        assert!(message.contains("Could not load type 'Buffer'"), "{message}");
    }
}

#[test]
fn a_module_is_initialised_before_its_first_use_from_another() {
    let scratch = Scratch::new();
    let library = r#".assembly extern mscorlib { } .assembly Boxes { }
        .method static specialname rtspecialname void .cctor() { ldc.i4.7 stsfld int32 Box::Value ret }
        .class public Box extends [mscorlib]System.Object {
          .field public static int32 Value
          .method public static int32 Get() { ldsfld int32 Box::Value ret } }"#;
    ILASM.run(&scratch.write("library.il", library), scratch.path(), &["/dll", "/output:Boxes.dll"]).unwrap();
    for first_use in ["ldsfld int32 [Boxes]Box::Value", "call int32 [Boxes]Box::Get()"] {
        let main = format!("{first_use} call void [F]System.Console::WriteLine(int32)");
        let program = program(&scratch, "mscorlib { }", ".assembly extern Boxes { }", &main);
        for specialization in ["on", "off"] {
            assert_eq!(output(&["run", "--specialize", specialization], &program, 0), "7\n");
        }
    }
}
