// Monitors exclude, nest, wait and wake, and only their owner may leave or signal them.
using System;
using System.Collections.Generic;
using System.Threading;

static class Program
{
    static readonly object gate = new object();

    static void Together(params ThreadStart[] actions)
    {
        Thread[] threads = Array.ConvertAll(actions, action => new Thread(action));
        foreach (Thread thread in threads) thread.Start();
        foreach (Thread thread in threads) thread.Join();
    }

    static void Refused(string what, Action action)
    {
        try { action(); }
        catch (Exception e) { Console.WriteLine(what + ": " + e.GetType().Name); }
    }

    static void Main()
    {
        int locked = 0, hash = gate.GetHashCode();
        long atomic = 0;
        ThreadStart count = () => {
            for (int i = 0; i < 20000; i++) {
                lock (gate) locked++;
                Interlocked.Add(ref atomic, 1L << 20);
            }
        };
        Together(count, count, count, count);
        Console.WriteLine($"{locked} {atomic} {hash == gate.GetHashCode()}");

        lock (gate) {
            lock (gate) Together(() => Console.WriteLine($"{Monitor.TryEnter(gate, 5)} {Monitor.IsEntered(gate)}"));
            Console.WriteLine($"{Monitor.IsEntered(gate)} {Monitor.Wait(gate, 5)} {Monitor.IsEntered(gate)}");
        }

        // The consumer waits while it holds the lock twice.
        var queue = new Queue<int>();
        int sum = 0;
        Together(() => {
            for (int i = 1; i <= 100; i++)
                lock (gate) {
                    while (queue.Count == 2) Monitor.Wait(gate);
                    queue.Enqueue(i);
                    Monitor.PulseAll(gate);
                }
        }, () => {
            for (int i = 1; i <= 100; i++)
                lock (gate) lock (gate) {
                    while (queue.Count == 0) Monitor.Wait(gate);
                    sum += i * queue.Dequeue();
                    Monitor.Pulse(gate);
                }
        });
        Console.WriteLine(sum);

        Refused("throw inside", () => { lock (gate) throw new FormatException(); });
        Refused("Exit", () => Monitor.Exit(gate));
        Refused("Pulse", () => Monitor.Pulse(gate));
        Refused("Wait", () => Monitor.Wait(gate));
        Refused("null", () => Monitor.Enter(null));
    }
}
