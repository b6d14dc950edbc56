// A thread's states, name and interrupts, from before its start until after its end.
using System;
using System.Threading;

static class Program
{
    static void Try(string what, Action action)
    {
        try { action(); Console.WriteLine(what + ": done"); }
        catch (Exception e) { Console.WriteLine(what + ": " + e.GetType().Name); }
    }

    static void AwaitBlocked(Thread thread)
    {
        while ((thread.ThreadState & ThreadState.WaitSleepJoin) == 0) Thread.Yield();
    }

    static void States()
    {
        var go = new ManualResetEvent(false);
        var thread = new Thread(argument => {
            Console.WriteLine(Thread.CurrentThread.Name + " got " + argument);
            go.WaitOne();
        }) { Name = "wörker", IsBackground = true, Priority = ThreadPriority.Lowest };
        Console.WriteLine(thread.ThreadState + ", " + thread.Priority);
        Try("join before the start", thread.Join);
        Try("second name", () => thread.Name = "other");

        thread.Start(42);
        if (thread.Join(20)) Console.WriteLine("ended too early");
        go.Set();
        thread.Join();
        Console.WriteLine(thread.ThreadState + ", alive " + thread.IsAlive);
        Try("second start", () => thread.Start(0));
    }

    static void Interrupt(string what, Action block)
    {
        var thread = new Thread(() => Try(what, block));
        thread.Start();
        AwaitBlocked(thread);
        Console.WriteLine(thread.ThreadState);
        thread.Interrupt();
        thread.Join();
    }

    static void Main()
    {
        Thread main = Thread.CurrentThread;
        Console.WriteLine(main.ThreadState + ", " + main.Priority + ", pooled " + main.IsThreadPoolThread);
        States();

        var gate = new object();
        Interrupt("sleep", () => Thread.Sleep(Timeout.Infinite));
        Interrupt("join", main.Join);
        Interrupt("event", () => new AutoResetEvent(false).WaitOne());
        Interrupt("pulse", () => { lock (gate) Monitor.Wait(gate); });
        lock (gate) Interrupt("lock", () => Monitor.Enter(gate));

        main.Interrupt();
        Try("an earlier interrupt", () => Thread.Sleep(Timeout.Infinite));
        Try("is used up", () => Thread.Sleep(1));

        new Thread(() => Thread.Sleep(Timeout.Infinite)) { IsBackground = true }.Start();
        Console.WriteLine("a background thread does not hold up the end");
    }
}
