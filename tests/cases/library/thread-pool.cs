// The pool runs work items, tasks and timers, and grows when its work waits for more work.
using System;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

static class Program
{
    static readonly AsyncLocal<string> Ambient = new AsyncLocal<string>();

    // Every item waits for all the others, so each needs a thread of its own.
    static void Grows()
    {
        int count = Environment.ProcessorCount + 3;
        using (var arrived = new CountdownEvent(count)) {
            Task.WaitAll(Enumerable.Range(0, count).Select(_ => Task.Run(() => {
                arrived.Signal();
                arrived.Wait();
            })).ToArray());
        }
        Console.WriteLine("all have met");
    }

    static void Timers()
    {
        var done = new SemaphoreSlim(0);
        using (new Timer(_ => done.Release(), null, 1, 2))
            for (int tick = 0; tick < 3; tick++) done.Wait();
        Console.WriteLine("three ticks");

        var signal = new AutoResetEvent(false);
        var outcome = new TaskCompletionSource<bool>();
        ThreadPool.RegisterWaitForSingleObject(signal, (_, timedOut) => outcome.SetResult(timedOut), null, -1, true);
        signal.Set();
        Console.WriteLine("timed out " + outcome.Task.Result);
    }

    static async Task Awaits()
    {
        Ambient.Value = "flows";
        await Task.Delay(1);
        Console.WriteLine(Ambient.Value + ", pooled " + await Task.Run(() => Thread.CurrentThread.IsThreadPoolThread));
        try { await Task.Delay(Timeout.Infinite, new CancellationTokenSource(5).Token); }
        catch (TaskCanceledException) { Console.WriteLine("cancelled"); }
        try { await Task.Run(() => { throw new FormatException("from the pool"); }); }
        catch (FormatException e) { Console.WriteLine(e.Message); }
    }

    static void Limits()
    {
        int workers, ports, count = Environment.ProcessorCount + 1;
        Console.WriteLine("raised " + ThreadPool.SetMinThreads(count, count));
        ThreadPool.GetMinThreads(out workers, out ports);
        Console.WriteLine("kept " + (workers == count && ports == count));
        Console.WriteLine("a maximum below it " + ThreadPool.SetMaxThreads(count - 1, count));
    }

    static void Main()
    {
        Grows();
        Timers();
        Awaits().Wait();
        long sum = 0;
        Parallel.For(0, 1000, i => Interlocked.Add(ref sum, i));
        Console.WriteLine(sum);
        Limits();
    }
}
