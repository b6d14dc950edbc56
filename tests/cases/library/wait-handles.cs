// Events, mutexes and semaphores: alone, in groups and by name.
using System;
using System.Threading;

static class Program
{
    static void Show(string what, Func<object> action)
    {
        try { Console.WriteLine(what + ": " + action()); }
        catch (Exception e) { Console.WriteLine(what + ": " + e.GetType().Name); }
    }

    static T Elsewhere<T>(Func<T> action)
    {
        T result = default(T);
        var thread = new Thread(() => result = action());
        thread.Start();
        thread.Join();
        return result;
    }

    static void Events()
    {
        var auto = new AutoResetEvent(true);
        var manual = new ManualResetEvent(false);
        WaitHandle[] both = { manual, auto };
        Show("all, with one set", () => WaitHandle.WaitAll(both, 5));
        Show("any finds it untouched", () => WaitHandle.WaitAny(both, 0));
        Show("and has taken it", () => WaitHandle.WaitAny(both, 0) == WaitHandle.WaitTimeout);

        new Thread(() => { auto.Set(); manual.Set(); }).Start();
        Show("all", () => WaitHandle.WaitAll(both));
        Show("manual stays set", () => manual.WaitOne(0) && !auto.WaitOne(0));
        manual.Reset();

        new Thread(() => { auto.WaitOne(); manual.Set(); }).Start();
        Show("signal and wait", () => WaitHandle.SignalAndWait(auto, manual));
        manual.Dispose();
        Show("closed", () => manual.WaitOne(0));
    }

    static void Mutexes()
    {
        var mutex = new Mutex(true);
        Show("again", () => mutex.WaitOne(0));
        mutex.ReleaseMutex();
        Show("still held", () => !Elsewhere(() => mutex.WaitOne(5)));
        mutex.ReleaseMutex();
        Show("not held", () => { mutex.ReleaseMutex(); return null; });
        Elsewhere(() => mutex.WaitOne());
        Show("its owner has ended", () => mutex.WaitOne());
        mutex.ReleaseMutex();
    }

    static void Semaphores()
    {
        var semaphore = new Semaphore(1, 3);
        Show("had", () => semaphore.Release(2));
        Show("full", () => semaphore.Release());
        int taken = 0;
        while (semaphore.WaitOne(0)) taken++;
        Console.WriteLine("took " + taken);

        int total = 0;
        var threads = new Thread[4];
        for (int i = 0; i < threads.Length; i++) {
            threads[i] = new Thread(() => {
                for (int round = 0; round < 200; round++) {
                    semaphore.WaitOne();
                    total++;
                    semaphore.Release();
                }
            });
            threads[i].Start();
        }
        semaphore.Release();
        foreach (Thread thread in threads) thread.Join();
        Console.WriteLine("counted " + total);
    }

    static void Names()
    {
        bool isNew;
        using (var first = new EventWaitHandle(false, EventResetMode.ManualReset, "ready", out isNew)) {
            Console.WriteLine("new " + isNew);
            using (var second = new EventWaitHandle(false, EventResetMode.ManualReset, "ready", out isNew)) second.Set();
            Console.WriteLine("new " + isNew + ", shared " + first.WaitOne(0));
        }
        Show("unknown", () => Mutex.OpenExisting("nothing"));
    }

    static void Main()
    {
        Events();
        Mutexes();
        Semaphores();
        Names();
    }
}
