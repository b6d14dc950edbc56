// A method that handles no value of its type argument may run one body for all types. Each must still get its own
// offsets, strides, arrays and type tests.
using System;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

enum Colour : byte { Red, Blue = 7 }
struct Empty { public override string ToString() => "empty"; }
struct Three { public byte A, B, C; public override string ToString() => "three " + (A + B + C); }
struct Wide { public long A, B, C, D; public string Text; public override string ToString() => Text + D; }
struct Entry<T> { public byte Mark; public T Item; public int Hash; public string Note; }
struct Handle<T> { public T[] Items; }
class Failure<T> : Exception { }

class Base<T> { public T First; public short Small; }

class Table<T> : Base<T>
{
    static int made;
    volatile int version;
    string name;
    T last;
    long total;
    Entry<T>[] entries;
    Entry<T>[,] grid;
    Entry<T> inline;

    [MethodImpl(NoInlining)]
    public static Table<T> Make(int length)
    {
        made++;
        return new Table<T> { entries = new Entry<T>[length], grid = new Entry<T>[2, 3] };
    }

    [MethodImpl(NoInlining)] public void Fill(T item) { First = last = inline.Item = entries[1].Item = grid[1, 2].Item = item; }
    [MethodImpl(NoInlining)] public string Items() => First + " " + last + " " + inline.Item + " " + entries[1].Item + " " + grid[1, 2].Item;
    static void Add(ref int to, int amount) { to += amount; }

    [MethodImpl(NoInlining)]
    public void Stir(int turns)
    {
        for (int i = 0; i < turns; i++) {
            entries[i % entries.Length].Mark += 3;
            Add(ref entries[i % entries.Length].Hash, i);
            grid[i & 1, i % 3].Hash ^= i;
            inline.Hash--;
            Small += 5;
            total += version++;
        }
        name = entries[1].Note = "note " + turns;
    }

    [MethodImpl(NoInlining)]
    public string Numbers()
    {
        string text = made + " " + name + " " + Small + " " + total + " " + inline.Hash + " " + grid[1, 2].Hash;
        for (int i = 0; i < entries.Length; i++) text += " " + entries[i].Mark + "/" + entries[i].Hash + entries[i].Note;
        return text;
    }

    [MethodImpl(NoInlining)] public int HashAt(int index) => entries[index].Hash;
    [MethodImpl(NoInlining)] public static long TotalOf(Table<T> table) => table.total;
    [MethodImpl(NoInlining)] public static Array Vector(int length) => new T[length];
    [MethodImpl(NoInlining)] public static bool IsArray(object value) => value is T[];
    [MethodImpl(NoInlining)] public static bool IsValue() => typeof(T).IsValueType;
    [MethodImpl(NoInlining)] public static bool Is<U>() => typeof(T) == typeof(U);
    [MethodImpl(NoInlining)] public static bool IsEntry<U>(U other) => typeof(Entry<T>) == typeof(U);
    [MethodImpl(NoInlining)] public static bool IsHandle<U>(U other) => typeof(Handle<T>) == typeof(U);
    [MethodImpl(NoInlining)] public static Func<T, T> Identity() => Same;
    [MethodImpl(NoInlining)] public static void Touch(T[] items) => Take(ref items[0]);
    [MethodImpl(NoInlining)] static void Take(ref T item) { }
    static T Same(T item) => item;

    [MethodImpl(NoInlining)]
    public static bool Catches<U>()
    {
        try { throw new Failure<U>(); } catch (Failure<T>) { return true; } catch (Exception) { return false; }
    }
}

static class Program
{
    static string Thrown(Action action)
    {
        try { action(); return "nothing"; } catch (Exception e) { return e.GetType().Name; }
    }

    static void Show<T>(T item, int turns)
    {
        var table = Table<T>.Make(3);
        table.Fill(item);
        table.Stir(turns);
        GC.Collect();
        Console.WriteLine(typeof(T).Name + ": " + table.Items());
        Console.WriteLine("  " + table.Numbers());
        var vector = (T[])Table<T>.Vector(5);
        vector[4] = Table<T>.Identity()(item);
        Console.WriteLine("  " + vector.Length + " " + vector[4] + " " + Table<T>.IsValue() + " " + Table<T>.IsArray(vector)
            + " " + Table<T>.IsArray(new uint[0]) + " " + Table<T>.IsArray(new string[0]));
        Console.WriteLine("  " + Table<T>.Is<int>() + " " + Table<T>.Is<T>() + " " + Table<T>.IsEntry(new Entry<int>())
            + " " + Table<T>.IsHandle(new Handle<int?>()) + " " + Table<T>.Catches<int?>() + " " + Table<T>.Catches<T>());
        Console.WriteLine("  " + Thrown(() => table.HashAt(3)) + " " + Thrown(() => Table<T>.TotalOf(null))
            + " " + Thrown(() => Table<T>.Vector(-1)) + " " + Thrown(() => Table<T>.Touch(vector)));
    }

    static void Main()
    {
        Show("text", 4);
        Show<object>(1, 5);
        Show(11, 6);
        Show<int?>(12, 7);
        Show(Colour.Blue, 8);
        Show(1L << 40, 30000);
        Show(new Empty(), 9);
        Show(new Three { A = 1, B = 2, C = 3 }, 10);
        Show(new Wide { D = 4, Text = "wide " }, 30001);
        Show("again", 30002);
        Console.WriteLine(Thrown(() => Table<object>.Touch(new string[1])) + " " + Thrown(() => Table<int>.Touch((int[])(object)new uint[1])));
    }
}
