// BeginInvoke and EndInvoke carry arguments, results and exceptions of every kind, with their exact types.
using System;
using System.Threading;

struct Wide
{
    public string Text;
    public long A, B;
    public override string ToString() => Text + " " + A + " " + B;
}

delegate T Shuffle<T>(T first, ref T second, out T third, byte small, double real);

static class Program
{
    static T Rotate<T>(T first, ref T second, out T third, byte small, double real)
    {
        Console.WriteLine(typeof(T).Name + " " + small + " " + real + ", pooled " + Thread.CurrentThread.IsThreadPoolThread);
        third = second;
        second = first;
        return third;
    }

    static void Carry<T>(T first, T second)
    {
        Shuffle<T> call = Rotate;
        T third;
        IAsyncResult pending = call.BeginInvoke(first, ref second, out third, 7, 1.5, null, null);
        T result = call.EndInvoke(ref second, out third, pending);
        Console.WriteLine("[" + result + "] [" + second + "] [" + third + "] " + pending.IsCompleted);
    }

    static void Main()
    {
        Carry("a", "b");
        Carry<object>(1, "c");
        Carry<int?>(null, 3); // Mono loses the value of a Nullable that is passed out.
        Carry(new Wide { Text = "x", A = 1, B = 2 }, new Wide { Text = "y", A = 3, B = 4 });

        var done = new ManualResetEvent(false);
        Func<int, int> square = x => x * x;
        square.BeginInvoke(9, finished => {
            Console.WriteLine(finished.AsyncState + " " + square.EndInvoke(finished));
            done.Set();
        }, "state");
        done.WaitOne();

        Action fail = () => { throw new FormatException("carried over"); };
        IAsyncResult failed = fail.BeginInvoke(null, null);
        failed.AsyncWaitHandle.WaitOne();
        try { ((Action)fail.Clone()).EndInvoke(failed); }
        catch (InvalidOperationException) { Console.WriteLine("only by the delegate that began"); }
        try { fail.EndInvoke(failed); }
        catch (FormatException e) { Console.WriteLine(e.Message); }
        try { fail.EndInvoke(failed); }
        catch (InvalidOperationException) { Console.WriteLine("only once"); }
        try { (fail + fail).BeginInvoke(null, null); }
        catch (ArgumentException) { Console.WriteLine("only one target"); }
    }
}
