// Value types that look alike in memory may run one body. Each must keep its own statics, boxes, arrays, casts
// and methods.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

enum Colour { Red, Green, Blue = 7 }
enum Mask : uint { Low = 7 }
interface INamed { string Name(); }
struct Metres : INamed { public int Value; public string Name() => "m"; public override string ToString() => Value + " m"; }
struct Seconds { public int Value; public override string ToString() => Value + " s"; }
struct Entry { public int Key; public string Text; public override string ToString() => Key + "=" + Text; }
struct Pair<A, B> { public A First; public B Second; public override string ToString() => First + "/" + Second; }
struct Wide<T> { public long A, B, C, D; public T Item; public override string ToString() => D + ":" + Item; }
class Failure<T> : Exception { }

class Cell<T>
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
    static int count;
    static readonly string name = typeof(T).Name;
    byte before = 1;
    T item;
    byte after = 2;

    [MethodImpl(Apart)] public Cell(T item) { this.item = item; count++; }
    [MethodImpl(Apart)] public static string Statics() => name + " " + count;
    [MethodImpl(Apart)] public object Box() => before + after == 3 ? (object)item : null;
    [MethodImpl(Apart)] public object Array() => new T[] { item };
    [MethodImpl(Apart)] public static bool Is(object value) => value is T;
    [MethodImpl(Apart)] public static bool IsArray(object value) => value is T[];
    [MethodImpl(Apart)] public static bool IsList(object value) => value is IList<T>;
    [MethodImpl(Apart)] public static T Unbox(object value) => (T)value;
    [MethodImpl(Apart)] public bool IsNull() => item == null;

    // These have to know T. Code that does not reaches them through Describe.
    [MethodImpl(Apart)] string Text(Wide<T> wide) => item.ToString() + " " + wide.Item.ToString() + " " + wide.D;
    [MethodImpl(Apart)] bool IsInt() => typeof(T) == typeof(int);
    [MethodImpl(Apart)] string Named() => item is INamed ? ((INamed)item).Name() : "-";
    [MethodImpl(Apart)] bool IsEnum() => item is Enum;
    [MethodImpl(Apart)] public int AsInt() => (int)(object)item;
    [MethodImpl(Apart)] public static T FromInt() => (T)(object)7;
    [MethodImpl(Apart)]
    public string Describe() => Text(new Wide<T> { D = 4, Item = item }) + " " + IsInt() + " " + Named() + " " + IsEnum();

    [MethodImpl(Apart)]
    public static bool Catches(Exception thrown)
    {
        try { throw thrown; }
        catch (Failure<T>) { return true; }
        catch (Exception) { return false; }
    }
}

// One argument has to be known, and the other need not be. References inside either must still be found.
class Both<A, B>
{
    [MethodImpl(MethodImplOptions.NoInlining)] public string Left(A a, B b) => a.ToString() + " " + new A[0] + " " + new B[0];
    [MethodImpl(MethodImplOptions.NoInlining)] public string Right(A a, B b) => b.ToString() + " " + new A[0] + " " + new B[0];
    [MethodImpl(MethodImplOptions.NoInlining)] public string All(A a, B b) => Left(a, b) + "\n" + Right(a, b);
}

static class Program
{
    static readonly object[] samples = {
        7, 7u, Colour.Blue, Mask.Low, new Metres { Value = 7 }, new Seconds { Value = 7 }, 7f, (byte)7, true, 'x', (ushort)7,
        new Entry { Key = 7 }, new Pair<int, string> { First = 7 }, new Pair<uint, Type> { First = 7 }, new Pair<bool, int>(), null,
    };
    static readonly object[] arrays = { new int[0], new uint[0], new Colour[0], new Metres[0], new Seconds[0], new float[0], new Entry[0] };

    static string Row(object[] values, Func<object, bool> test)
    {
        string row = "";
        foreach (object value in values) row += test(value) ? "X" : ".";
        return row + " ";
    }

    static bool Succeeds(Action action)
    {
        try { action(); return true; }
        catch (InvalidCastException) { return false; }
        catch (NullReferenceException) { return false; }
    }

    static void Show<T>(T value, int cells)
    {
        Cell<T> cell = null;
        while (cells-- > 0) cell = new Cell<T>(value);
        Console.WriteLine(Cell<T>.Statics() + " " + cell.Box() + " " + cell.Box()?.GetType() + " " + cell.Array() + " " + cell.IsNull());
        Console.WriteLine("  " + cell.Describe() + " " + Succeeds(() => cell.AsInt()) + " " + Succeeds(() => Cell<T>.FromInt()));
        Console.WriteLine("  " + Row(samples, Cell<T>.Is) + Row(samples, sample => Succeeds(() => Cell<T>.Unbox(sample)))
            + Row(arrays, Cell<T>.IsArray) + Row(arrays, Cell<T>.IsList)
            + Cell<T>.Catches(new Failure<T>()) + " " + Cell<T>.Catches(new Failure<Colour>()));
    }

    [MethodImpl(MethodImplOptions.NoInlining)] static T Pass<T>(T[] from) => from[0];
    [MethodImpl(MethodImplOptions.NoInlining)] static object BoxOptional<T>(T? value) where T : struct => value;
    [MethodImpl(MethodImplOptions.NoInlining)] static T? UnboxOptional<T>(object value) where T : struct => (T?)value;

    static void Optional<T>(T value) where T : struct =>
        Console.WriteLine(BoxOptional<T>(value).GetType() + " " + (BoxOptional<T>(null) == null) + " " + new Cell<T?>(null).IsNull()
            + " " + Row(samples, sample => Succeeds(() => UnboxOptional<T>(sample))));

    static void Main()
    {
        Show(-7, 1);
        Show(uint.MaxValue, 2);
        Show(Colour.Blue, 3);
        Show(Mask.Low, 4);
        Show(new Metres { Value = 5 }, 5);
        Show(new Seconds { Value = 6 }, 6);
        Show(2f, 7);
        Show((byte)200, 1);
        Show(true, 2);
        Show('y', 1);
        Show((ushort)60000, 2);
        Show(new Entry { Key = 1, Text = "one" }, 1);
        Show(new Pair<int, string> { First = 2, Second = "two" }, 2);
        Show(new Pair<uint, Type> { First = 3, Second = typeof(Entry) }, 3);
        Show(new Pair<bool, int> { Second = 4 }, 1);
        Show<int?>(8, 2);
        Show<int?>(null, 1);
        Show(new Wide<string> { D = 1, Item = "wide" }, 1);
        Show(new Wide<int[]> { D = 2, Item = new int[0] }, 2);

        Console.WriteLine(Pass(new sbyte[] { -1 }) + 0 + " " + (Pass(new byte[] { 255 }) + 0));
        Console.WriteLine(Pass(new short[] { -1 }) + 0 + " " + (Pass(new char[] { '\uffff' }) + 0));
        Console.WriteLine((long)Pass(new[] { -1 }) + " " + (long)Pass(new[] { uint.MaxValue }));
        Optional(1);
        Optional(Colour.Green);
        Optional(new Metres());

        var entry = new Entry { Key = 1, Text = "one" };
        var pair = new Pair<int, string> { First = 2, Second = "two" };
        var other = new Pair<uint, Type> { First = 3, Second = typeof(Entry) };
        Console.WriteLine(new Both<Entry, Pair<int, string>>().All(entry, pair));
        Console.WriteLine(new Both<Pair<int, string>, Pair<int, string>>().All(pair, pair));
        Console.WriteLine(new Both<Pair<uint, Type>, Entry>().All(other, entry));
        Console.WriteLine(new Both<Pair<int, string>, Pair<uint, Type>>().All(pair, other));
    }
}
