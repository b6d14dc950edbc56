using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[assembly: Zoo.Note("assembly")]
[module: Zoo.Note("module")]

namespace Zoo;

[AttributeUsage(AttributeTargets.All, AllowMultiple = true, Inherited = true)]
public class NoteAttribute(string text) : Attribute
{
    public NoteAttribute(Size size, Type type, object boxed, int[] numbers) : this($"{size} {type} {boxed} {string.Join('/', numbers)}") { }
    public string Text => text;
    public int Level { get; set; }
    public object Extra;
    public Type[] Kinds { get; set; }
    public Size Size;
    public override string ToString() => $"{Text}:{Level}:{Extra}:{Kinds?.Length}:{Size}";
}
[AttributeUsage(AttributeTargets.Class, Inherited = false)] public class OwnAttribute : Attribute;
public class TypedAttribute<T>(T value) : Attribute { public override string ToString() => $"{typeof(T)}={value}"; }

[Flags] public enum Size : sbyte { Huge = -128, None = 0, Small = 1, Large = 4 }
public interface IVoice { string Call(); string Whisper() => "psst"; static abstract int Legs { get; } T Echo<T>(T value); }

[Note("animal", Level = 2), Own, Guid("01234567-89ab-cdef-0123-456789abcdef")]
public abstract class Animal
{
    public static int Count;
    protected string name = "none";
    public const double Weight = 1.5;
    public const string Empty = "";
    public const Size Usual = Size.Large;
    public volatile int Age;
    [Note("name")] public virtual string Name { get => name; set => name = value; }
    public event EventHandler Fed;
    [Note("speak")] public abstract string Speak(int times = 3, string end = "!", Size size = Size.Small, decimal price = 2.5m, object tag = null);
    public virtual Animal Clone() => null;
    public void Feed() => Fed?.Invoke(this, EventArgs.Empty);
}

[Note(Size.Small | Size.Large, typeof(List<Dog>), 7L, [1, 2], Extra = Size.Huge, Kinds = [typeof(int), null], Size = Size.Large), Typed<int>(4)]
public class Dog : Animal, IVoice
{
    public override string Name => "dog " + name;
    public int this[int a, string b] => a + b.Length;
    public override string Speak(int times, string end, Size size, decimal price, object tag) => $"{times}{end}{size}{price}";
    public override Dog Clone() => this;
    string IVoice.Call() => "woof";
    public static int Legs => 4;
    public T Echo<T>(T value) => value;
    [return: Note("result")] public ref readonly int Peek([Note("in")] in int a, [MarshalAs(UnmanagedType.LPArray, SizeParamIndex = 2, ArraySubType = UnmanagedType.I4)] int[] b, out int c) { c = 1; return ref b[0]; }
    public int Fixed { get; init; }
    public class Collar { internal struct Tag; }
}

public class Cage<[Note("T")] T> where T : class, IComparable<T>, new()
{
    public static T Shared;
    public List<T> Items = [];
    public U[] Map<U>(Func<T, U> map) where U : struct => [.. Items.Select(map)];
    public T First { get; set; }
    public class Door<V>;
    public static string Here() => MethodBase.GetCurrentMethod().DeclaringType.ToString();
}
public class Key : IComparable<Key> { public int CompareTo(Key other) => 0; }
public class KeyCage : Cage<Key>;

[StructLayout(LayoutKind.Explicit, Size = 24, Pack = 4)]
public struct Overlay { [FieldOffset(4)] public int A; [FieldOffset(8), MarshalAs(UnmanagedType.U1)] public bool B; }
public class Custom { [MarshalAs(UnmanagedType.CustomMarshaler, MarshalType = "Zoo.Key", MarshalCookie = "crumb")] public object Value; }

public struct Point(int x) { public int X = x; public int? Maybe; public Point() : this(9) { } public int Grow(int by) => X += by; public override string ToString() => $"({X},{Maybe})"; }
public unsafe class Holder
{
    public static Point Origin = new(1);
    public static readonly string Final = "final";
    [ThreadStatic] public static long PerThread;
    public static Size Kind;
    public static string Text;
    public int? Maybe; public Point Place; public int* Address; public Size Size;
    private Holder(int unused) { }
    public Holder() { }
    public static int? Bump(int? value, ref Point point, out string text, ref int? other) { point.X++; text = "out"; other = null; return value + 1; }
    public static int* Step(int* pointer) => pointer + 1;
    public static void Fail() => throw new IOException("failed");
}
public class Broken { public static int Value = int.Parse("x"); static Broken() { } }
public class Eager { static Eager() => Console.WriteLine("Eager starts"); public int Number = 5; }

public static unsafe class Program
{
    const BindingFlags All = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;
    const BindingFlags Declared = All | BindingFlags.DeclaredOnly;

    [DllImport("libc", EntryPoint = "getpid", SetLastError = true)] static extern int ProcessId();

    static string Text(object value) => value is IEnumerable list and not string ? $"[{string.Join("; ", list.Cast<object>().Select(Text))}]" : value?.ToString() ?? "null";

    static void Show(Func<object> value, [CallerArgumentExpression(nameof(value))] string code = "")
    {
        string text;
        try { text = Text(value()); }
        catch (Exception e) { text = $"{e.GetType().Name} {e.InnerException?.GetType().Name}".TrimEnd(); }
        Console.WriteLine($"{code[6..Math.Min(code.Length, 56)].TrimEnd()} -> {text}");
    }

    static string Message(Action action) { try { action(); return "none"; } catch (Exception e) { return $"{e.GetType().Name}: {e.Message}"; } }

    static int Guarded(string text) { var list = new List<int>(); try { return int.Parse(text) + list.Count + list.Capacity; } catch (FormatException) { return -1; } finally { list.Clear(); } }

    static void Main() { Names(); Members(); Generics(); Attributes(); Fields(); Calls(); Making(); Delegates(); Modules(); }

    static void Names()
    {
        var parameter = typeof(Cage<>).GetGenericArguments()[0];
        foreach (var type in new[] { typeof(int), typeof(void), typeof(Size), typeof(Dog.Collar.Tag), typeof(int[]), typeof(Dog[,][]), typeof(int).MakeArrayType(1), typeof(int*), typeof(Dog).MakeByRefType(), typeof(Cage<>), typeof(Cage<Key>.Door<Size>), parameter, parameter.MakeArrayType(), typeof(IVoice), typeof(Span<Key>), typeof(Size?) })
            Console.WriteLine($"{type.Name} | {type} | {type.FullName} | {type.Namespace} | {type.BaseType} | {type.DeclaringType} | {(int)type.Attributes & 0x3fff} {type.IsVisible} {type.IsValueType} {type.IsPrimitive} {type.ContainsGenericParameters} {type.IsByRefLike} {type.GetElementType()} {Type.GetTypeCode(type)}");
        foreach (var name in new[] { "System.Int32[,]", "Zoo.Dog+Collar+Tag", "Zoo.Cage`1[Zoo.Key]&", "System.Collections.Generic.List`1[[System.Uri, System.Runtime]]", "Zoo.Cat", "Zoo.Cage`1[System.Int32]" })
            Show(() => Type.GetType(name, true));
        Show(() => Type.GetType("zoo.dog+collar", true, true));
        Show(() => Type.GetType("system.string, System.Runtime", true, true));
        Show(() => typeof(Animal).GUID);
        Show(() => typeof(Dog[]).GetInterfaces().Select(type => type.Name));
        Show(() => typeof(List<int>).GetInterfaces().Select(type => type.Name));
        Show(() => typeof(Span<int>).MakeArrayType());
        Show(() => typeof(int).MakeByRefType().MakePointerType());
        Show(() => (typeof(int?).IsAssignableFrom(typeof(int)), typeof(IComparable).IsAssignableFrom(parameter), typeof(object).IsAssignableFrom(parameter), typeof(uint[]).IsAssignableFrom(typeof(int[])), typeof(IEnumerable<object>).IsAssignableFrom(typeof(string[]))));
        Show(() => (typeof(int*).IsAssignableFrom(typeof(uint*)), typeof(void*).IsAssignableFrom(typeof(int*)), typeof(object).IsAssignableFrom(typeof(int*))));
        Show(() => Enum.GetNames<Size>().Concat(Enum.GetValuesAsUnderlyingType<Size>().Cast<sbyte>().Select(value => $"{value}")));
    }

    static void Members()
    {
        Show(() => typeof(Dog).GetMembers(Declared));
        Show(() => typeof(Dog).GetMethods().Select(method => $"{method.DeclaringType.Name}.{method.Name}<{method.GetBaseDefinition().DeclaringType.Name}"));
        Show(() => typeof(Animal).GetFields(All).Select(field => field.Name));
        Show(() => typeof(Holder).GetFields(All).Select(field => field.Name));
        Show(() => typeof(Dog).GetProperties().Select(property => $"{property} {property.CanRead} {property.CanWrite}"));
        Show(() => typeof(Dog).GetEvents().Select(it => $"{it} {it.AddMethod}"));
        Show(() => typeof(int[,]).GetMembers(Declared));
        Show(() => typeof(int*).GetMembers(All));
        Show(() => typeof(Animal).GetMethod("Speak").GetParameters().Select(it => $"{it} {it.Attributes} {it.DefaultValue}"));
        Show(() => typeof(Animal).GetFields().Where(field => field.IsLiteral).Select(field => $"{field} {field.GetValue(null)} {field.GetRawConstantValue()}"));
        Show(() => typeof(Animal).GetField("Age").GetRequiredCustomModifiers());
        Show(() => typeof(Dog).GetProperty("Fixed").SetMethod.ReturnParameter.GetRequiredCustomModifiers());
        Show(() => typeof(Dog).GetMethod("Peek").ReturnParameter.GetModifiedParameterType().GetRequiredCustomModifiers());
        Show(() => typeof(Cage<Key>).GetField("Items").GetModifiedFieldType().GetGenericArguments()[0].GetOptionalCustomModifiers());
        var map = typeof(Dog).GetInterfaceMap(typeof(IVoice));
        Show(() => map.InterfaceMethods.Zip(map.TargetMethods, (from, to) => $"{from.Name}>{to.DeclaringType.Name}.{to}"));
        Show(() => Message(() => typeof(Dog).GetInterfaceMap(typeof(IDisposable))));
        var body = typeof(Program).GetMethod("Guarded", All).GetMethodBody();
        Show(() => body.ExceptionHandlingClauses.Select(clause => clause.Flags == 0 ? clause.CatchType : (object)clause.Flags).Concat(body.LocalVariables));
        Show(() => (body.InitLocals, body.GetILAsByteArray()[0], typeof(Animal).GetMethod("Speak").GetMethodBody()));
    }

    static void Generics()
    {
        var parameter = typeof(Cage<>).GetGenericArguments()[0];
        var map = typeof(KeyCage).GetMethod("Map");
        Show(() => (parameter.GenericParameterAttributes, parameter.GetGenericParameterConstraints()[0], parameter.DeclaringMethod, parameter.GetInterfaces().Length));
        Show(() => (map, map.ReflectedType, map.GetGenericArguments()[0].DeclaringMethod, map.MakeGenericMethod(typeof(int)), map.MakeGenericMethod(typeof(int)).GetGenericMethodDefinition()));
        Show(() => map.MakeGenericMethod(typeof(string)));
        Show(() => typeof(Cage<>).MakeGenericType(typeof(string)));
        Show(() => typeof(Cage<>).MakeGenericType(parameter) == typeof(Cage<>));
        Show(() => typeof(Action<>).MakeGenericType(typeof(Span<int>)));
        Show(() => typeof(List<>).MakeGenericType(typeof(Span<int>)));
        Show(() => typeof(KeyCage).GetProperty("First").GetMethod);
        Show(() => MethodBase.GetMethodFromHandle(typeof(Cage<>).GetMethod("Map").MethodHandle, typeof(Cage<Key>).TypeHandle));
        Show(() => FieldInfo.GetFieldFromHandle(typeof(Cage<Key>).GetField("Items").FieldHandle, typeof(Cage<Key>).TypeHandle));
        Show(() => typeof(Cage<>).GetField("Shared").GetValue(null));
        Show(() => Cage<Key>.Here());
    }

    static void Attributes()
    {
        var peek = typeof(Dog).GetMethod("Peek");
        Show(() => typeof(Dog).GetCustomAttributes(true).Where(it => it is not DefaultMemberAttribute));
        Show(() => typeof(Dog).GetCustomAttributesData());
        Show(() => typeof(Dog).GetMethod("Speak").GetCustomAttributes(true));
        Show(() => Attribute.GetCustomAttributes(typeof(Dog).GetProperty("Name"), true));
        Show(() => peek.GetParameters().Append(peek.ReturnParameter).Select(it => it.GetCustomAttributes(false)));
        Show(() => peek.GetParameters()[1].GetCustomAttributes<MarshalAsAttribute>().Select(it => (it.Value, it.ArraySubType, it.SizeParamIndex)));
        Show(() => typeof(Custom).GetField("Value").GetCustomAttributes<MarshalAsAttribute>().Select(it => (it.MarshalTypeRef, it.MarshalCookie)));
        Show(() => typeof(Cage<>).GetGenericArguments()[0].GetCustomAttributes(false));
        Show(() => typeof(Dog).Assembly.GetCustomAttributes<NoteAttribute>().Concat(typeof(Dog).Module.GetCustomAttributes<NoteAttribute>()));
        Show(() => (typeof(Overlay).StructLayoutAttribute.Size, typeof(Overlay).StructLayoutAttribute.Pack, typeof(Overlay).GetField("B").GetCustomAttribute<FieldOffsetAttribute>().Value));
        Show(() => typeof(Program).GetMethod("ProcessId", All).GetCustomAttributes<DllImportAttribute>().Select(it => (it.Value, it.EntryPoint, it.SetLastError)));
    }

    static void Fields()
    {
        var holder = new Holder();
        // The library takes another path once it knows that the class is initialised.
        foreach (var (name, value) in new (string, object)[] { ("Origin", new Point(2)), ("PerThread", 5), ("Kind", Size.Large), ("Text", "text"), ("Maybe", 3), ("Maybe", null), ("Place", new Point(4) { Maybe = 1 }), ("Size", (sbyte)1), ("Final", "other"), ("Text", 1) })
            for (var turn = 0; turn < 2; turn++)
                Show(() => { var field = typeof(Holder).GetField(name); field.GetValue(holder); field.SetValue(holder, value); return field.GetValue(holder); });
        Show(() => { var field = typeof(Holder).GetField("Address"); field.SetValue(holder, Pointer.Box((int*)16, typeof(int*))); return (long)Pointer.Unbox(field.GetValue(holder)); });
        Show(() => { object point = new Point(1); typeof(Point).GetField("X").SetValue(point, 6); return point; });
        Show(() => { var point = new Point(1); typeof(Point).GetField("X").SetValueDirect(__makeref(point), 7); return typeof(Point).GetField("X").GetValueDirect(__makeref(point)); });
        Show(() => TypedReference.ToObject(TypedReference.MakeTypedReference(holder, [typeof(Holder).GetField("Place"), typeof(Point).GetField("X")])));
        Show(() => typeof(Broken).GetField("Value").GetValue(null));
    }

    static void Calls()
    {
        for (var turn = 0; turn < 3; turn++)
        {
            object[] arguments = [turn == 0 ? null : turn, new Point(1), null, 4];
            Show(() => arguments.Prepend(typeof(Holder).GetMethod("Bump").Invoke(null, arguments)));
            Show(() => typeof(Animal).GetMethod("Speak").Invoke(new Dog(), [(short)2, Type.Missing, 4 == turn ? null : Size.Large, 1m, null]));
            Show(() => { object point = new Point(1); typeof(Point).GetMethod("Grow").Invoke(point, [2]); return point; });
            Show(() => typeof(IVoice).GetMethod("Echo").MakeGenericMethod(typeof(Point)).Invoke(new Dog(), [null]));
            Show(() => (long)Pointer.Unbox(typeof(Holder).GetMethod("Step").Invoke(null, [Pointer.Box((int*)16, typeof(int*))])));
            Show(() => typeof(Dog).GetMethod("Peek").Invoke(new Dog(), [1, new[] { 8 }, null]));
            Show(() => typeof(int?).GetMethod("GetValueOrDefault", []).Invoke(5, null));
            Show(() => typeof(object).GetMethod("ToString").Invoke(Size.Large, null));
            Show(() => typeof(Holder).GetMethod("Fail").Invoke(null, null));
            Show(() => typeof(string).GetConstructor([typeof(char), typeof(int)]).Invoke(['a', 3]));
            Show(() => typeof(Point).GetConstructor([typeof(int)]).Invoke([3]));
            Show(() => typeof(int[,]).GetConstructor([typeof(int), typeof(int)]).Invoke([1, 2]));
            Show(() => typeof(int[,]).GetMethod("Get").Invoke(new[,] { { 1, 2 } }, [0, 1]));
            Show(() => typeof(Assembly).GetMethod("GetExecutingAssembly").Invoke(null, null));
        }
        Show(() => typeof(IVoice).GetMethod("get_Legs").Invoke(null, null));
        Show(() => ((delegate*<int>)typeof(Dog).GetMethod("get_Legs").MethodHandle.GetFunctionPointer())());
    }

    static T Make<T>() where T : new() => new();

    static void Making()
    {
        foreach (var type in new[] { typeof(Point), typeof(int?), typeof(Size), typeof(Key), typeof(Animal), typeof(IVoice), typeof(string), typeof(int[]), typeof(NoteAttribute), typeof(Cage<>), typeof(Span<int>), typeof(Action) })
        {
            Console.WriteLine(Message(() => Console.WriteLine(Activator.CreateInstance(type))));
            Console.WriteLine(Message(() => Console.WriteLine(RuntimeHelpers.GetUninitializedObject(type) is { } blank and not Attribute ? blank : "blank")));
        }
        Show(() => ((Eager)RuntimeHelpers.GetUninitializedObject(typeof(Eager))).Number);
        Show(() => (Make<Point>(), Make<Key>(), Make<int>()));
        Show(() => Activator.CreateInstance(typeof(Holder), All, null, [1], null));
        Show(() => { int? some = 3; return RuntimeHelpers.Box(ref Unsafe.As<int?, byte>(ref some), typeof(int?).TypeHandle); });
    }

    delegate int Grow(ref Point point, int by);
    static string Twice(string text) => text + text;

    static void Delegates()
    {
        var twice = typeof(Program).GetMethod("Twice", All);
        var name = typeof(Animal).GetProperty("Name").GetMethod;
        Show(() => twice.CreateDelegate<Func<string, object>>()("a"));
        Show(() => { var closed = twice.CreateDelegate<Func<string>>("b"); return (closed(), closed.Target, closed.Method); });
        Show(() => { var open = name.CreateDelegate<Func<Animal, string>>(); return (open(new Dog()), open.Target, open.Method.DeclaringType); });
        Show(() => { var closed = name.CreateDelegate<Func<string>>(new Dog()); return (closed(), closed.Method.DeclaringType); });
        Show(() => typeof(IVoice).GetMethod("Whisper").CreateDelegate<Func<Dog, string>>()(new Dog()));
        Show(() => { var point = new Point(1); typeof(Point).GetMethod("Grow").CreateDelegate<Grow>()(ref point, 2); return point; });
        Show(() => typeof(Point).GetMethod("Grow").CreateDelegate<Func<int, int>>(new Point(5))(1));
        Show(() => Delegate.CreateDelegate(typeof(Func<string>), new Dog(), "GET_NAME", true).DynamicInvoke());
        Show(() => Delegate.CreateDelegate(typeof(Func<string, string>), typeof(Program), "Twice").Equals(new Func<string, string>(Twice)));
        Show(() => Delegate.CreateDelegate(typeof(Func<string, object>), typeof(Program), "Twice"));
        Show(() => twice.CreateDelegate<Func<int, string>>());
    }

    [MethodImpl(MethodImplOptions.NoInlining)] static Assembly Caller() => Assembly.GetCallingAssembly();

    static void Modules()
    {
        var (assembly, module, core) = (typeof(Dog).Assembly, typeof(Dog).Module, typeof(object).Assembly);
        Show(() => (assembly.FullName, assembly.GetName().Version, Path.GetFileName(assembly.Location), module.Name, module.ScopeName, assembly.EntryPoint, assembly.ImageRuntimeVersion));
        Show(() => (assembly == Assembly.GetEntryAssembly(), assembly == Assembly.GetExecutingAssembly(), assembly == Caller(), assembly.GetModules()[0] == module, assembly.GetModule(module.Name) == module, assembly.IsDynamic));
        Show(() => (core.GetName().FullName, core.GetName().Flags, module.MDStreamVersion, module.MetadataToken, module.ModuleVersionId != Guid.Empty));
        Show(() => new[] { module, core.ManifestModule }.Select(it => { it.GetPEKind(out var kind, out var machine); return (kind, machine, it.GetMethods().Length); }));
        Show(() => assembly.GetReferencedAssemblies().Where(name => name.Name == "System.Runtime"));
        Show(() => assembly.GetExportedTypes().Select(type => type.Name));
        Show(() => Assembly.Load("System.Runtime").GetForwardedTypes().Contains(typeof(Environment.SpecialFolder)));
        Show(() => core.GetManifestResourceNames().Where(name => name.EndsWith(".resources")).Select(name => (name, core.GetManifestResourceInfo(name).ResourceLocation, core.GetManifestResourceStream(name).Length > 0)));
        Show(() => (assembly.GetManifestResourceStream("none"), assembly.GetManifestResourceInfo("none")));
        Show(() => new MemberInfo[] { typeof(Dog), typeof(Cage<>).GetMethod("Map"), typeof(Cage<>).GetField("Items"), typeof(Animal).GetField("Weight") }.Select(member => module.ResolveMember(member.MetadataToken) == member));
        Show(() => module.ResolveString(0x70000001) != null);
        Show(() => module.ResolveType(0x02ffffff));
        Show(() => module.ResolveMethod(typeof(Dog).MetadataToken));
        Show(() => module.ResolveSignature(typeof(Dog).GetMethod("get_Legs").MetadataToken));
        Show(() => new FileNotFoundException(null, "a.dll").Message.Contains("a.dll"));
    }
}
