// Collection expressions for every kind of target, params collections, ranges and slices.
using System.Collections;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

int[] primes = [2, 3, 5, 7, 11];
List<string> names = ["ada", "bob"];
ReadOnlySpan<long> constants = [10, 20, 30];
Span<string> words = [names[1], "and", names[0]];
IEnumerable<int> sequence = [0, .. primes, .. primes.Where(p => p > 5)];
IReadOnlyList<string> single = ["only"];
IList<int> growable = [.. primes[1..^1]];
HashSet<char> letters = [.. "mississippi"];
Bag<string> bag = ["p", .. names];
growable.Add(99);
List<string> all = [.. words, .. names, .. single];
Console.WriteLine($"{constants[^1]} {Show(sequence)} {Show(growable)} {letters.Count} {Show(bag)} {Show(all)}");

Console.WriteLine($"{Sum()} {Sum(primes[0])} {Sum(1, 2, 3)} {Sum(primes)} {Sum(primes[0], 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1)}");
Console.WriteLine($"{Last("a", "b", names[0])} {Last<object>(1, 'x')} {Last((1, "one"), (2, "two"))} {Count(1, 2)}");

names.AddRange("cy", "di");
names.InsertRange(1, ["al", "am"]);
Console.WriteLine($"{Show(names[1..3])} {Show(names[^2..])} {"collection"[3..^3]} {Show(primes[..2])}");
foreach (ref var name in CollectionsMarshal.AsSpan(names)) name = name.ToUpper();
Console.WriteLine(Show(names));
CollectionsMarshal.SetCount(names, 1);
names.Add("z");
Console.WriteLine(Show(names));
Console.WriteLine(primes switch { [2, .. var middle, 11] => Show(middle), _ => "no" });
Console.WriteLine($"{primes.Contains(7)} {new[] { "x" }.Contains("y")} {new[] { DayOfWeek.Monday }.Contains(DayOfWeek.Monday)} {primes.SequenceEqual([2, 3, 5, 7, 11])}");

static string Show<T>(IEnumerable<T> items) => $"[{string.Join(' ', items)}]";
static T Last<T>(params ReadOnlySpan<T> items) { GC.Collect(); return items[^1]; }
static int Count(params List<int> items) => items.Count;
static int Sum(params ReadOnlySpan<int> numbers) {
    int sum = 0;
    foreach (int number in numbers) sum += number;
    return sum;
}

[CollectionBuilder(typeof(Bag), nameof(Bag.Create))]
sealed class Bag<T>(T[] items) : IEnumerable<T> {
    public IEnumerator<T> GetEnumerator() => items.AsEnumerable().GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
}

static class Bag {
    public static Bag<T> Create<T>(ReadOnlySpan<T> items) => new(items.ToArray());
}
