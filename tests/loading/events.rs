//! `AssemblyResolve` and its kin.

use super::{Trial, build, copy};
use crate::support::command::patient;
use crate::support::scratch::Scratch;

/// Builds an assembly in the folder `far` for each name, and returns the flags that refer to them.
fn far_libraries(scratch: &Scratch, libraries: &[(&str, &str)]) -> Vec<String> {
    let add = |&(name, source): &(&str, &str)| {
        build(scratch, &format!("far/{name}.dll"), source, &[]);
        format!("-r:far/{name}.dll")
    };
    libraries.iter().map(add).collect()
}

fn program(scratch: &Scratch, source: &str, references: &[String]) {
    let usings = "using System; using System.IO; using System.Linq; using System.Reflection;
        using System.Collections.Generic; using System.Runtime.CompilerServices;";
    let flags: Vec<_> = references.iter().map(String::as_str).collect();
    build(scratch, "p.exe", &format!("{usings}{source}"), &flags);
}

#[test]
fn a_handler_supplies_a_reference_whatever_needs_it() {
    let scratch = Scratch::new();
    let references = far_libraries(
        &scratch,
        &[(
            "Far",
            "public class Base { public virtual int N() { return 1; } public static int Get() { return 2; } }
             public struct Pair { public int A, B; }
             public interface IFar { int N(); }
             public class Failure : System.Exception { }
             public enum Colour { Red, Green }
             public class MarkAttribute : System.Attribute { }",
        )],
    );
    let source = r#"
        class Derived : Base { }
        class Holder { public Pair Pair; }
        class Static { public static Pair Pair; }
        class Implementer : IFar { public int N() { return 3; } }
        class Signature { public static Base Take(Pair pair) { return null; } }
        class Virtual { public virtual int Take(Pair pair) { return 0; } public virtual int Plain() { return 4; } }
        class Override : Virtual { public override int Take(Pair pair) { return 5; } }
        class Generic<T> { public static string Name() { return new List<KeyValuePair<T, Pair>>().Count.ToString(); } }
        [Mark] class Marked { }
        class Boxed : Attribute { public object Value; public Boxed(object value) { Value = value; } }
        [Boxed(Colour.Green)] class WithEnum { }
        class Uses {
            static int Small() { return Base.Get(); }
            public static object Call() { return Small(); }
            public static object BaseType() { return new Derived().N(); }
            public static object Field() { return new Holder().Pair.A; }
            public static object StaticField() { return Static.Pair.B; }
            public static object Interface() { return new Implementer().N(); }
            public static object Local() { Pair pair; pair.A = pair.B = 6; return pair.Equals(null); }
            public static object Catch() { try { throw new Exception(); } catch (Failure) { return 0; } catch { return 7; } }
            public static object Overriding() { Virtual v = new Override(); return v.Plain() + v.Take(new Pair()); }
            public static object Shared() { return Generic<string>.Name(); }
            public static object OtherThread() { return System.Threading.Tasks.Task.Run(() => Base.Get()).Result; }
            public static object ReflectBase() { return Type.GetType("Derived").BaseType; }
            public static object ReflectField() { return Type.GetType("Holder").GetField("Pair").FieldType; }
            public static object ReflectReturn() { return Type.GetType("Signature").GetMethod("Take").ReturnType; }
            public static object ReflectInterface() { return Type.GetType("Implementer").GetInterfaces()[0]; }
            public static object Activate() { return Activator.CreateInstance(Type.GetType("Derived")); }
            public static object Attribute() { return Type.GetType("Marked").GetCustomAttributes(false)[0]; }
            public static object AttributeData() { return Type.GetType("Marked").GetCustomAttributesData()[0]; }
            public static object AttributeValue() { return Type.GetType("WithEnum").GetCustomAttribute<Boxed>().Value; }
            public static object AllTypes() { return typeof(P).Assembly.GetTypes().Count(it => it.BaseType?.Name == "Base"); }
            public static object ByName() { return Type.GetType("Pair, Far"); }
        }
        class P {
            static void Main() {
                var askers = new HashSet<string>();
                AppDomain.CurrentDomain.AssemblyResolve += (_, e) => {
                    askers.Add(new AssemblyName(e.Name).Name);
                    return Assembly.LoadFrom("far/Far.dll");
                };
                object result = typeof(Uses).GetMethod(Environment.GetEnvironmentVariable("USE")).Invoke(null, null);
                Console.WriteLine(result + " " + string.Join(",", askers));
            }
        }"#;
    program(&scratch, source, &references);
    for (method, result) in [
        ("Call", "2"),
        ("BaseType", "1"),
        ("Field", "0"),
        ("StaticField", "0"),
        ("Interface", "3"),
        ("Local", "False"),
        ("Catch", "7"),
        ("Overriding", "9"),
        ("Shared", "0"),
        ("OtherThread", "2"),
        ("ReflectBase", "Base"),
        ("ReflectField", "Pair"),
        ("ReflectReturn", "Base"),
        ("ReflectInterface", "IFar"),
        ("Activate", "Derived"),
        ("Attribute", "MarkAttribute"),
        ("AttributeData", "[MarkAttribute()]"),
        ("AttributeValue", "Green"),
        ("AllTypes", "1"),
        ("ByName", "Pair"),
    ] {
        Trial::new(&scratch, "p.exe").with(&[("USE", method)]).prints(&format!("{result} Far\n"));
    }
}

#[test]
fn the_events_say_who_wants_what_and_come_once() {
    let scratch = Scratch::new();
    let class =
        |name| format!("public class {name} {{ public static string Get() {{ return \"{name}\"; }} }}");
    let [one, two, demo, gone, near] = ["One", "Two", "Demo", "Gone", "Near"].map(class);
    let references = far_libraries(
        &scratch,
        &[("One", &one), ("Two", &two), ("System.Demo", &demo), ("Gone", &gone), ("Near", &near)],
    );
    copy(&scratch, "far/Near.dll", "Near.dll");
    let source = r#"
        class P {
            static Assembly Resolve(object sender, ResolveEventArgs e) {
                Console.WriteLine("resolve " + e.Name + " for " + e.RequestingAssembly?.GetName().Name);
                string name = new AssemblyName(e.Name).Name, file = "far/" + name + ".dll";
                if (name == "Gone" || !File.Exists(file)) return null;
                return name == "System.Demo" ? Assembly.Load(File.ReadAllBytes(file)) : Assembly.LoadFrom(file);
            }
            static void Show(Func<string> use) {
                try { Console.WriteLine(use()); } catch (FileNotFoundException e) { Console.WriteLine("no " + e.FileName); }
            }
            // Small enough to be inlined into a caller that is compiled before there is a handler.
            static string Early() { return One.Get(); }
            static void Main() {
                AppDomain.CurrentDomain.AssemblyResolve += Resolve;
                AppDomain.CurrentDomain.AssemblyLoad += (_, e) => {
                    if (!e.LoadedAssembly.GlobalAssemblyCache) Console.WriteLine("load " + e.LoadedAssembly.GetName().Name);
                };
                Console.WriteLine(Early());
                Show(() => "" + One.Get());
                Show(() => "" + Two.Get());
                Show(() => "" + Demo.Get());
                Show(() => "" + Near.Get());
                Show(() => "" + Gone.Get());
                AppDomain.CurrentDomain.TypeResolve += (_, e) => Assembly.LoadFrom("far/Two.dll");
                Show(() => Type.GetType("Two").Name);
            }
        }"#;
    let full = |name| format!("{name}, Version=0.0.0.0, Culture=neutral, PublicKeyToken=null");
    let [one, two, demo, gone] = ["One", "Two", "System.Demo", "Gone"].map(full);
    let expected = format!(
        "resolve {one} for p\nload One\nOne\nOne\nresolve {two} for p\nload Two\nTwo\n\
         resolve {demo} for p\nload System.Demo\nDemo\nload Near\nNear\nresolve {gone} for p\nno {gone}\nTwo\n"
    );
    program(&scratch, source, &references);
    Trial::new(&scratch, "p.exe").prints_on_rgctx(&expected);
    // Mono gives the reference up when it tries to inline that method.
    let apart = source
        .replace("static string Early", "[MethodImpl(MethodImplOptions.NoInlining)] static string Early");
    program(&scratch, &apart, &references);
    let trial = Trial::new(&scratch, "p.exe");
    trial.prints_on_rgctx(&expected);
    // Mono asks twice for what it does not get, and announces an assembly at each `LoadFrom`.
    let repeated = format!("resolve {gone} for p\nno {gone}\nload Two\n");
    trial.check(&mut patient("mono"), &expected.replace(&format!("no {gone}\n"), &repeated));
}

#[test]
fn a_handler_may_come_from_a_static_constructor_and_may_fail() {
    let scratch = Scratch::new();
    let references = far_libraries(
        &scratch,
        &[
            ("One", "public class One { public static int Get() { return 1; } }"),
            ("Two", "public class Two { public static int Get() { return 2; } }"),
        ],
    );
    let source = r#"
        class P {
            static P() {
                AppDomain.CurrentDomain.AssemblyResolve += (_, e) => {
                    if (e.Name.StartsWith("Two")) throw new InvalidOperationException();
                    return Assembly.Load(File.ReadAllBytes("far/One.dll"));
                };
            }
            [MethodImpl(MethodImplOptions.NoInlining)] static int Second() { return Two.Get(); }
            [MethodImpl(MethodImplOptions.NoInlining)] static int First() { return One.Get(); }
            static void Main() {
                Console.WriteLine(First());
                try { Second(); } catch (Exception e) { Console.WriteLine(e.GetType().Name); }
                try { Assembly.Load("Two"); } catch (Exception e) { Console.WriteLine(e.GetType().Name); }
            }
        }"#;
    program(&scratch, source, &references);
    Trial::new(&scratch, "p.exe").prints("1\nFileNotFoundException\nInvalidOperationException\n");
}

#[test]
fn a_handler_supplies_a_resource() {
    let scratch = Scratch::new();
    scratch.write("text.txt", "some text");
    build(&scratch, "far/Texts.dll", "", &["-resource:text.txt"]);
    let source = r#"
        class P {
            static void Main() {
                AppDomain.CurrentDomain.ResourceResolve += (_, e) => Assembly.LoadFrom("far/Texts.dll");
                Console.WriteLine(new StreamReader(typeof(P).Assembly.GetManifestResourceStream("text.txt")).ReadToEnd());
            }
        }"#;
    program(&scratch, source, &[]);
    Trial::new(&scratch, "p.exe").prints("some text\n");
}

#[test]
fn listing_types_says_which_cannot_be_loaded() {
    let scratch = Scratch::new();
    let references = far_libraries(&scratch, &[("Far", "public class Base { } public interface IFar { }")]);
    let source = r#"
        class Derived : Base { }
        class Implementer : IFar { }
        class Fine<T> : List<T> { }
        class P {
            static void Main() {
                try { typeof(P).Assembly.GetTypes(); } catch (ReflectionTypeLoadException e) {
                    foreach (Type type in e.Types) Console.Write((type?.Name ?? "-") + " ");
                    Console.WriteLine(e.LoaderExceptions.Length);
                }
            }
        }"#;
    program(&scratch, source, &references);
    Trial::new(&scratch, "p.exe").prints("- - Fine`1 P 2\n");
}
