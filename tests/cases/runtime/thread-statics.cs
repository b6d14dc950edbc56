// Each thread has its own zeroed copy of a thread static, which keeps its referents alive.
using System;
using System.Threading;

struct Entry { public long number; public string text; }

class Initialised
{
    [ThreadStatic] public static int value;
    static Initialised() { value = 5; }
}

static class Program
{
    [ThreadStatic] static byte small;
    [ThreadStatic] static double real;
    [ThreadStatic] static Entry entry;

    static void Bump(ref byte target) => target++;
    static string State() => $"{small} {real} {entry.number} [{entry.text}] {Initialised.value}";

    // Each thread stays alive while the next one runs.
    static void Nest(int depth)
    {
        Console.WriteLine("fresh " + State());
        Bump(ref small);
        real = depth + 0.5;
        entry.number = depth;
        entry.text = new string('x', depth);
        if (depth < 3) {
            var thread = new Thread(() => Nest(depth + 1));
            thread.Start();
            thread.Join();
        }
        GC.Collect();
        Console.WriteLine("kept " + State());
    }

    static void Main() => Nest(1);
}
