// What the tests of stopping call. It needs Mono's class library.
// Each `Churn` never returns and keeps the library busy. `Check` then says what is broken, or "".
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Runtime.Remoting.Messaging;
using System.Text;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Tasks;

public static class Work
{
    public static string Folder;
    public static Action Started = () => { };
    static readonly Dictionary<int, string> names = new Dictionary<int, string>();
    static readonly ConcurrentDictionary<int, int> counts = new ConcurrentDictionary<int, int>();
    static readonly ConcurrentQueue<int> queue = new ConcurrentQueue<int>();
    static readonly SortedSet<int> sorted = new SortedSet<int>();
    static readonly LinkedList<int> chain = new LinkedList<int>();
    static readonly StringBuilder builder = new StringBuilder();
    static readonly SemaphoreSlim never = new SemaphoreSlim(0);
    static List<object> hoard;
    static int turn;

    public static void Files()
    {
        string path = Path.Combine(Folder, "data");
        File.WriteAllText(path, "whole");
        if (File.ReadAllText(path) != "whole" || Directory.GetFiles(Folder).Length > 2) throw new Exception("files");
        File.Copy(path, path + "2", true);
        using (var log = File.AppendText(path)) for (int i = 0; i < 20; i++) log.WriteLine(i);
    }

    public static void Tasks()
    {
        Task.Run(() => 1).ContinueWith(task => task.Result).Wait();
        var source = new TaskCompletionSource<int>();
        var later = Later(source.Task);
        source.SetResult(2);
        later.Wait();
        new Task(() => Text()).RunSynchronously();
        Parallel.For(0, 4, i => Thread.SpinWait(10));
        never.Wait(turn++ % 64 == 0 ? 2 : 0);
    }

    static async Task Later(Task<int> task) { for (int i = await task * 200; i > 0; i--) GC.KeepAlive(i.ToString()); }

    public static void Collections()
    {
        int key = (turn++ * 7919 & int.MaxValue) % 500;
        if (!names.Remove(key)) names.Add(key, key.ToString());
        if (!sorted.Remove(key)) sorted.Add(key);
        counts.AddOrUpdate(key, 1, (_, count) => count + 1);
        queue.Enqueue(key);
        if (queue.Count > 100) queue.TryDequeue(out key);
        chain.AddLast(key);
        if (chain.Count > 100) chain.RemoveFirst();
    }

    public static void Text()
    {
        GC.KeepAlive(new Regex("a"));
        if (Regex.Replace("k" + turn++ % 20, "[0-9]+|x{" + turn % 20 + "}y", "#") != "k#") throw new Exception("regex");
        if (builder.AppendFormat("{0:F2},", 1.5).Length > 5000) builder.Clear();
        GC.KeepAlive(new Owner());
    }

    class Owner
    {
        readonly string name;
        public Owner() { for (int i = 0; i < 50; i++) name = i.ToString(); if (name != "49") throw new Exception(); }
        ~Owner() { if (name != "49") throw new Exception("finalised half built"); }
    }

    static void Step(int kind)
    {
        if (kind == 0) Files(); else if (kind == 1) Tasks(); else if (kind == 2) Collections(); else Text();
    }

    public static void Churn(int kind) { for (Started(); ; ) Step(kind); }
    public static unsafe int Overflow(int kind, int frame, bool isNearEnd)
    {
        byte* room = stackalloc byte[frame];
        if (isNearEnd) Step(kind);
        return Overflow(kind, frame, isNearEnd || !Roomy()) + room[0];
    }

    static bool Roomy()
    {
        try { System.Runtime.CompilerServices.RuntimeHelpers.EnsureSufficientExecutionStack(); return true; }
        catch (InsufficientExecutionStackException) { return false; }
    }

    public static void Fill(int kind, int size)
    {
        hoard = new List<object>(100000);
        for (int i = 0; ; i++) { hoard.Add(new string('x', size)); if (i % 8 == 0) Step(kind); }
    }

    public static string Check()
    {
        hoard?.Clear();
        for (int kind = 0; kind < 4; kind++) Step(kind);
        if (names.Count != names.Keys.Count(key => names[key] == key.ToString())) return "dictionary";
        if (!sorted.SequenceEqual(sorted.Distinct().OrderBy(key => key)) || sorted.Count != sorted.Count(_ => true)) return "set";
        if (counts.Count != counts.Count(_ => true)) return "concurrent dictionary";
        if (queue.Count != queue.ToArray().Length || chain.Count != chain.Count(_ => true)) return "queue";
        return builder.ToString().Length == builder.Length ? "" : "builder";
    }

    public static int OpenFiles() => Directory.GetFiles("/proc/self/fd").Count(link => Target(link).StartsWith(Folder));

    [System.Runtime.InteropServices.DllImport("libc")] static extern IntPtr readlink(string path, byte[] to, IntPtr size);
    static string Target(string link)
    {
        var bytes = new byte[4096];
        return Encoding.UTF8.GetString(bytes, 0, Math.Max(0, (int)readlink(link, bytes, (IntPtr)bytes.Length)));
    }
}

public static class Ambient
{
    static readonly AsyncLocal<string> local = new AsyncLocal<string>();
    static List<byte[]> hoard;
    public static int Finallies;
    class Context : SynchronizationContext { public string Name; public override string ToString() => Name; }

    public static void Set(string name)
    {
        local.Value = name;
        CallContext.LogicalSetData("logical", name);
        SynchronizationContext.SetSynchronizationContext(new Context { Name = name });
        var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        culture.NumberFormat.CurrencySymbol = name;
        Thread.CurrentThread.CurrentCulture = culture;
    }

    public static string Get()
    {
        hoard?.Clear();
        return string.Join(" ", local.Value, CallContext.LogicalGetData("logical"), SynchronizationContext.Current,
            CultureInfo.CurrentCulture.NumberFormat.CurrencySymbol);
    }

    static int Recurse() => Recurse() + 1;
    public static void Spin() { try { Set("lost"); for (Work.Started(); ; ) { } } finally { Finallies++; } }
    public static void Overflow() { Set("lost"); Recurse(); }
    public static void Fill() { Set("lost"); for (hoard = new List<byte[]>(); ; ) hoard.Add(new byte[10000]); }
}

// Loops that never come back to the program's own code.
public static class Endless
{
    public static void Backtrack() { Work.Started(); Regex.IsMatch(new string('a', 60), "^(a|aa|a*)*b"); }
    public static void Count()
    {
        Work.Started();
        Enumerable.Repeat(Enumerable.Repeat(1L, int.MaxValue), int.MaxValue).Select(Enumerable.Sum).Max();
    }
    public static void SpinWaiting() { Work.Started(); SpinWait.SpinUntil(Never); }
    static bool Never() => false;
    public static void Wait() { Work.Started(); new TaskCompletionSource<int>().Task.Wait(); }
    public static void Swallowed() { for (Work.Started(); ; ) new Task(() => { for (; ; ) { } }).RunSynchronously(); }
    public static void Continued()
    {
        var source = new TaskCompletionSource<int>();
        Continue(source.Task);
        source.SetResult(0);
    }
    static async void Continue(Task task) { await task; for (Work.Started(); ; ) { } }

    static void Main() { }
}
