// Scenarios that make some code hot, and check that it still gives the right results.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

class Wrap<T> { }

abstract class Probe
{
    public abstract bool Fits(object item);
    public abstract object Sample();
    public abstract Probe Deeper();
    public abstract Probe Wider();
}

class Probe<T> : Probe
{
    public override bool Fits(object item) => item is T[] && !(item is Wrap<T>);
    public override object Sample() => new T[0];
    public override Probe Deeper() => new Probe<Wrap<T>>();
    public override Probe Wider() => new Probe<Wrap<T[]>>();
}

static class Settings
{
    static Settings() { }
    public static readonly bool Keep = Environment.ProcessorCount < 0;
}

static class Program
{
    const int Hot = 20000;
    static object kept;

    static void Check(bool holds) { if (!holds) throw new InvalidOperationException("a wrong result"); }

    static void Use(Probe probe, int calls)
    {
        object own = probe.Sample(), other = probe.Deeper().Sample();
        for (int i = 0; i < calls; i++) Check(probe.Fits(own) && !probe.Fits(other));
    }

    static void Many(Probe probe, int depth, int calls)
    {
        Use(probe, calls);
        if (depth == 0) return;
        Many(probe.Deeper(), depth - 1, calls);
        Many(probe.Wider(), depth - 1, calls);
    }

    static void Race()
    {
        var threads = new Thread[4];
        for (int i = 0; i < threads.Length; i++)
            (threads[i] = new Thread(() => Many(new Probe<string>(), 3, Hot))).Start();
        foreach (Thread thread in threads) thread.Join();
    }

    static void LongLoop()
    {
        long sum = 0;
        for (int i = 0; i < 1000000; i++) sum += i;
        Check(sum == 499999500000);
    }

    // The box escapes, unless the compiler knows the setting.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Maybe(int n)
    {
        object box = n;
        if (Settings.Keep) kept = box;
        return (int)box;
    }

    static void Main(string[] args)
    {
        switch (args[0]) {
            case "Cold": Many(new Probe<string>(), 3, 1); break;
            case "OneHot": Many(new Probe<string>(), 3, 1); Use(new Probe<Type>(), Hot); break;
            case "AllHot": Many(new Probe<string>(), 10, 2500); break;
            case "Race": Race(); break;
            case "LongLoop": LongLoop(); break;
            case "Setting": for (int i = 0; i < 1000000; i++) Check(Maybe(i) == i); break;
            default: throw new ArgumentException(args[0]);
        }
    }
}
