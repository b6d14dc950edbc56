// Shortest paths, a scheduler and some arithmetic.
using System.Numerics;

Dictionary<string, List<Road>> map = new()
{
    ["Aston"] = [new("Bray", 7), new("Cole", 9), new("Ford", 14)],
    ["Bray"] = [new("Cole", 10), new("Dale", 15)],
    ["Cole"] = [new("Dale", 11), new("Ford", 2)],
    ["Dale"] = [new("Eden", 6)],
    ["Ford"] = [new("Eden", 9)],
};
var best = new Dictionary<string, int> { ["Aston"] = 0 };
var open = new PriorityQueue<string, int>();
open.Enqueue("Aston", 0);
while (open.TryDequeue(out var town, out var far))
    foreach (var (to, length) in map.GetValueOrDefault(town, []))
        if (far + length < best.GetValueOrDefault(to, int.MaxValue)) open.Enqueue(to, best[to] = far + length);
foreach (var (town, far) in best.OrderBy(pair => pair.Value).ThenBy(pair => pair.Key)) Console.WriteLine($"{town,-6}{far,3}");

// Equal priorities leave in the order that .NET's heap gives them.
var jobs = new PriorityQueue<char, int>("abcdefghijklm".Select(c => (c, c % 3)), Comparer<int>.Create((a, b) => b - a));
jobs.EnqueueRange(['x', 'y'], 1);
Console.Write($"{jobs.Count} {jobs.Peek()} {jobs.EnqueueDequeue('z', 2)} {jobs.UnorderedItems.Count} {jobs.UnorderedItems.First()} ");
foreach (var (job, _) in jobs.UnorderedItems) Console.Write(char.ToUpper(job));
while (jobs.Count > 0) Console.Write(jobs.Dequeue());
Console.WriteLine($" {jobs.TryPeek(out _, out _)}");
try { jobs.Dequeue(); } catch (InvalidOperationException e) { Console.WriteLine(e.Message); }

Console.WriteLine($"{best.Keys.Contains("Eden")} {new SortedDictionary<string, int>(best).Keys.Contains("Rome")} {new SortedList<string, int>(best).GetKeyAtIndex(1)} {new SortedList<string, int>(best).GetValueAtIndex(2)}");
Console.WriteLine($"{int.IsPow2(12)} {long.IsPow2(64)} {int.Sign(-4)} {int.DivRem(7, 2)} {int.IsPositive(0)} {long.IsNegative(-1)}");
Console.WriteLine($"{double.IsInteger(4.0)} {double.Round(2.567, 1)} {double.Floor(2.5)} {double.Lerp(0, 10, 0.25)} {double.DegreesToRadians(180):F4} {decimal.Clamp(7.5m, 0, 5)}");
Console.WriteLine(Enumerable.Range(1, 25).Aggregate(BigInteger.One, (product, n) => product * n));

readonly record struct Road(string To, int Length);
