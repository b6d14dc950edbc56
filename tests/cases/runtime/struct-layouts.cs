// Structs of many sizes and mixes of fields stay intact as arguments, results, fields, elements and boxes.
using System;
using System.Runtime.CompilerServices;

struct Empty { public override string ToString() => "empty"; }
struct One<A> { public A a; public override string ToString() => $"({a})"; }
struct Two<A, B> { public A a; public B b; public override string ToString() => $"({a} {b})"; }
struct Three<A, B, C> { public A a; public B b; public C c; public override string ToString() => $"({a} {b} {c})"; }

unsafe struct Large
{
    public fixed byte bytes[301];

    public override string ToString()
    {
        int sum = 0;
        fixed (byte* p = bytes)
            for (int i = 0; i < 301; i++) sum = sum * 3 + p[i];
        return "large " + sum;
    }
}

class Holder<T>
{
    public static T shared;
    public byte before = 1;
    public T value;
    public byte after = 2;

    public virtual T Pass(T argument) => argument;
}

static class Program
{
    static One<A> Of<A>(A a) => new One<A> { a = a };
    static Two<A, B> Of<A, B>(A a, B b) => new Two<A, B> { a = a, b = b };
    static Three<A, B, C> Of<A, B, C>(A a, B b, C c) => new Three<A, B, C> { a = a, b = b, c = c };

    [MethodImpl(MethodImplOptions.NoInlining)]
    static T Second<T>(T first, T second)
    {
        first = second; // The caller's copy must not change.
        second = default(T);
        return first;
    }

    // The registers run out at a different argument for each layout.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static T Crowded<T>(int i, T a, double x, T b, long j, T c, float y, T d, byte k, T e, double z, T last)
    {
        bool intact = i == 1 && x == 2 && j == 3 && y == 4 && k == 5 && z == 6;
        return intact && $"{a}{b}{c}" == $"{d}{e}{last}" ? last : default(T);
    }

    static void Travel<T>(T value)
    {
        T zero = default(T);
        T result = Second(zero, value);
        result = Second(result, result);
        result = Crowded(1, result, 2, result, 3, result, 4, result, 5, result, 6, result);
        var holder = new Holder<T> { value = result };
        Func<T, T> pass = holder.Pass;
        Holder<T>.shared = pass(holder.Pass(holder.value));
        var array = new T[3];
        array[1] = Holder<T>.shared;
        object box = array[1];
        GC.Collect();
        bool tidy = holder.before == 1 && holder.after == 2 && $"{array[0]}{array[2]}" == $"{zero}{default(T)}";
        Console.WriteLine($"{(T)box} {zero} {tidy}");
    }

    static string Fresh(char c) => new string(c, 2);

    static unsafe void Main()
    {
        Travel(new Empty());
        Travel(Of((sbyte)-1));
        Travel(Of((ushort)65535));
        Travel(Of((byte)1, (byte)2, (byte)3));
        Travel(Of(1.5f));
        Travel(Of(Of((byte)1, (byte)2, (byte)3), (byte)4, (byte)5));
        Travel(Of((short)-1, (short)2, (short)-3));
        Travel(Of(Of((byte)1, (byte)2, (byte)3), Of((byte)4, (byte)5, (byte)6), (byte)7));
        Travel(Of(-2.5));
        Travel(Of(1.5f, 2.5f));
        Travel(Of(1, 2.5f));
        Travel(Of(Fresh('a')));
        Travel(Of(1, 2, 3));
        Travel(Of(1.5f, 2.5f, 3.5f));
        Travel(Of(long.MinValue, long.MaxValue));
        Travel(Of(1.5, 2.5));
        Travel(Of(1.5, -2L));
        Travel(Of(true, 2.5));
        Travel(Of(Fresh('b'), 2.5f));
        Travel(Of('c', Fresh('d')));
        Travel(Of(Fresh('e'), Fresh('f'), Fresh('g')));
        Travel(Of(new Empty(), 7, new Empty()));
        Travel(Of(Of((byte)1, Fresh('h')), Of(2.5, 3, 4L), Of(Of(Fresh('i')))));
        var large = new Large();
        for (int i = 0; i < 301; i++) large.bytes[i] = (byte)i;
        Travel(large);
        Travel(Of(Fresh('j'), large, Fresh('k')));
    }
}
