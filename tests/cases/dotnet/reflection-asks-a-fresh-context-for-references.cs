// Each question is the first that is put to a new load context, which has yet to be asked for any reference.
using System.Collections;
using System.Collections.Concurrent;
using System.ComponentModel;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Text.Json.Serialization;

const BindingFlags Own = BindingFlags.Public | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;
Ask("types", a => a.GetTypes().Count(t => t.Name is "Widget" or "Gadget" or "Size"));
Ask("exported", a => a.GetExportedTypes().Select(t => t.Name));
Ask("by name", a => a.GetType("gadget", false, true).BaseType);
Ask("generic by name", a => a.GetType("Holder`1[Widget]"));
Ask("kinds", a => $"{a.GetType("Size").IsValueType} {a.GetType("Mode").IsEnum} {a.GetType("Changed").IsSubclassOf(typeof(Delegate))}");
Ask("interfaces", a => a.GetType("Widget").GetInterfaces().Select(t => t.Name).Order());
Ask("assignable", a => typeof(INotifyPropertyChanged).IsAssignableFrom(a.GetType("Widget")));
Ask("cast", a => a.CreateInstance("Widget") is IServiceProvider and IComparable<Uri>);
Ask("variant", a => a.GetType("Providers").GetMethod("None").Invoke(null, null) is IEnumerable<IServiceProvider>);
Ask("virtual", a => ((IComparable<Uri>)a.CreateInstance("Widget")).CompareTo(new Uri("mailto:ada@example.org")));
Ask("inherited", a => ((ICollection)a.CreateInstance("Gadget")).Count);
Ask("methods", a => a.GetType("Widget").GetMethods(Own).Select(m => m.ToString()).Order());
Ask("overload", a => a.GetType("Widget").GetMethod("Take", [typeof(Stack<int>)]).Invoke(null, [null]));
Ask("constructor", a => Activator.CreateInstance(a.GetType("Gadget"), new System.Text.RegularExpressions.Regex("a")).GetType());
Ask("properties", a => a.GetType("Widget").GetProperties().Select(p => $"{p.PropertyType.Name} {p.GetMethod.Name}"));
Ask("events", a => a.GetType("Widget").GetEvents().Select(e => e.EventHandlerType.Name));
Ask("static field", a => a.GetType("Widget").GetField("Big").GetValue(null));
Ask("attributes", a => a.GetType("Widget").GetCustomAttributes(true).Select(it => it.GetType().Name).Where(it => !it.StartsWith("Nullable")).Order());
Ask("attribute data", a => a.GetType("Mode").GetCustomAttributesData());
Ask("is defined", a => a.GetType("Widget").IsDefined(typeof(DescriptionAttribute)));
Ask("enum", a => Enum.GetNames(a.GetType("Mode")));
Ask("constraint", a => a.GetType("Holder`1").MakeGenericType(a.GetType("Widget")).Name);
Ask("bounds", a => a.GetType("Holder`1").GetGenericArguments()[0].GetGenericParameterConstraints().AsEnumerable());
Ask("delegate", a => a.GetType("Widget").GetMethod("Count").CreateDelegate<Func<LinkedList<int>, int>>()(new([1, 2])));
Ask("delegate by name", a => ((Func<LinkedList<int>, int>)Delegate.CreateDelegate(typeof(Func<LinkedList<int>, int>), a.GetType("Widget"), "Count"))([]));
Ask("size", a => Marshal.SizeOf(a.GetType("Size")));
Ask("array", a => Array.CreateInstance(a.GetType("Size"), 2).GetValue(1));
Ask("map", a => a.GetType("Widget").GetInterfaceMap(typeof(IServiceProvider)).TargetMethods.AsEnumerable());
Ask("locals", a => a.GetType("Widget").GetMethod("Count").GetMethodBody().LocalVariables.Count >= 0);
Ask("handler", a => a.GetType("Widget").GetMethod("Guarded").Invoke(null, null));

static void Ask(string label, Func<Assembly, object> question)
{
    object answer;
    try { answer = question(new Fresh().LoadFromAssemblyPath(typeof(Fresh).Assembly.Location)); }
    catch (Exception e) { answer = $"{e.GetType().Name}: {e.Message}"; }
    Console.WriteLine($"{label}: {(answer is IEnumerable<object> all ? string.Join("; ", all) : answer)}");
}

class Fresh : AssemblyLoadContext { protected override Assembly Load(AssemblyName name) => null; }
[Description("A widget"), JsonNumberHandling(JsonNumberHandling.Strict)]
public class Widget : INotifyPropertyChanged, IServiceProvider, IComparable<Uri>
{
    public static System.Numerics.BigInteger Big = System.Numerics.BigInteger.Pow(10, 20);
    public event PropertyChangedEventHandler PropertyChanged { add { } remove { } }
    public System.Net.IPAddress Address { get; }
    public object GetService(Type type) => null;
    public int CompareTo(Uri other) => other.Scheme.Length;
    public static string Take(ConcurrentQueue<int> queue) => "queue";
    public static string Take(Stack<int> stack) => "stack";
    public static int Count(LinkedList<int> list) => list.Sum();
    public static string Guarded()
    {
        try { throw new System.Text.Json.JsonException("caught"); }
        catch (System.Xml.XmlException) { return "wrong"; }
        catch (System.Text.Json.JsonException e) { return e.Message; }
    }
}
public class Gadget : ConcurrentBag<int> { public Gadget(System.Text.RegularExpressions.Regex pattern) { } public Gadget() => Add(1); }
public class Provider : IServiceProvider { public object GetService(Type type) => null; }
public static class Providers { public static object None() => new List<Provider>(); }
public class Holder<T> where T : IServiceProvider, new() { }
public record struct Size(System.Drawing.Point Corner, System.Numerics.Complex Scale);
[JsonConverter(typeof(JsonStringEnumConverter))] public enum Mode { On, Off }
public delegate void Changed(Uri place);
