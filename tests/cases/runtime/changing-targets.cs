// Call sites that see one target until they are optimised, and others afterwards.
using System;
using System.Runtime.CompilerServices;

interface IScore { int Of(int x); }
class Plus : IScore { public int Of(int x) => x + 1; }
class Twice : IScore { public virtual int Of(int x) => 2 * x; }
class Thrice : Twice { public override int Of(int x) => 3 * x; }
class Fails : IScore { public int Of(int x) => throw new InvalidOperationException(); }
struct Offset : IScore { public int By; public int Of(int x) => x + By; }

class Counter
{
    public int Total;
    public int Add(int x) => Total += x;
    public static int Negate(int x) => -x;
}

static class Program
{
    const int Hot = 30000;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int ThroughInterface(IScore score, int x) => 1000 + score.Of(x);
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int ThroughStatic(Func<int, int> f, int x) => 1000 + f(x);
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int ThroughInstance(Func<int, int> f, int x) => 1000 + f(x);
    [MethodImpl(MethodImplOptions.NoInlining)]
    static object ThroughVariant(Func<string, object> f) => f("text");
    static string Describe(object item) => "<" + item + ">";
    static int Sum(int n) => n == 0 ? 0 : n + Sum(n - 1);

    static void Show(Func<int> call)
    {
        try { Console.WriteLine(call()); } catch (Exception e) { Console.WriteLine(e.GetType().Name); }
    }

    static void Main()
    {
        IScore[] scores = { new Plus(), new Twice(), new Thrice(), new Fails(), new Offset { By = 7 }, null };
        Counter first = new Counter(), second = new Counter();
        Func<int, int> negate = Counter.Negate, add = first.Add;
        Func<string, object> describe = Describe;
        long total = 0;
        for (int i = 0; i < Hot; i++) total += Once(scores[0], negate, add, describe);
        Console.WriteLine(total);

        foreach (IScore score in scores) Show(() => ThroughInterface(score, 5));
        Func<int, int>[] functions = { negate, add, second.Add, add + negate, negate + add, scores[2].Of, scores[4].Of, null };
        foreach (Func<int, int> f in functions) {
            Show(() => ThroughStatic(f, 5));
            Show(() => ThroughInstance(f, 5));
        }
        Console.WriteLine(first.Total + " " + second.Total);
        Console.WriteLine(ThroughVariant(describe) + " " + ThroughVariant(text => text.Length));
    }

    static int Once(IScore score, Func<int, int> negate, Func<int, int> add, Func<string, object> describe) =>
        ThroughInterface(score, 1) + ThroughStatic(negate, 1) + ThroughInstance(add, 1) + Sum(5) +
        ((string)ThroughVariant(describe)).Length;
}
