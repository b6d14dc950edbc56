// Iterators and async methods to step through, and the collections of a full class library.
using System;
using System.Collections.Generic;
using System.IO;
using System.Threading.Tasks;

static class Program
{
    static IEnumerable<int> Count(int limit)
    {
        int next = limit - 1;
        yield return next; // yield
        yield return limit; // yielded
    }

    static readonly TaskCompletionSource<int>[] gates = { new TaskCompletionSource<int>(), new TaskCompletionSource<int>() };

    static async Task<T> Echo<T>(T value, int gate)
    {
        await gates[gate].Task; // gate
        return value; // echo
    }

    static async Task Run()
    {
        Task other = Echo("other", 0);
        string word = await Echo("own", 1); // await
        await Task.Yield(); // awaited
        Console.WriteLine(word); // resumed
        await other;
    }

    static async Task Finish(Task gate)
    {
        await gate;
        Console.WriteLine("finished"); // finish
    }

    static async Task Gather(Task first, Task second)
    {
        await Task.WhenAll(Finish(first), second);
        Console.WriteLine("gathered"); // gathered
    }

    static void Main(string[] args)
    {
        if (args[0] == "await")
        {
            Task run = Run();
            Task.Run(() => Array.ForEach(gates, gate => gate.SetResult(0)));
            run.Wait();
        }
        if (args[0] == "abandon")
        {
            Finish(gates[0].Task);
            gates[0].SetResult(0); // open
            Task gather = Gather(gates[1].Task, Task.Delay(200));
            gates[1].SetResult(0);
            gather.Wait();
        }
        if (args[0] == "yield")
            foreach (int number in Count(5))
                Console.WriteLine(number); // consume
        if (args[0] == "collections")
        {
            var set = new HashSet<char> { 'a' };
            var queue = new Queue<decimal>(new[] { 1.5m });
            var stack = new Stack<int>(new[] { 1, 2 });
            var sorted = new SortedDictionary<int, string> { { 2, "two" }, { 1, "one" } };
            var span = new Span<int>(new[] { 7, 8, 9 }, 1, 2);
            var pair = (Count: 1, Name: "x");
            Console.WriteLine(set.Count + queue.Count + stack.Count + sorted.Count + span.Length + pair.Count); // collections
        }
        if (args[0] == "surroundings")
        {
            Console.WriteLine(args[1] + Environment.GetEnvironmentVariable("GREETING"));
            Console.Error.WriteLine(File.ReadAllText("here.txt"));
        }
        if (args[0] == "file")
            File.WriteAllText(args[1], "written"); // file
    }
}
