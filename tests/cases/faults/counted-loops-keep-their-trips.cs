// A small counted loop runs in strips, and polls between them. It makes the same trips wherever it starts and ends, and
// no shape of loop holds up a collection. Expected output from .NET and Mono.
// Flags: --stress optimize-at-once
using System;
using System.Runtime.CompilerServices;
using System.Threading;

static class Program {
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
    [MethodImpl(Apart)] static int Up(int from, int to) { int h = 0; for (int i = from; i < to; i++) h = h * 31 + i; return h; }
    [MethodImpl(Apart)] static int UpTo(int from, int to) { int h = 0; for (int i = from; i <= to; i++) h = h * 31 + i; return h; }
    [MethodImpl(Apart)] static int Until(int from, int to) { int h = 0; for (int i = from; i != to; i++) h = h * 31 + i; return h; }
    [MethodImpl(Apart)] static int Down(int from, int to) { int h = 0; for (int i = to; i > from; i--) h = h * 31 + i; return h; }
    [MethodImpl(Apart)] static int DownTo(int from, int to) { int h = 0; for (int i = to; i >= from; i--) h = h * 31 + i; return h; }
    [MethodImpl(Apart)] static int After(int from, int to) { int h = 0; while (to-- > from) h = h * 31 + to; return h; }
    [MethodImpl(Apart)] static int Once(int from, int to) { int h = 0; do h = h * 31 + from; while (++from < to); return h + from; }
    [MethodImpl(Apart)] static int Natural(int from, int to) { uint h = 0; for (uint i = (uint)from; i < (uint)to; i++) h = h * 31 + i; return (int)h; }
    [MethodImpl(Apart)] static int Wide(int from, int to) { long h = 0; for (long i = from; i < to; i++) h = h * 31 + i; return (int)h; }
    [MethodImpl(Apart)] static int Leaves(int from, int to) {
        int h = 0;
        for (int i = from; i < to; i++) { if (i - from == 9000) return ~h; h += (i & 1) == 0 ? i : 3; }
        return h;
    }

    static int started;
    static volatile int finished;
    static int Chase(int[] next) { int at = 0; for (int i = int.MinValue; i < int.MaxValue; i++) at = next[at]; return at; }
    static int Back(int[] next) { int at = 0; for (uint i = uint.MaxValue; i > 0; i--) at = next[at]; return at; }
    static int Nested(int[] next) { int at = 0; for (int i = 0; i < 1 << 30; i++) for (int j = 0; j < 8000; j++) at = next[at]; return at; }
    static int Long(int[] next) { int at = 0; for (long i = 0; i < long.MaxValue; i++) at = next[at]; return at; }

    static void Main() {
        var loops = new Func<int, int, int>[] { Up, UpTo, Until, Down, DownTo, After, Once, Natural, Wide, Leaves };
        foreach (var loop in loops) {
            int hash = 0;
            foreach (int trips in new[] { 0, 1, 2, 8191, 8192, 8193, 16384, 20000 })
                foreach (int from in new[] { 0, 1, -30000, int.MinValue + 1, int.MaxValue - 1 - trips })
                    hash = hash * 7 + loop(from, from + trips);
            Console.WriteLine(loop.Method.Name + " " + hash);
        }
        Console.WriteLine("across zero " + Up(-9000, 9000) + " " + Until(-9000, 9000) + " " + Down(-9000, 9000));
        Console.WriteLine("across the top " + Until(int.MaxValue - 9000, int.MinValue + 9000) + " " + Natural(int.MaxValue - 9000, int.MinValue + 9000));
        Console.WriteLine("backwards " + Up(5, -20000) + " " + Once(5, -20000) + " " + Once(int.MaxValue - 1, 0));

        var endless = new Func<int[], int>[] { Chase, Back, Nested, Long };
        foreach (var loop in endless)
            new Thread(() => { Interlocked.Increment(ref started); finished = loop(new[] { 1, 0 }) + 1; }) { IsBackground = true }.Start();
        while (Volatile.Read(ref started) < endless.Length) Thread.Sleep(1);
        Thread.Sleep(50);
        GC.Collect();
        Console.WriteLine("a loop has ended: " + (finished != 0));
    }
}
