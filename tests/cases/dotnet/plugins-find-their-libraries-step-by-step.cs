// Plug-ins get their libraries from each step of binding in turn. The program writes their assemblies itself.
// Globalization: ICU
using System.Globalization;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.Loader;

string root = Directory.CreateTempSubdirectory().FullName;
string Write(string folder, string identity, Assembly uses = null)
{
    var name = new AssemblyName(identity);
    var assembly = new PersistedAssemblyBuilder(name, typeof(object).Assembly);
    var type = assembly.DefineDynamicModule(name.Name).DefineType("Entry", TypeAttributes.Public);
    var il = type.DefineMethod("Describe", MethodAttributes.Public | MethodAttributes.Static, typeof(string), []).GetILGenerator();
    il.Emit(OpCodes.Ldstr, $"{folder}/{name.Name} ");
    if (uses == null) il.Emit(OpCodes.Ldnull); else il.Emit(OpCodes.Call, uses.GetType("Entry").GetMethod("Describe"));
    il.Emit(OpCodes.Call, typeof(string).GetMethod("Concat", [typeof(string), typeof(string)]));
    il.Emit(OpCodes.Ret);
    type.CreateType();
    string path = Path.Combine(Directory.CreateDirectory(Path.Combine(root, folder)).FullName, name.Name + ".dll");
    assembly.Save(path);
    return path;
}
void Show(string label, Func<object> work)
{
    try { object result = work(); Console.WriteLine($"{label}: {(result is Assembly it ? it.GetType("Entry").GetMethod("Describe").Invoke(null, null) : result)}".TrimEnd()); }
    catch (Exception e) { Console.WriteLine($"{label}: {(e is TargetInvocationException ? e.InnerException : e).GetType().Name}"); }
}

string lib = Write("a", "Lib, Version=2.0.0.0"), old = Write("old", "Lib, Version=1.0.0.0");
string plugin = Write("a", "Plugin", Assembly.LoadFile(lib));
Write("a/de", "Plugin.resources, Culture=de");
AppDomain.CurrentDomain.AssemblyLoad += (_, e) =>
{
    if (e.LoadedAssembly.Location.StartsWith(root)) Console.WriteLine($"  loaded {Path.GetRelativePath(root, e.LoadedAssembly.Location)}");
};
AssemblyLoadContext.Default.Resolving += (_, name) => { Console.WriteLine($"  default is asked for {name.Name}"); return null; };
AppDomain.CurrentDomain.AssemblyResolve += (_, e) => { Console.WriteLine($"  domain is asked for {e.Name}"); return null; };

Show("alone", () => Assembly.LoadFile(plugin));
var byEvent = new AssemblyLoadContext("by event");
byEvent.Resolving += (context, name) => context.LoadFromAssemblyPath(lib);
Show("by event", () => byEvent.LoadFromAssemblyPath(plugin));
var own = new Isolated(new AssemblyDependencyResolver(plugin));
Show("by resolver", () => own.LoadFromAssemblyName(new("Plugin")));
Show("holds", () => string.Join(" ", own.Assemblies.Select(it => it.GetName().Name)));
Show("satellite", () => byEvent.LoadFromAssemblyName(new("Plugin")).GetSatelliteAssembly(new CultureInfo("de")));
Show("same file", () => own.LoadFromAssemblyPath(lib) == own.LoadFromAssemblyName(new("lib, Version=1.5")));
Show("same name", () => own.LoadFromAssemblyPath(old));
Show("no file", () => own.LoadFromAssemblyPath(root + "/None.dll"));
Show("handler fails", () => own.LoadFromAssemblyName(new("Forbidden")));
using (own.EnterContextualReflection()) Show("contextual", () => Type.GetType("Entry, Lib").Assembly);
Show("by name", () => Assembly.Load("Lib"));
Show("from", () => Assembly.LoadFrom(plugin));
Show("by name", () => Assembly.Load("Lib, Version=1.0.0.0"));
Show("bytes", () => AssemblyLoadContext.GetLoadContext(Assembly.Load(File.ReadAllBytes(old))).Name);
Show("framework", () => Assembly.LoadFrom(typeof(Uri).Assembly.Location) == typeof(Uri).Assembly);
Show("too new", () => Assembly.Load("System.Linq, Version=99.0.0.0"));
Show("no component", () => new AssemblyDependencyResolver(root + "/None.dll"));
var listed = ((string)AppContext.GetData("TRUSTED_PLATFORM_ASSEMBLIES")).Split(':');
Show("listed", () => listed.Contains(typeof(Uri).Assembly.Location) && listed.Contains(typeof(Isolated).Assembly.Location));
Show("base", () => AppContext.BaseDirectory == Path.GetDirectoryName(typeof(Isolated).Assembly.Location) + "/");
Directory.Delete(root, true);

class Isolated(AssemblyDependencyResolver resolver) : AssemblyLoadContext
{
    protected override Assembly Load(AssemblyName name) =>
        name.Name == "Forbidden" ? throw new UnauthorizedAccessException()
        : resolver.ResolveAssemblyToPath(name) is string path ? LoadFromAssemblyPath(path) : null;
}
