// Prints the same whichever compiler builds it, with whatever options, and against whichever framework.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Text.RegularExpressions;
using System.Threading.Tasks;

class Counter<T> {
    static int made;
    readonly SortedSet<T> seen = new SortedSet<T>();
    public Counter() { made++; }
    public IEnumerable<string> Add(params T[] items) {
        try {
            foreach (var item in items) if (seen.Add(item)) yield return $"{typeof(T).Name}#{made}:{item}";
        } finally { seen.Clear(); }
    }
}

static class Program {
    static async Task<BigInteger> Power(int n) {
        await Task.Yield();
        return n == 0 ? 1 : 1000 * await Power(n - 1);
    }

    static void Main(string[] args) {
        Console.WriteLine(string.Join("|", args.Select(arg => $"{arg}={arg.Length}")));
        Console.WriteLine(Path.GetFileName(Path.GetDirectoryName(typeof(Program).Assembly.Location)));
        Console.WriteLine(string.Join(" ", new Counter<string>().Add("a", "b", "a").Concat(new Counter<long>().Add(1L << 40))));
        Console.WriteLine($"{Power(7).Result} {Regex.Match("x=12", @"\d+")} {(1, "one")} {10m / 4}");
        try { Console.WriteLine(checked(int.MaxValue - 1 + args.Length)); }
        catch (ArithmeticException e) when (e is OverflowException) { Console.WriteLine("overflow"); }
    }
}
