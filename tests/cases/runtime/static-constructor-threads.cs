// Threads that race to a class wait for its one static constructor, unless waiting would deadlock.
using System;
using System.Threading;

class Slow
{
    public static int value;
    static Slow() { Interlocked.Increment(ref Program.runs); Thread.Sleep(30); value = 7; }
}

class SlowFailure
{
    public static int value;
    static SlowFailure() { Interlocked.Increment(ref Program.runs); Thread.Sleep(30); throw new FormatException(); }
}

// Each is started by its own thread, and then needs the other. At least one must see the other unfinished.
class Left
{
    public static int seen, done;
    static Left() { Program.meeting.SignalAndWait(); seen = Right.done; done = 1; }
}

class Right
{
    public static int seen, done;
    static Right() { Program.meeting.SignalAndWait(); seen = Left.done; done = 1; }
}

static class Program
{
    public static int runs;
    public static Barrier meeting;

    static void Race(int count, Func<int, int> action)
    {
        int sum = runs = 0;
        meeting = new Barrier(count);
        var threads = new Thread[count];
        for (int i = 0; i < count; i++) {
            threads[i] = new Thread(index => {
                meeting.SignalAndWait();
                try { Interlocked.Add(ref sum, action((int)index)); }
                catch (TypeInitializationException) { Interlocked.Decrement(ref sum); }
            });
            threads[i].Start(i);
        }
        foreach (Thread thread in threads) thread.Join();
        Console.WriteLine($"{runs} runs, sum {sum}");
    }

    static int UseLeft() => Left.done;
    static int UseRight() => Right.done;

    static void Main()
    {
        Race(6, _ => Slow.value);
        Race(6, _ => SlowFailure.value++);
        Race(2, index => index == 0 ? UseLeft() : UseRight());
        Console.WriteLine(Left.seen + Right.seen < 2);
    }
}
