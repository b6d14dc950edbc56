// Attributes, assemblies, modules and the domain.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;

[assembly: AssemblyVersion("1.2.3.4")]
[assembly: Note("assembly")]
[module: Note("module")]

[AttributeUsage(AttributeTargets.All, AllowMultiple = true)]
public class NoteAttribute : Attribute
{
    readonly object[] values;
    public DayOfWeek Day;
    public Type Kind { get; set; }
    public object Extra { get; set; }
    public NoteAttribute(string text) { values = new object[] { text }; }
    public NoteAttribute(long[] numbers, params object[] rest) { values = rest.Concat(numbers.Cast<object>()).ToArray(); }
    public override string ToString() => string.Join(" ", values.Concat(new[] { Day, Kind, Extra }).Select(v => v ?? "null"));
}

[Note("base", Day = DayOfWeek.Friday, Kind = typeof(Dictionary<string, Plain[]>))]
public class Plain
{
    [Note(new[] { -1L }, 'c', 2.5f, DayOfWeek.Monday, typeof(Uri))] public int Field;
    [Note(null)] public int Property { get; set; }
    [Note("event", Extra = new[] { "a" })] public event Action Event { add { } remove { } }
    [return: Note("result", Extra = (byte)7)] public virtual int Method<[Note("generic")] T>([Note("parameter")] int value) => value;
}

[Serializable, Note("derived")] class Fancy : Plain { }

static class Program
{
    static void Show(params object[] parts) => Console.WriteLine(string.Join(" | ", parts.Select(p => p ?? "null")));

    static void Try(Func<object> action)
    {
        try { Show(action()); } catch (Exception e) { Show(e.GetType().Name); }
    }

    static void Attributes(Assembly own)
    {
        MethodInfo method = typeof(Plain).GetMethod("Method");
        ICustomAttributeProvider[] providers = {
            own, own.ManifestModule, typeof(Fancy), typeof(Fancy).GetField("Field"), typeof(Plain).GetProperty("Property"),
            typeof(Plain).GetEvent("Event"), method.ReturnParameter, method.GetParameters()[0], method.GetGenericArguments()[0], method,
        };
        foreach (ICustomAttributeProvider provider in providers)
            Show(provider.IsDefined(typeof(NoteAttribute), true), string.Join("; ", provider.GetCustomAttributes(typeof(NoteAttribute), true)));
        foreach (MemberInfo member in new MemberInfo[] { typeof(Plain), typeof(Fancy), typeof(Plain).GetField("Field"), typeof(Plain).GetProperty("Property") })
            Show(string.Join("; ", member.GetCustomAttributesData()));
    }

    static void Modules(Assembly own)
    {
        Module module = own.ManifestModule;
        MethodInfo method = typeof(Plain).GetMethod("Method");
        Show(module.Name, module == typeof(Plain).Module, module.ModuleVersionId != Guid.Empty,
            module.ResolveType(typeof(Fancy).MetadataToken), module.ResolveMethod(method.MetadataToken) == method,
            module.ResolveMember(typeof(Plain).GetField("Field").MetadataToken),
            module.ResolveSignature(((Action)Main).Method.GetMethodBody().LocalSignatureMetadataToken)[0]);
        Try(() => module.ResolveType(method.MetadataToken));
        Try(() => module.ResolveType(0x0200ffff));
        Show(module.ResolveString(BitConverter.ToInt32(((Func<string>)(() => "literal")).Method.GetMethodBody().GetILAsByteArray(), 1)));
    }

    static void Loading(Assembly own)
    {
        AppDomain domain = AppDomain.CurrentDomain;
        domain.SetData("key", "value");
        Show(domain.FriendlyName, domain.GetData("key"), domain.GetData("other"), domain.IsDefaultAppDomain(),
            domain.BaseDirectory == Path.GetDirectoryName(own.Location) + "/", domain.GetAssemblies().Contains(own));
        Show(Assembly.Load("System.Core, Version=4.0.0.0, Culture=neutral, PublicKeyToken=b77a5c561934e089") == typeof(Enumerable).Assembly,
            Assembly.LoadFrom(own.Location) == own, AssemblyName.GetAssemblyName(own.Location));
        Try(() => Assembly.Load("Plugin"));
        Try(() => Assembly.LoadFrom("/no/such/file.dll"));
        Try(() => Assembly.Load(new byte[] { 1, 2, 3 }));

        domain.AssemblyLoad += (_, e) => Show("loaded", e.LoadedAssembly.GetName().Name);
        domain.AssemblyResolve += (_, e) => Assembly.Load(File.ReadAllBytes(own.Location));
        Assembly copy = Assembly.Load("Plugin");
        Show(copy == own, copy.Location, copy.GetType("Plain") == typeof(Plain), copy.CreateInstance("Fancy"));
        domain.ProcessExit += (_, e) => Show("exit");
    }

    static void Main()
    {
        Assembly own = Assembly.GetExecutingAssembly(), core = typeof(object).Assembly;
        Show(own, own == Assembly.GetEntryAssembly(), own.EntryPoint, own.ImageRuntimeVersion, string.Join(" ", own.GetExportedTypes().AsEnumerable()));
        Show(core.GetName(), core.GetName().GetPublicKey().Length, string.Join("; ", own.GetReferencedAssemblies().Select(n => n.FullName).OrderBy(n => n.Length)));
        Show(core.GetManifestResourceNames().Contains("collation.core.bin"), core.GetManifestResourceStream("collation.core.bin").Length > 0,
            core.GetManifestResourceInfo("collation.core.bin").ResourceLocation, own.GetManifestResourceStream("none"), own.GetFile("none"));
        foreach (string name in new[] { "A", "A, Version=1.2, Culture=neutral, PublicKeyToken=null", "A, PublicKeyToken=0123456789abcdef", "A, Version=x" })
            Try(() => new AssemblyName(name));
        Attributes(own);
        Modules(own);
        Loading(own);
    }
}
