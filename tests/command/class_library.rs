//! Which class libraries the command accepts, and how little Mono's needs from its surroundings.

use std::fs;
use std::path::Path;

use crate::support::command::rgctx;
use crate::support::compiler::{csharp_programs, expect_the_bytes_of_mono};
use crate::support::repository;
use crate::support::scratch::Scratch;

const MONO: &str = "/usr/lib/mono/4.5";

#[track_caller]
fn assert_refused(library: &Scratch, reason: &str) {
    let program = repository("examples/shared-generics.exe");
    let run = rgctx().args(["run", "--class-library"]).arg(library.path()).arg(program).assert().code(1);
    let message = String::from_utf8_lossy(&run.get_output().stderr);
    assert!(message.contains(reason) && message.contains("6.8 or 6.12"), "{message}");
}

#[test]
fn a_folder_without_a_known_mscorlib_is_refused() {
    let library = Scratch::new();
    assert_refused(&library, "has no mscorlib.dll");

    library.write("mscorlib.dll", fs::read(repository("corlib/mscorlib.dll")).unwrap());
    assert_refused(&library, "is not one that Mono runs on");

    let mut other = fs::read(Path::new(MONO).join("mscorlib.dll")).unwrap();
    let version: Vec<u8> = "ABB721D6-116A".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let start = other.windows(version.len()).position(|bytes| bytes == version).unwrap();
    other[start] = b'0';
    library.write("mscorlib.dll", other);
    assert_refused(&library, "another version of Mono");
}

#[test]
fn the_culture_is_invariant_under_any_locale() {
    let source = r#"class Program { static void Main() {
        System.Console.Write("[{0}] {1:N1} {2}", System.Globalization.CultureInfo.CurrentCulture, 1234.5, "i\u00e9".ToUpper());
    } }"#;
    let scratch = Scratch::new();
    let program = scratch.csharp("program.exe", source, &[]);
    for locale in ["C", "de_DE.UTF-8", "tr_TR.ISO-8859-9", "nonsense"] {
        let mut command = rgctx();
        command
            .args(["run", "--class-library", MONO])
            .arg(&program)
            .envs([("LANG", locale), ("LC_ALL", locale)]);
        command.assert().success().stdout("[] 1,234.5 I\u{c9}");
    }
}

#[test]
fn the_machine_configuration_is_monos_where_that_is_installed() {
    let source = r#"class Program { static void Main() {
        System.Console.WriteLine(System.IO.File.Exists(System.Runtime.InteropServices.RuntimeEnvironment.SystemConfigurationFile));
        System.Console.WriteLine(System.Configuration.ConfigurationManager.AppSettings["colour"]);
    } }"#;
    let scratch = Scratch::new();
    let program = scratch.csharp("program.exe", source, &["-r:System.Configuration"]);
    let settings =
        r#"<configuration><appSettings><add key="colour" value="green"/></appSettings></configuration>"#;
    scratch.write("program.exe.config", settings);
    rgctx().args(["run", "--class-library", MONO]).arg(program).assert().success().stdout("True\ngreen\n");
}

#[test]
fn an_unhandled_exception_shows_exact_instantiations() {
    let source = "class Box<T> { public void Open<U>(U key) { throw new System.FormatException(); } }
    class Program { static void Main() {
        try { new Box<string>().Open(new int[0]); }
        catch (System.Exception inner) { throw new System.Exception(inner.TargetSite.Name, inner); }
    } }";
    let scratch = Scratch::new();
    let program = scratch.csharp("program.exe", source, &[]);
    let run = rgctx().args(["run", "--class-library", MONO]).arg(program).assert().code(1);
    let message = String::from_utf8_lossy(&run.get_output().stderr);
    for phrase in [
        "Exception: Open",
        "at Box`1[System.String].Open[System.Int32[]] (System.Int32[])",
        "at Program.Main",
    ] {
        assert!(message.contains(phrase), "{phrase} in: {message}");
    }
}

/// What Debian's libmono-system-core4.0-cil installs, with the packages that it depends on.
const SMALLEST_INSTALLATION: &[&str] = &[
    "mscorlib",
    "System",
    "System.Core",
    "System.Configuration",
    "System.Numerics",
    "System.Security",
    "System.Xml",
    "Mono.Security",
];

#[test]
fn the_smallest_installation_is_enough_and_no_native_library_of_mono_is_loaded() {
    let source = r#"using System; using System.IO; using System.Linq; using System.Threading.Tasks;
    class Program { static void Main() {
        Directory.CreateDirectory("folder");
        File.WriteAllText("folder/a.xml", "<a><b>1.5</b><b>2.25</b></a>");
        File.Move("folder/a.xml", "folder/b.xml");
        var document = new System.Xml.XmlDocument();
        document.Load(Directory.GetFiles("folder").Single());
        var numbers = document.SelectNodes("//b").Cast<System.Xml.XmlNode>().Select(b => double.Parse(b.InnerText));
        Console.WriteLine(Task.Run(() => numbers.AsQueryable().Sum(n => n * 3)).Result);
        Console.WriteLine(Guid.NewGuid() != Guid.Empty);
        var files = File.ReadLines("/proc/self/maps").Where(line => line.Contains("/")).Select(Path.GetFileName).ToList();
        Console.WriteLine("{0} {1}", files.Any(file => file.StartsWith("libc.")), files.Any(file => file.StartsWith("libmono")));
        Console.WriteLine(AppDomain.CurrentDomain.GetAssemblies().Any(it => it.Location.StartsWith("/usr/lib/mono")));
    } }"#;
    let (library, scratch) = (Scratch::new(), Scratch::new());
    for file in SMALLEST_INSTALLATION.iter().map(|name| format!("{name}.dll")) {
        library.write(&file, fs::read(Path::new(MONO).join(&file)).unwrap());
    }
    let program = scratch.csharp("program.exe", source, &[]);
    let mut command = rgctx();
    command.current_dir(scratch.path()).args(["run", "--class-library"]).arg(library.path()).arg(program);
    command.assert().success().stdout("11.25\nTrue\nTrue False\nFalse\n");
}

/// The target `compiler` does this for every program.
#[test]
fn the_csharp_compiler_writes_the_same_bytes_as_on_mono() {
    for (folder, name) in [("tests/cases/programs", "async-pipeline"), ("tests/cases/runtime", "conversions")]
    {
        let programs = csharp_programs(folder).unwrap();
        expect_the_bytes_of_mono(programs.iter().find(|program| program.name == name).unwrap()).unwrap();
    }
}
