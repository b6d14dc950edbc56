// What a thread has used before a wait dies during it. Expected output from .NET.
using System.Runtime.CompilerServices;

static class Program {
    const MethodImplOptions No = MethodImplOptions.NoInlining;
    static WeakReference watch = new(null);
    static volatile bool isUsed;

    [MethodImpl(No)] static object Make() { var load = new object(); watch = new WeakReference(load); return load; }
    [MethodImpl(No)] static void Pass(object a, object b, object c, object d, object e, object f, object g, object h) { }
    // Leaves the reference all over the stack.
    [MethodImpl(No)] static void Smear(object load, int depth) { if (depth > 0) Smear(load, depth - 1); Pass(load, load, load, load, load, load, load, load); }

    static void Waiting(string name, Action<ManualResetEvent> wait) {
        ManualResetEvent ready = new(true), done = new(false);
        Action use = () => { Smear(Make(), 100); isUsed = true; };
        var thread = new Thread(() => { wait(ready); use(); wait(done); });
        isUsed = false;
        thread.Start();
        while (!isUsed) Thread.Sleep(1);
        Thread.Sleep(30);
        GC.Collect();
        Console.WriteLine(name + ": " + (watch.IsAlive ? "alive" : "dead"));
        done.Set();
        thread.Join();
    }

    static void Main() {
        Waiting("a thread in a wait", done => done.WaitOne());
        Waiting("a thread that sleeps", done => Thread.Sleep(150));
        Waiting("a thread in a monitor", done => { lock (done) Monitor.Wait(done, 150); });
    }
}
