// Methods whose optimised code is looked at. None of them runs.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

struct Vector
{
    public int X, Y;
    public static Vector operator +(Vector a, Vector b) => new Vector { X = a.X + b.X, Y = a.Y + b.Y };
}

struct Wide { public long A, B, C, D, E, F, G, H; }

class Shape { public virtual int Corners => 0; }
sealed class Square : Shape { public override int Corners => 4; }

static class Shared<T>
{
    static T[] Make() => new T[1];

    public static object Twice(object item) => item is T[] ? new T[2] : Make();

    public static int Count(object[] items)
    {
        int count = 0;
        for (int i = 0; i < items.Length; i++)
            if (items[i] is List<T>) count++;
        return count;
    }
}

static class Code
{
    static int SumArray(int[] numbers)
    {
        int sum = 0;
        for (int i = 0; i < numbers.Length; i++) sum += numbers[i] * numbers[i];
        return sum;
    }

    static int Guarded(int[] numbers, int i) => numbers != null && (uint)i < (uint)numbers.Length ? numbers[i] : 0;
    static int Unguarded(int[] numbers, int i) => numbers[i];

    [MethodImpl(MethodImplOptions.NoInlining)] static void Fail() { throw new InvalidOperationException(); }

    static int Checked(int[] numbers, int i)
    {
        if ((uint)i >= (uint)numbers.Length) Fail();
        return numbers[i];
    }

    static Vector Add(Vector a, Vector b, Vector c) => a + b + c;

    static int Kind<T>() => typeof(T) == typeof(int) ? 1 : typeof(T) == typeof(string) ? 2 : 3;

    static int Sealed(Square square) => ((Shape)square).Corners;
    static int Fresh() { Shape shape = new Shape(); return shape.Corners; }
    static int Unknown(Shape shape) => shape.Corners;

    static int SumList(List<int> list)
    {
        int sum = 0;
        foreach (int number in list) sum += number;
        return sum;
    }

    static int SumSequence(int first)
    {
        IEnumerable<int> sequence = new List<int> { first };
        int sum = 0;
        foreach (int number in sequence) sum += number;
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining)] static Wide Make() => new Wide();
    [MethodImpl(MethodImplOptions.NoInlining)] static void Take(Wide wide) { }

    static void OneTemporary() => Take(Make());
    static void FiveTemporaries() { Take(Make()); Take(Make()); Take(Make()); Take(Make()); Take(Make()); }

    static void OneLocal(int n)
    {
        if (n == 0) { Wide a = Make(); a.B = n; Take(a); }
    }

    static void ThreeLocals(int n)
    {
        if (n == 0) { Wide a = Make(); a.B = n; Take(a); }
        else if (n == 1) { Wide b = Make(); b.C = n; Take(b); }
        else { Wide c = Make(); c.D = n; Take(c); }
    }

    static void Main() { }
}
