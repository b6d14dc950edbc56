// Generic methods that most instantiations call once. In some scenarios one of them gets hot.
using System;
using System.Runtime.CompilerServices;

interface INumber { int Get(); }
struct Plain : INumber { public int Value; public int Get() => Value; }
struct Doubled : INumber { public int Value; public int Get() => 2 * Value; }

class Cell<T>
{
    public T Item;
    int count;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public int Count(int turns) { for (int i = 0; i < turns; i++) count++; return count; }
}

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Sum<T>(T number, int turns) where T : INumber
    {
        int sum = 0;
        for (int i = 0; i < turns; i++) sum += number.Get();
        return sum;
    }

    static void Check(bool holds) { if (!holds) throw new InvalidOperationException("a wrong result"); }

    static void Main(string[] args)
    {
        int calls = args[0] == "ManyCalls" ? 20000 : 1, turns = args[0] == "LongLoop" ? 100000 : 1;
        Check(new Cell<string>().Count(1) == 1 && Sum(new Doubled { Value = 1 }, 1) == 2);
        for (int i = 0; i < calls; i++)
            Check(new Cell<long>().Count(turns) == turns && Sum(new Plain { Value = 1 }, turns) == turns);
        if (turns == 1) Check(new Cell<int?>().Count(1) == 1);
    }
}
