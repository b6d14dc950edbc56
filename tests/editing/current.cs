// A program as one is written today, for .NET's class library. Its argument chooses what it does.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading.Tasks;

if (args[0] == "values") Work.Values((3, 4));
if (args[0] == "break")
{
    Debug.WriteLine("attached: " + Debugger.IsAttached);
    Debugger.Break(); // break
    Console.WriteLine("on"); // after
}
if (args[0] == "throw") await Work.Fail(); // fail

record Player(string Name, int Level)
{
    public bool IsAbove(long level) => Level > level;
}

static class Work
{
    static int Twice(int number) => 2 * number;

    public static void Values((int X, int Y) place)
    {
        const int Limit = -10;
        const string Title = "tïtle";
        Player player = new("Ann", 3), nobody = null;
        var anonymous = new { A = 1, B = "b" };
        var pair = (Count: 1, Name: "x");
        List<(string Key, int Size)> sizes = [("a", 5), ("b", 6)];
        IReadOnlyList<int> list = [1, 2, 3];
        Func<int, int> twice = Twice;
        var segment = new ArraySegment<int>([1, 2, 3], 1, 2);
        var (money, uri, error) = (2.5m, new Uri("http://a/b"), new Exception("boom"));
        for (int turn = 0; turn < 20; turn++)
            GC.KeepAlive(turn); // turn
    }

    public static async Task Fail()
    {
        var outcome = (Code: 4, Why: "bad");
        await Task.Yield();
        throw new InvalidOperationException(outcome.Why); // throw
    }
}
