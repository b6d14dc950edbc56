// A loop that runs long goes on in other code. Its variables, handlers and context must go with it.
using System;
using System.Collections.Generic;

struct Wide { public long A, B, C, D, E; }

class Counter<T>
{
    public int Count(object item)
    {
        int hits = 0;
        for (int i = 0; i < Program.Turns; i++) if (item is T) hits++;
        return hits;
    }

    public static string Catch(Exception thrown)
    {
        int i = 0;
        try {
            for (; ; i++) if (i == Program.Turns) throw thrown;
        } catch (Exception e) when (e is T) {
            return typeof(T).Name + " at " + i;
        } finally {
            Console.WriteLine("finally at " + i);
        }
    }
}

static unsafe class Program
{
    public const int Turns = 300000;
    static int* kept;

    static Wide Accumulate(Wide wide, double scale, byte step)
    {
        for (int i = 0; i < Turns; i++) { wide.A += step; wide.E += (long)(i * scale); }
        return wide;
    }

    static long Nested()
    {
        long sum = 0;
        for (int outer = 0; outer < 3; outer++)
            try {
                for (int inner = 0; inner < Turns; inner++) sum += inner ^ outer;
                if (outer == 1) throw new FormatException();
            } catch (FormatException) {
                sum = -sum;
            } finally {
                sum++;
            }
        return sum;
    }

    static void Bump() { ++*kept; }

    static int ThroughStaticPointer()
    {
        int count = 0;
        kept = &count;
        while (count < Turns) Bump();
        return count;
    }

    static void Keep(ref int variable) { fixed (int* pointer = &variable) kept = pointer; }

    static int ThroughCalleesPointer()
    {
        int count = 0;
        Keep(ref count);
        for (int i = 0; i < Turns; i++) Bump();
        return count;
    }

    static int ThroughReference()
    {
        int count = 0;
        ref int alias = ref count;
        for (int i = 0; i < Turns; i++) alias += 2;
        return count;
    }

    static long Enumerate(List<int> list)
    {
        long sum = 0;
        foreach (int item in list) sum += item;
        return sum;
    }

    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
    static void Fail() { for (int i = 0; ; i++) if (i == Turns) throw new FormatException(); }

    static void Main()
    {
        Wide wide = Accumulate(new Wide { C = 7 }, 0.5, 3);
        Console.WriteLine(wide.A + " " + wide.C + " " + wide.E);
        Console.WriteLine(Nested() + " " + ThroughStaticPointer() + " " + ThroughReference());
        Console.WriteLine(new Counter<string>().Count("") + " " + new Counter<Type>().Count(""));
        Console.WriteLine(Counter<FormatException>.Catch(new FormatException()));
        var list = new List<int>();
        for (int i = 0; i < Turns; i++) list.Add(i);
        Console.WriteLine(Enumerate(list));
        try { Fail(); } catch (FormatException e) { Console.WriteLine(e.StackTrace.Split('\n').Length + " frames"); }
        Console.WriteLine(ThroughCalleesPointer());
    }
}
