// Every way in which reflection stores a value widens and refuses the same. Expected output from .NET.
using System;
using System.Globalization;
using System.Linq;
using System.Reflection;

enum Colour { Red, Green }
enum Small : byte { One = 1 }
struct Box<T> {
    public T Field;
    public static T Shared;
    public T Property { get { return Field; } set { Field = value; } }
    public static T Pass(T value) => value;
}
class Constants { public const int Literal = 4; }

// Hands back what it is given, or what it was made with.
class Careless : Binder {
    public object Answer;
    public override object ChangeType(object value, Type type, CultureInfo culture) => Answer ?? value;
    public override FieldInfo BindToField(BindingFlags f, FieldInfo[] m, object v, CultureInfo c) => m[0];
    public override MethodBase BindToMethod(BindingFlags f, MethodBase[] m, ref object[] a, ParameterModifier[] p, CultureInfo c, string[] n, out object s) { s = null; return m[0]; }
    public override void ReorderArgumentArray(ref object[] a, object s) { }
    public override MethodBase SelectMethod(BindingFlags f, MethodBase[] m, Type[] t, ParameterModifier[] p) => m[0];
    public override PropertyInfo SelectProperty(BindingFlags f, PropertyInfo[] m, Type r, Type[] i, ParameterModifier[] p) => m[0];
}

static class Program {
    static readonly object[] Values = {
        null, true, 'A', (sbyte)-1, (byte)200, (short)-2, (ushort)66, -3, 4u, -5L, 6ul, 1.5f, 2.5, Colour.Green, Small.One, (IntPtr)7, "s", 8m
    };

    static string Try(Func<object> row) {
        try { return Convert.ToString(row() ?? "null", CultureInfo.InvariantCulture).Replace("\0", "NUL").Replace("\x01", "SOH"); }
        catch (ArgumentException) { return "-"; }
        catch (Exception e) { return e.GetType().Name; }
    }

    static void Row<T>() {
        Type type = typeof(Box<T>);
        FieldInfo field = type.GetField("Field"), shared = type.GetField("Shared");
        var ways = new Func<object, object>[] {
            value => { object box = new Box<T>(); field.SetValue(box, value); return ((Box<T>)box).Field; },
            value => { object box = new Box<T>(); type.GetProperty("Property").SetValue(box, value); return ((Box<T>)box).Field; },
            value => type.GetMethod("Pass").Invoke(null, new[] { value }),
        };
        var lines = ways.Select(way => string.Join(" ", Values.Select(value => Try(() => way(value)))));
        foreach (string line in lines.Distinct()) Console.WriteLine(typeof(T).Name + ": " + line);

        // .NET's direct forms are stricter than the others about null and enums, so those are left out.
        if (!typeof(T).IsPrimitive) return;
        var direct = new Func<object, object>[] {
            value => { var box = new Box<T>(); field.SetValueDirect(__makeref(box), value); return field.GetValueDirect(__makeref(box)); },
            value => { var box = new Box<T>(); shared.SetValueDirect(__makeref(box), value); return shared.GetValueDirect(__makeref(box)); },
        };
        foreach (object value in Values.Where(value => value != null && !(value is Enum)))
            if (direct.Any(way => Try(() => way(value)) != Try(() => ways[0](value)))) Console.WriteLine("differs directly: " + value);
    }

    static void Bound<T>(object answer) {
        var binder = new Careless { Answer = answer };
        Type type = typeof(Box<T>);
        Console.WriteLine("binder for " + typeof(T).Name + ": " + Try(() => type.GetMethod("Pass").Invoke(null, 0, binder, new object[] { 1m }, null)) + " "
            + Try(() => { type.GetField("Shared").SetValue(null, 1m, 0, binder, null); return Box<T>.Shared; }));
    }

    static void Main() {
        Row<bool>(); Row<char>(); Row<sbyte>(); Row<byte>(); Row<short>(); Row<ushort>(); Row<int>(); Row<uint>(); Row<long>(); Row<ulong>();
        Row<float>(); Row<double>(); Row<Colour>(); Row<Small>(); Row<IntPtr>(); Row<decimal>(); Row<int?>(); Row<string>(); Row<ValueType>();
        Bound<string>(null); Bound<string>("fit"); Bound<long>("unfit"); Bound<long>(-1); Bound<double>(2); Bound<int>(3L); Bound<Guid>(4);
        Console.WriteLine(Try(() => { var c = new Constants(); return typeof(Constants).GetField("Literal").GetValueDirect(__makeref(c)); }));
        Console.WriteLine(Try(() => { var c = new Constants(); typeof(Constants).GetField("Literal").SetValueDirect(__makeref(c), 1); return 0; }));
    }
}
