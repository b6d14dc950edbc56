// What the embedding tests call. As a program, it runs the misdeed that its argument names.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

public enum Colour : byte { Red, Green }
public struct Point
{
    public int X, Y;
    public Point(int x, int y) { X = x; Y = y; }
    public int Sum() => X + Y;
    public void Move(int by) { X += by; }
    public override string ToString() => X + "," + Y;
}
public struct Tree { public int Value; public Tree[] Children; }
public struct Record { public string Name; public Point Place; public double A, B, C; public long[] Rest; }

public static class Echo
{
    public static T Of<T>(T value) => value;
    public static string NameOf<T>() => typeof(T).ToString();
    public static T OfStruct<T>(T value) where T : struct => value;
    public static int Add(int a, int b) => a + b;
    public static double Add(double a, double b) => a + b;
    public static string Add(string a, string b) => a + b;
    public static string Add(object a, object b) => "objects";
    public static double Many(byte a, short b, int c, long d, float e, double f, bool g, char h, Point i, string j) =>
        a + b + c + d + e + f + (g ? 1 : 0) + h + i.Sum() + j.Length;
    public static int Divide(int a, int b) => Quotient(a, b);
    static int Quotient(int a, int b) => a / b;
    public static void Print(string text) { Console.Write(text); Console.Error.Write(text.Length); }
    public static Tree Knot() { var tree = new Tree { Children = new Tree[1] }; return tree.Children[0] = tree; }
    public static int Total(Tree tree) { foreach (var child in tree.Children) tree.Value += Total(child); return tree.Value; }
    public static int Sum(Point point) => point.Sum();
    public static void Increment(ref int value) { value++; }
    public static int ThreadId() => Thread.CurrentThread.ManagedThreadId;
    public class Nested { }
}

public interface INamed { string Name(); }
public class Animal : INamed
{
    public int Legs;
    public Point Home;
    public object Toy;
    public Animal() : this(4) { }
    public Animal(int legs) { Legs = legs; }
    public virtual string Name() => "animal";
}
public class Bird : Animal
{
    public Bird() : base(2) { }
    public override string Name() => "bird";
}

public class Cell<T>
{
    public static int Count = 100;
    public static readonly int Limit = 7;
    public T Value;
    public Cell(T value) { Value = value; Count++; }
    public T Get() => Value;
}

public class Mortal
{
    public static int Deaths;
    ~Mortal() { Interlocked.Increment(ref Deaths); }
}

public class Host
{
    public static int Finallies;
    [ThreadStatic] static int visits;
    public int Seed = 5;

    [MethodImpl(MethodImplOptions.InternalCall)] static extern int Ask(int question);
    [MethodImpl(MethodImplOptions.InternalCall)] static extern Record Revise(Record record, string name);
    [MethodImpl(MethodImplOptions.InternalCall)] extern int Grow(int by);
    [MethodImpl(MethodImplOptions.InternalCall)] public static extern void Signal();

    public static int Relay(int question) { try { return Ask(question) + 1; } finally { Finallies++; } }
    public static string Guard(int question)
    {
        try { return Ask(question).ToString(); } catch (Exception e) { return e.GetType().Name + ": " + e.Message; }
    }
    public static int Apply(Func<int, int> f, int x) => f(f(x));
    public static Func<int, int> Adder(int n) => x => x + n;
    public static int Visit() => ++visits;
    public static void SignalFromThread() { new Thread(Signal).Start(); }
    public static int Churn(int rounds)
    {
        var kept = new List<int[]>();
        for (int i = 0; i < rounds; i++) { var a = new int[100]; a[7] = i; if (i % 100 == 0) kept.Add(a); }
        int sum = 0;
        foreach (var a in kept) sum += a[7] / 100;
        return sum;
    }
}

// Each of these that never returns calls `Started` first.
public static class Misdeeds
{
    public static Action Started = () => { };
    static readonly object gate = new object();
    static int depth;

    public static int Recurse() { depth++; return Recurse() + depth; }
    public static void RecurseOnThread()
    {
        var thread = new Thread(() => Recurse(), 1);
        thread.Start();
        thread.Join();
    }
    public static void Hoard() { for (var all = new List<long[]>(); ; ) all.Add(new long[1000]); }
    public static void Chain() { for (object[] head = null; ; GC.KeepAlive(head)) head = new object[] { head }; }
    public static void Spin() { Started(); while (true) { } }
    public static void SpinInFinally() { try { Started(); } finally { while (true) { } } }
    public static void SpinInFilter() { try { throw new Exception(); } catch when (Forever()) { } }
    public static void SpinAndCatch() { while (true) try { Spin(); } catch { } }
    public static void SpinInLock() { lock (gate) Spin(); }
    public static void SpinInInitializer() { Slow.Touch(); }
    public static void Sleep() { Started(); Thread.Sleep(Timeout.Infinite); }
    public static void Wait() { lock (gate) { Started(); Monitor.Wait(gate); } }
    public static void Join() { var thread = new Thread(Sleep); thread.Start(); thread.Join(); }
    public static void ThrowOnThread()
    {
        new Thread(() => { throw new FormatException("stray"); }).Start();
        Thread.Sleep(Timeout.Infinite);
    }
    public static void Exit() { try { Environment.Exit(42); } finally { Spin(); } }
    public static void ExitOnThread() { new Thread(Exit).Start(); Thread.Sleep(Timeout.Infinite); }
    [DllImport("libc", EntryPoint = "abs")] public static extern int Native(int value);
    public static void LeaveThreads()
    {
        new Thread(Spin).Start();
        new Thread(Sleep).Start();
        new Mortal();
    }
    public static bool IsGateFree()
    {
        bool free = false;
        var thread = new Thread(() => free = Monitor.TryEnter(gate));
        thread.Start();
        thread.Join();
        return free;
    }

    static bool Forever() { Spin(); return true; }
    static class Slow { static Slow() { Spin(); } public static void Touch() { } }

    static void Main(string[] args)
    {
        switch (args[0])
        {
            case "Recurse": Recurse(); break;
            case "RecurseOnThread": RecurseOnThread(); break;
            case "Hoard": Hoard(); break;
            case "Chain": Chain(); break;
            case "Spin": Spin(); break;
            case "SpinInFinally": SpinInFinally(); break;
            case "Sleep": Sleep(); break;
            case "ThrowOnThread": ThrowOnThread(); break;
            case "ExitOnThread": ExitOnThread(); break;
        }
    }
}
