// What is unreachable is finalised once and its weak references are cleared; what is reachable is left alone.
// Garbage is made on threads that have ended, so no stale stack slot can keep it alive.
using System;
using System.Threading;

class Mortal
{
    public static int finalised;
    public static Mortal risen;
    public string name = new string('m', 3);
    public bool rises;

    ~Mortal()
    {
        Interlocked.Increment(ref finalised);
        if (rises) risen = this;
    }
}

class Heir : Mortal { ~Heir() { Interlocked.Add(ref finalised, 100); } }

static class Program
{
    static Mortal kept;
    static WeakReference weak, tracking;

    static void Step(string what, ThreadStart action)
    {
        Mortal.finalised = 0;
        var thread = new Thread(action);
        thread.Start();
        thread.Join();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Console.WriteLine($"{what}: {Mortal.finalised} finalised");
    }

    static void Watch(Mortal mortal)
    {
        weak = new WeakReference(mortal);
        tracking = new WeakReference(mortal, true);
        GC.KeepAlive(mortal);
    }

    static void Report() => Console.WriteLine($"  weak {weak.IsAlive}, tracking {tracking.IsAlive}");

    static void Main()
    {
        Step("ten dropped", () => { for (int i = 0; i < 10; i++) new Mortal(); });
        Step("a subclass", () => new Heir());
        Step("suppressed", () => GC.SuppressFinalize(new Mortal()));
        Step("kept", () => Watch(kept = new Mortal { rises = true }));
        Step("still kept", Report);
        Step("dropped", () => kept = null);
        Step("risen", () => { Report(); Console.WriteLine("  " + Mortal.risen.name); });
        Step("registered again", () => { GC.ReRegisterForFinalize(Mortal.risen); Mortal.risen = null; });
        Step("dropped for good", () => Mortal.risen = null);
        Step("gone", Report);
    }
}
