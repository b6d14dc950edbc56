//! Where a name is looked for, and which assembly a path gives.

use std::fs;
use std::os::unix::fs::symlink;

use super::{PRINTS_VERSION, Trial, build, copy, signed_library};
use crate::support::command::patient;
use crate::support::scratch::Scratch;

#[test]
fn the_program_s_folder_comes_before_mono_path_and_that_before_the_cache() {
    let scratch = Scratch::new();
    for version in 1..=4 {
        signed_library(&scratch, &format!("v{version}/Lib.dll"), version);
    }
    build(&scratch, "app/p.exe", PRINTS_VERSION, &["-r:v1/Lib.dll"]);
    let prefix = scratch.path().join("prefix").display().to_string();
    let install = |library: &str| {
        let root = format!("{prefix}/lib");
        patient("gacutil")
            .current_dir(scratch.path())
            .args(["-i", library, "-root", &root])
            .assert()
            .success();
    };
    let both = [("MONO_GAC_PREFIX", prefix.as_str()), ("MONO_PATH", "prefix:v3")];
    let trial = |variables| Trial::new(&scratch, "app/p.exe").with(variables);
    install("v2/Lib.dll");
    trial(&both[..1]).prints("missing\n");
    install("v1/Lib.dll");
    trial(&both[..1]).prints("1\n");
    trial(&both).prints("3\n");
    copy(&scratch, "v4/Lib.dll", "app/Lib/Lib.dll");
    trial(&both).prints("4\n");
}

#[test]
fn the_installed_cache_has_versions_side_by_side() {
    let scratch = Scratch::new();
    let source = r#"
        using System; using System.IO; using System.Reflection;
        class P {
            static void Show(Assembly it) { Console.WriteLine(it.GetName().Version + " " + it.GlobalAssemblyCache); }
            static void Main() {
                Show(Assembly.LoadWithPartialName("Microsoft.Build.Engine"));
                foreach (int version in new[] { 12, 14, 4 })
                    Show(Assembly.Load("Mono.XBuild.Tasks, Version=" + version + ".0.0.0, Culture=neutral, PublicKeyToken=0738eb9f132ed756"));
                // A publisher's policy.
                Show(Assembly.Load("Newtonsoft.Json, Version=5.0.0.0, Culture=neutral, PublicKeyToken=b9a188c8922137c6"));
                Console.WriteLine(typeof(Uri).Assembly.Location);
                Show(typeof(P).Assembly);
            }
        }"#;
    build(&scratch, "p.exe", source, &[]);
    Trial::new(&scratch, "p.exe").prints(
        "4.0.0.0 True\n12.0.0.0 True\n14.0.0.0 True\n4.0.0.0 True\n6.0.0.0 True\n\
         /usr/lib/mono/gac/System/4.0.0.0__b77a5c561934e089/System.dll\n0.0.0.0 False\n",
    );
}

#[test]
fn a_link_gives_a_program_its_base_and_the_file_gives_its_settings() {
    let scratch = Scratch::new();
    build(&scratch, "lib/Lib.dll", "public class Lib { }", &[]);
    let source = r#"
        using System; using System.IO;
        class P {
            static void Main() {
                var domain = AppDomain.CurrentDomain;
                foreach (string path in new[] { typeof(Lib).Assembly.Location, typeof(P).Assembly.CodeBase,
                        domain.BaseDirectory, domain.SetupInformation.ConfigurationFile })
                    Console.WriteLine(path.Replace(Environment.CurrentDirectory, ""));
                Console.WriteLine(domain.FriendlyName);
            }
        }"#;
    build(&scratch, "real/p.exe", source, &["-r:lib/Lib.dll"]);
    scratch.write("real/p.exe.config", super::configuration::binding(r#"<probing privatePath="lib"/>"#));
    symlink("real/p.exe", scratch.path().join("first")).unwrap();
    symlink("first", scratch.path().join("second.exe")).unwrap();
    Trial::new(&scratch, "second.exe")
        .prints("/lib/Lib.dll\nfile:///real/p.exe\n/\n/real/p.exe.config\nsecond.exe\n");
}

#[test]
fn references_are_found_beside_a_link_and_beside_its_file() {
    let scratch = Scratch::new();
    build(&scratch, "Lib.dll", "public class Lib { public static int Version() { return 1; } }", &[]);
    build(&scratch, "store/p.exe", PRINTS_VERSION, &["-r:Lib.dll"]);
    symlink("store/p.exe", scratch.path().join("p.exe")).unwrap();
    Trial::new(&scratch, "p.exe").prints("1\n");
    fs::rename(scratch.path().join("Lib.dll"), scratch.path().join("store/Lib.dll")).unwrap();
    // Mono looks only beside the link.
    Trial::new(&scratch, "p.exe").prints_on_rgctx("1\n");
}

#[test]
fn each_way_of_loading_has_its_own_idea_of_the_same_assembly() {
    let scratch = Scratch::new();
    signed_library(&scratch, "v1/Lib.dll", 1);
    signed_library(&scratch, "v2/Lib.dll", 2);
    build(&scratch, "a b/Plain.dll", "public class Plain { }", &[]);
    build(&scratch, "de/p.resources.dll", "[assembly: System.Reflection.AssemblyCulture(\"de\")]", &[]);
    build(&scratch, "extra/Extra.dll", "", &[]);
    for (from, to) in [("v1/Lib.dll", "copy/Lib.dll"), ("a b/Plain.dll", "copy/Plain.dll")] {
        copy(&scratch, from, to);
    }
    symlink("v1/Lib.dll", scratch.path().join("link.dll")).unwrap();
    fs::copy("/usr/lib/mono/4.5/System.dll", scratch.path().join("copy/System.dll")).unwrap();
    let source = r#"
        using System; using System.IO; using System.Reflection;
        class P {
            static void Show(string what, Func<object> get) {
                try { Console.WriteLine(what + " " + get()); } catch (Exception e) { Console.WriteLine(what + " " + e.GetType().Name); }
            }
            static void Main() {
                Assembly one = Assembly.LoadFrom("v1/Lib.dll"), plain = Assembly.LoadFrom("a b/Plain.dll");
                Show("link", () => Assembly.LoadFrom("link.dll") == one);
                Show("copy", () => Assembly.LoadFrom("copy/Lib.dll") == one);
                Show("unsigned copy", () => Assembly.LoadFrom("copy/Plain.dll") == plain);
                Show("version", () => Assembly.LoadFrom("v2/Lib.dll") == one);
                Show("name", () => Assembly.Load(one.FullName) == one);
                Show("other name", () => Assembly.Load(one.FullName.Replace("=1.0", "=2.0")).GetName().Version);
                Show("url", () => Assembly.LoadFrom(plain.CodeBase) == plain);
                Show("file", () => Assembly.LoadFile(one.Location) == one);
                Show("copied file", () => Assembly.LoadFile(Path.GetFullPath("copy/Lib.dll")) == one);
                Show("bytes", () => Assembly.Load(File.ReadAllBytes("v1/Lib.dll")) == one);
                Show("framework", () => typeof(Uri).Assembly == Assembly.LoadFrom("copy/System.dll"));
                Show("reflection", () => Assembly.ReflectionOnlyLoadFrom("extra/Extra.dll").ReflectionOnly);
                Show("not by name", () => Assembly.Load("Extra"));
                AppDomain.CurrentDomain.AppendPrivatePath("extra");
                Show("appended", () => Assembly.Load("Extra").ReflectionOnly);
                Show("satellite", () => Path.GetFileName(Path.GetDirectoryName(Assembly.Load("p.resources, Culture=de").Location)));
                Show("no satellite", () => Assembly.Load("p.resources, Culture=fr"));
                Show("absent", () => Assembly.LoadFrom("absent.dll"));
                Show("text", () => Assembly.LoadFrom("source.cs"));
            }
        }"#;
    build(&scratch, "p.exe", source, &[]);
    Trial::new(&scratch, "p.exe").prints(
        "link True\ncopy True\nunsigned copy True\nversion False\nname True\nother name 2.0.0.0\nurl True\n\
         file True\ncopied file False\nbytes False\nframework True\nreflection True\n\
         not by name FileNotFoundException\nappended False\nsatellite de\nno satellite FileNotFoundException\n\
         absent FileNotFoundException\ntext BadImageFormatException\n",
    );
}

#[test]
fn no_name_or_key_earns_an_assembly_the_library_s_internal_calls() {
    let scratch = Scratch::new();
    signed_library(&scratch, "Lib.dll", 1);
    let library = "using System.Runtime.CompilerServices;
        namespace System { public class GC { [MethodImpl(MethodImplOptions.InternalCall)] public static extern string GetMaxGeneration(); } }";
    let program = r#"
        using System; using System.Reflection;
        class P {
            static void Main() {
                foreach (string name in new[] { "mscorlib", "System.Core" }) {
                    var method = Assembly.LoadFile(System.IO.Path.GetFullPath("own/" + name + ".dll")).GetType("System.GC").GetMethod("GetMaxGeneration");
                    try { method.Invoke(null, null); } catch (Exception e) { Console.WriteLine(e.GetBaseException().GetType().Name); }
                }
            }
        }"#;
    for name in ["mscorlib", "System.Core"] {
        build(&scratch, &format!("own/{name}.dll"), library, &["-keyfile:key.snk"]);
    }
    build(&scratch, "p.exe", program, &[]);
    Trial::new(&scratch, "p.exe").prints_on_rgctx(&"MissingMethodException\n".repeat(2));
}
