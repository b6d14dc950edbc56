//! What a program's `.config` file does.

use std::fs;
use std::os::unix::fs::symlink;

use super::{PRINTS_VERSION, Trial, build, copy, signed_library};
use crate::support::command::rgctx;
use crate::support::scratch::Scratch;

/// A whole file around the contents of `<assemblyBinding>`.
pub fn binding(contents: &str) -> String {
    format!(
        "<configuration><runtime><assemblyBinding xmlns=\"urn:schemas-microsoft-com:asm.v1\">\
         {contents}</assemblyBinding></runtime></configuration>"
    )
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn private_paths_are_read_from_files_as_people_save_them() {
    let scratch = Scratch::new();
    build(&scratch, "app/a&b/Lib.dll", "public class Lib { public static int Version() { return 1; } }", &[]);
    build(&scratch, "app/p.exe", PRINTS_VERSION, &["-r:app/a&b/Lib.dll"]);
    copy(&scratch, "app/a&b/Lib.dll", "app/x/lib/Lib.dll");
    copy(&scratch, "app/a&b/Lib.dll", "outside/Lib.dll");
    let probing = |path: &str| binding(&format!("<probing privatePath=\"{path}\"/>"));
    let (plain, trial) = (probing("x/lib"), Trial::new(&scratch, "app/p.exe"));
    let declared =
        |encoding: &str| format!("\u{feff}<?xml version=\"1.0\" encoding=\"{encoding}\"?>\r\n{plain}");
    for (file, expected) in [
        (declared("utf-8").into_bytes(), "1\n"),
        ([b"<!-- caf\xe9 -->", plain.as_bytes()].concat(), "1\n"),
        (probing("none;x/../x/lib").into_bytes(), "1\n"),
        (plain.replace("</runtime></configuration>", "</run").into_bytes(), "1\n"),
        (binding("<!-- <probing privatePath=\"x/lib\"/> -->").into_bytes(), "missing\n"),
        (probing("../outside").into_bytes(), "missing\n"),
        (Vec::new(), "missing\n"),
        (b"\0\xff<<>&".to_vec(), "missing\n"),
    ] {
        scratch.write("app/p.exe.config", file);
        trial.prints(expected);
    }
    // Mono does not read these.
    for file in [
        utf16(&declared("utf-16"), u16::to_le_bytes),
        utf16(&declared("utf-16"), u16::to_be_bytes),
        format!("\n  <?xml version='1.0'?>{}", plain.replace('"', "'")).into_bytes(),
        probing("a&amp;b").into_bytes(),
        probing(r"x\lib").into_bytes(),
        format!("{}{plain}", "<a>".repeat(100_000)).into_bytes(),
    ] {
        scratch.write("app/p.exe.config", file);
        trial.prints_on_rgctx("1\n");
    }
}

#[test]
fn a_reference_is_redirected_to_another_version_or_place() {
    let scratch = Scratch::new();
    let token = signed_library(&scratch, "v1/Lib.dll", 1);
    signed_library(&scratch, "v2/Lib.dll", 2);
    build(&scratch, "app/p.exe", PRINTS_VERSION, &["-r:v1/Lib.dll"]);
    for version in [1, 2] {
        let cached = format!("lib/mono/gac/Lib/{version}.0.0.0__{token}/Lib.dll");
        copy(&scratch, &format!("v{version}/Lib.dll"), &cached);
    }
    let configure = |token: &str, contents: &str| {
        let identity =
            format!("<assemblyIdentity name=\"Lib\" publicKeyToken=\"{token}\" culture=\"neutral\"/>");
        scratch.write(
            "app/p.exe.config",
            binding(&format!("<dependentAssembly>{identity}{contents}</dependentAssembly>")),
        );
    };
    let redirect = |old: &str| format!("<bindingRedirect oldVersion=\"{old}\" newVersion=\"2.0.0.0\"/>");
    let prefix = [("MONO_GAC_PREFIX", scratch.path().to_str().unwrap())];
    for (token, old, expected) in [
        (token.as_str(), "1.0.0.0", "2\n"),
        (&token, "0.0.0.0-1.5.0.0", "2\n"),
        (&token, "1.0.0.1-1.5.0.0", "1\n"),
        ("0123456789abcdef", "1.0.0.0", "1\n"),
    ] {
        configure(token, &redirect(old));
        Trial::new(&scratch, "app/p.exe").with(&prefix).prints(expected);
    }
    // Mono ignores `<codeBase>`.
    let places = format!(
        "<codeBase version=\"1.0.0.0\" href=\"..\\v1\\Lib.dll\"/><codeBase version=\"2.0.0.0\" href=\"file://{}/v2/Lib.dll\"/>",
        scratch.path().display()
    );
    for (contents, expected) in [(places.clone(), "1\n"), (redirect("1.0.0.0") + &places, "2\n")] {
        configure(&token, &contents);
        Trial::new(&scratch, "app/p.exe").prints_on_rgctx(expected);
    }
}

#[test]
fn a_dllmap_renames_libraries_and_functions_for_its_own_assembly() {
    let scratch = Scratch::new();
    let library = r#"public class Lib { [System.Runtime.InteropServices.DllImport("own")] public static extern int abs(int x);
        [System.Runtime.InteropServices.DllImport("later", EntryPoint = "abs")] public static extern int Foreign(int x); }"#;
    build(&scratch, "Lib.dll", library, &[]);
    scratch
        .write("Lib.dll.config", r#"<configuration><dllmap dll="own" target="libc.so.6"/></configuration>"#);
    let imports =
        ["Case.DLL", "exact", "linux", "windows", "negated", "listed", "later", "cpu", "words", "intl"];
    let declare = |(index, name)| {
        format!("[DllImport(\"{name}\", EntryPoint = \"abs\")] static extern int F{index}(int x);")
    };
    let source = format!(
        r#"using System; using System.Runtime.InteropServices;
        class P {{
            {}
            [DllImport("entries")] static extern int Magnitude(int x);
            static void Show(Func<int, int> call) {{
                try {{ Console.Write(call(-1)); }} catch (DllNotFoundException) {{ Console.Write("-"); }}
            }}
            static void Main() {{ {} Console.Write(" "); Show(Magnitude); Show(Lib.abs); Show(Lib.Foreign); }}
        }}"#,
        imports.iter().enumerate().map(declare).collect::<String>(),
        (0..imports.len()).map(|index| format!("Show(F{index});")).collect::<String>(),
    );
    build(&scratch, "p.exe", &source, &["-r:Lib.dll"]);
    scratch.write(
        "p.exe.config",
        r#"<configuration>
          <dllmap dll="i:case.dll" target="libc.so.6"/>
          <dllmap dll="EXACT" target="libc.so.6"/>
          <dllmap dll="linux" os="linux" target="libc.so.6"/>
          <dllmap dll="windows" os="windows" target="libc.so.6"/>
          <dllmap dll="negated" os="!windows,linux" target="libc.so.6"/>
          <dllmap dll="listed" os="osx,linux" cpu="x86,x86-64" wordsize="32,64" target="libc.so.6"/>
          <dllmap dll="later" target="absent.so"/>
          <dllmap dll="later" target="libc.so.6"/>
          <dllmap dll="cpu" cpu="arm" target="libc.so.6"/>
          <dllmap dll="words" wordsize="16" target="libc.so.6"/>
          <dllmap dll="entries"><dllentry dll="libc.so.6" name="Magnitude" target="abs"/></dllmap>
        </configuration>"#,
    );
    Trial::new(&scratch, "p.exe").prints("1-1--11--1 11-");
}

#[test]
fn the_standard_sections_are_known_with_mono_s_settings_and_without() {
    let scratch = Scratch::new();
    let source = r#"
        using System; using System.Configuration;
        class P { static void Main() { Console.WriteLine(ConfigurationManager.AppSettings["colour"] + ConfigurationManager.ConnectionStrings["db"].ConnectionString); } }"#;
    build(&scratch, "p.exe", source, &["-r:System.Configuration"]);
    let file = r#"<configuration>
          <startup><supportedRuntime version="v4.0"/></startup>
          <appSettings><add key="colour" value="grün"/></appSettings>
          <connectionStrings><add name="db" connectionString="!"/></connectionStrings>
          <system.net><defaultProxy enabled="false"/><mailSettings><smtp from="a@b.example"/></mailSettings></system.net>
          <system.web><compilation debug="true"/></system.web>
          <system.serviceModel><bindings/></system.serviceModel>
          <system.data/><system.codedom/><system.transactions/><system.runtime.caching/><system.runtime.remoting/>
        </configuration>"#;
    // The library alone, with no settings around it.
    let bare = scratch.path().join("prefix/lib/mono/4.5");
    fs::create_dir_all(&bare).unwrap();
    for part in fs::read_dir("/usr/lib/mono/4.5").unwrap().map(Result::unwrap) {
        symlink(part.path(), bare.join(part.file_name())).unwrap();
    }
    let trial = Trial::new(&scratch, "p.exe");
    for bytes in [file.as_bytes().to_vec(), utf16(&format!("\u{feff}{file}"), u16::to_le_bytes)] {
        scratch.write("p.exe.config", bytes);
        trial.prints("grün!\n");
        trial.check(rgctx().args(["run", "--class-library"]).arg(&bare), "grün!\n");
    }
}
