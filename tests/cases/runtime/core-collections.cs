// The collections of the core library give what Mono's library gives, through growth, removal and reuse.
using System;
using System.Collections.Generic;

static class Program
{
    static uint seed = 1;

    static int Next(int limit) => (int)((seed = seed * 1664525 + 1013904223) >> 8) % limit;

    static void Line<T>(IEnumerable<T> items)
    {
        foreach (T item in items) Console.Write(item + " ");
        Console.WriteLine();
    }

    static void Refused(Action action)
    {
        try { action(); Console.WriteLine("accepted"); }
        catch (Exception e) { Console.WriteLine(e.GetType().Name); }
    }

    static void Main()
    {
        var list = new List<int>();
        var map = new Dictionary<string, int>();
        var set = new HashSet<long>();
        var queue = new Queue<int>();
        var stack = new Stack<int>();
        int checksum = 0;
        for (int step = 0; step < 600; step++) {
            int n = Next(40), found;
            if (Next(5) < 3) {
                list.Insert(Next(list.Count + 1), n);
                map["k" + n] = step;
                checksum += set.Add((long)n << 32) ? 1 : 0;
                queue.Enqueue(n);
                stack.Push(n);
            } else {
                checksum += (list.Remove(n) ? 1 : 0) + (map.Remove("k" + n) ? 2 : 0) +
                    (set.Remove((long)n << 32) ? 4 : 0);
                if (queue.Count > 0) checksum += queue.Dequeue() * stack.Pop();
            }
            checksum = checksum * 3 + (map.TryGetValue("k" + Next(40), out found) ? found : list.IndexOf(n));
        }
        Console.WriteLine($"{checksum} {list.Count} {map.Count} {set.Count} {queue.Peek()} {stack.Peek()}");
        Line(map);
        Line(set);
        Line(queue);
        Line(stack);
        list.Sort();
        Line(list);
        Console.WriteLine(list.RemoveAll(n => n % 3 != 0));
        list.Reverse();
        Line(list.ToArray());
        var keys = new List<string>(map.Keys);
        keys.Sort(string.CompareOrdinal);
        Line(keys);

        Refused(() => list[list.Count] = 0);
        Refused(() => map.Add(keys[0], 0));
        Refused(() => checksum = map["absent"]);
        Refused(() => map[null] = 0);
        Refused(() => new Queue<int>().Dequeue());
        Refused(() => { foreach (int n in list) list.Add(n); });
        Refused(() => { foreach (var pair in map) map[pair.Key + "+"] = 0; });
    }
}
