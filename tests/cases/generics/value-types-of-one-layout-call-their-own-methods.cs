// Value types that look alike in memory may run one body that calls their methods. Each call must reach the type's
// own method on the value itself, or an inherited one on a copy.
using System;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

interface ICounter { void Step(); int Read(); string Name<U>(); }
enum Colour { Red, Blue = 7 }

struct Up : ICounter
{
    int count;
    public void Step() => count++;
    public int Read() => count;
    public string Name<U>() => "up " + typeof(U).Name;
    public override int GetHashCode() => 100 + count;
    public override string ToString() => "up to " + count++;
}

struct Down : ICounter
{
    static Down() { Console.WriteLine("Down is initialised"); }
    int count;
    void ICounter.Step() => count -= 2;
    int ICounter.Read() => count;
    string ICounter.Name<U>() => "down " + typeof(U).Name;
}

struct Broken<T> : ICounter
{
    int count;
    public void Step() { if (++count == 3) throw new InvalidOperationException(typeof(T).Name); }
    public int Read() => count;
    public string Name<U>() => typeof(T).Name + " " + typeof(U).Name;
    public override string ToString() => "broken";
}

static class Program
{
    [MethodImpl(NoInlining)]
    static int Count<T>(ref T counter, int steps) where T : ICounter
    {
        for (int i = 0; i < steps; i++) counter.Step();
        return counter.Read();
    }

    [MethodImpl(NoInlining)] static int StepCopy<T>(T counter) where T : ICounter { ((ICounter)counter).Step(); return counter.Read(); }
    [MethodImpl(NoInlining)] static string Name<T>(T counter) where T : ICounter => counter.Name<T[]>();
    [MethodImpl(NoInlining)] static string Twice<T>(T value) => value.ToString() + ", " + value.ToString();
    [MethodImpl(NoInlining)] static string Boxed<T>(T value) => ((object)value).ToString() + ", " + value.ToString();
    [MethodImpl(NoInlining)] static int Hash<T>(T value) => value.GetHashCode();
    [MethodImpl(NoInlining)] static bool Same<T>(T value, object other) => value.Equals(other);
    [MethodImpl(NoInlining)] static string TypeName<T>(T value) => value.GetType().Name;

    static void ShowCounter<T>(int steps) where T : ICounter, new()
    {
        var counter = new T();
        try { Count(ref counter, steps); } catch (InvalidOperationException e) { Console.WriteLine("thrown by " + e.Message); }
        Console.WriteLine(Count(ref counter, 0) + " " + StepCopy(counter) + " " + Name(counter));
    }

    static void Show<T>(T value)
    {
        Console.WriteLine(TypeName(value) + ": " + Twice(value) + "; " + Boxed(value) + "; " + Same(value, value) + " " + Same(value, 7));
    }

    static void Main()
    {
        foreach (int steps in new[] { 1, 5, 30000, 4 }) {
            ShowCounter<Up>(steps);
            ShowCounter<Down>(steps);
            ShowCounter<Broken<string>>(steps);
            ShowCounter<Broken<long>>(steps);
        }
        Show(7);
        Show(7u);
        Show(Colour.Blue);
        Show(new Up());
        Show(new Down());
        Console.WriteLine(Hash(-3) + " " + Hash(Colour.Blue) + " " + Hash(new Up()));
    }
}
