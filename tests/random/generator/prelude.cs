// What every generated program starts with.
using System;

interface IShape { long Hash(); void Stir(int amount); }

class Node : IShape
{
    public int Count;
    public double Weight;
    public virtual long Hash() { return Count + Log.Bits(Weight); }
    public virtual void Stir(int amount) { Count = Count * 3 + amount; }
}

sealed class Leaf : Node
{
    public override long Hash() { return ~base.Hash(); }
    public override void Stir(int amount) { Count ^= amount; }
}

struct Wrap<T> : IShape where T : IShape, new()
{
    short tag;
    T inner;
    public long Hash() { return tag == 0 ? 1 : inner.Hash() + tag; }
    public void Stir(int amount)
    {
        if (tag == 0) inner = new T();
        tag = (short)(amount | 1);
        inner.Stir(amount);
    }
}

class Fault : Exception { }
class Fault<T> : Fault { }

static class Tally<T> { public static int Count; public static long Total = 5; }

static class Log
{
    public static long Sum;
    public static void Add(long value) { Sum = (Sum ^ value) * 1099511628211 + (Sum >> 29); }
    public static bool Filter(long value, bool answer) { Add(value); return answer; }

    // The bits of a NaN, and a conversion that overflows, are unspecified.
    public static unsafe long Bits(double value) { return value == value ? *(long*)&value : 1; }
    public static long Whole(double value) { return value > -1e18 && value < 1e18 ? (long)value : 7; }

    public static T Make<T>(int seed) where T : IShape, new() { var made = new T(); made.Stir(seed); return made; }
    public static void Swap<T>(ref T a, ref T b) { T kept = a; a = b; b = kept; }

    public static int Kind(Exception e)
    {
        return e is Fault ? 1 : e is OverflowException ? 2 : e is DivideByZeroException ? 3
            : e is IndexOutOfRangeException ? 4 : e is NullReferenceException ? 5 : e is InvalidCastException ? 6
            : Unexpected(e);
    }

    static int Unexpected(Exception e) { Console.WriteLine(e); Environment.Exit(1); return 0; }
}
