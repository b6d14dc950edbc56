// However a program is done with an object, it dies at the next collection. Expected output from .NET.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Load { public long A, B; public long Use() => A + B; }
class Carrier : Exception { public Load Load; }
struct Wide { public Load Load; public long A, B, C, D, E; }

static class Program {
    const MethodImplOptions No = MethodImplOptions.NoInlining;
    static WeakReference watch;
    static Load kept;
    static volatile bool isUsed;

    [MethodImpl(No)] static Load Make() { var load = new Load(); watch = new WeakReference(load); return load; }
    [MethodImpl(No)] static void Pass(object a, object b, object c, object d, object e, object f, object g, object h) { }
    [MethodImpl(No)] static Wide Wrap(Load load) => new Wide { Load = load };
    [MethodImpl(No)] static long Deep(Load load, int depth) => depth == 0 ? load.Use() : Deep(load, depth - 1) + 1;
    // Leaves the reference all over the stack.
    [MethodImpl(No)] static void Smear(Load load, int depth) { if (depth > 0) Smear(load, depth - 1); Pass(load, load, load, load, load, load, load, load); }
    [MethodImpl(No)] static void Throw(Load load) { throw new Carrier { Load = load }; }
    public static void Reflected(Load load) { }
    static IEnumerable<Load> Sequence() { yield return Make(); yield return null; }

    static void Check(string name, Action work) {
        work();
        GC.Collect();
        Console.WriteLine(name + ": " + (watch.IsAlive ? "alive" : "dead"));
    }

    // The thread has used the object, and now waits.
    static void Waiting(string name, Action<ManualResetEvent> wait) {
        ManualResetEvent ready = new ManualResetEvent(false), done = new ManualResetEvent(false);
        Action use = () => { Smear(Make(), 100); isUsed = true; };
        var thread = new Thread(() => { wait(ready); use(); wait(done); });
        isUsed = false;
        ready.Set();
        thread.Start();
        while (!isUsed) Thread.Sleep(1);
        Check(name, () => Thread.Sleep(30));
        done.Set();
        thread.Join();
    }

    [DllImport("libc")] static extern int usleep(int microseconds);

    static void Main() {
        Check("arguments on the stack", () => { Load load = Make(); Pass(load, load, load, load, load, load, load, load); });
        Check("a large struct", () => Wrap(Make()).Load.Use());
        Check("a deep recursion", () => Deep(Make(), 2000));
        Check("a stack full of it", () => Smear(Make(), 100));
        Check("an exception", () => { try { Throw(Make()); } catch (Carrier) { } });
        Check("a filter", () => { try { Throw(Make()); } catch (Carrier e) when (e.Load != null) { } });
        Check("an iterator", () => Sequence().Count());
        Check("a delegate", () => ((Func<long>)Make().Use)());
        Check("reflection", () => typeof(Program).GetMethod("Reflected").Invoke(null, new object[] { Make() }));
        Check("a lock", () => { lock (Make()) { } });
        Check("a hash code", () => Make().GetHashCode());
        Check("a handle", () => GCHandle.Alloc(Make()).Free());
        Check("a static", () => { kept = Make(); GC.Collect(); kept = null; });
        Check("a list", () => { var list = new List<Load> { Make() }; list.Clear(); });
        Waiting("a thread in C", done => usleep(150000));
        Waiting("a thread in a wait", done => done.WaitOne());
        Waiting("a thread that sleeps", done => Thread.Sleep(150));
        Waiting("a thread in a monitor", done => { lock (done) Monitor.Wait(done, 150); });
    }
}
