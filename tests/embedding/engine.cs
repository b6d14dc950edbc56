// What the tests of an engine's needs call, from Rust and from C. Both Mono's compiler and the SDK's build it.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

[assembly: Tag("whole")]

public struct Vec3
{
    public float X, Y, Z;
    public void Scale(float by) { X *= by; Y *= by; Z *= by; }
    [MethodImpl(MethodImplOptions.InternalCall)] public extern void Flip();
    public static Vec3 Flipped(Vec3 v) { v.Flip(); return v; }
}
public struct Matrix { public float M11, M12, M13, M14, M21, M22, M23, M24, M31, M32, M33, M34, M41, M42, M43, M44; }
public struct Body { public Vec3 Position, Velocity; public bool IsAwake; public double Mass; }
public struct Mixed { public int Id; public double Weight; }
public unsafe struct Label { public fixed byte Text[6]; public Kind Kind; }
public struct Named { public string Name; }
public enum Kind : short { Solid = 3, Liquid = -4 }

public static class Plain
{
    public static int Add(int a, int b) => a + b;
    public static sbyte Negate(sbyte a) => (sbyte)-a;
    public static int Divide(int a, int b) => a / b;
    public static Vec3 Sum(Vec3 a, Vec3 b) => new Vec3 { X = a.X + b.X, Y = a.Y + b.Y, Z = a.Z + b.Z };
    public static Matrix Swap(Matrix m, float last) { m.M12 = m.M21; m.M44 = last; return m; }
    public static float Trace([In] ref Matrix m) => m.M11 + m.M22 + m.M33 + m.M44;
    public static Mixed Heavier(Mixed m) { m.Weight += m.Id; return m; }
    public static unsafe int Check(Label label) => label.Text[5] + (int)label.Kind;
    public static void Wake(ref Body body, out int count) { body.IsAwake = true; body.Mass *= 2; count = 7; }
    public static bool Rename(ref string name, out object made) { name += "!"; made = new int[3]; return true; }
    public static int Take(Named named) => 0;
    public static string Echo(string text) => text;
    public static void Spin() { while (true) { } }
    public static Body[] Bodies = new Body[2];
    static void Main() { }
}

public static class Spans
{
    public static void Step(Span<Body> bodies, float seconds)
    {
        GC.Collect();
        for (int i = 0; i < bodies.Length; i++) bodies[i].Position.X += bodies[i].Velocity.X * seconds;
    }
    public static long Total(ReadOnlySpan<int> numbers) { long sum = 0; foreach (int n in numbers.ToArray()) sum += n; return sum; }
    public static unsafe IntPtr Address(ReadOnlySpan<int> numbers) { fixed (int* p = &MemoryMarshal.GetReference(numbers)) return (IntPtr)p; }

    [MethodImpl(MethodImplOptions.InternalCall)] static extern void Copy(Span<int> to, ReadOnlySpan<int> from);
    public static int[] CopyWithin(int to, int from, int count)
    {
        var all = new[] { 0, 1, 2, 3, 4, 5 };
        Copy(new Span<int>(all, to, count), new ReadOnlySpan<int>(all, from, count));
        return all;
    }
}

public static class Natives
{
    [MethodImpl(MethodImplOptions.InternalCall)] public static extern int Ask(int question);
    [MethodImpl(MethodImplOptions.InternalCall)] static extern Matrix Transform(Matrix m, ref Vec3 point);
    [MethodImpl(MethodImplOptions.InternalCall)] static extern bool Find(string key, out object found);
    [MethodImpl(MethodImplOptions.InternalCall)] static extern T Default<T>();
    [MethodImpl(MethodImplOptions.InternalCall)] static extern string NameOf<T>();

    public static float UseTransform() { var p = new Vec3 { X = 1 }; return Transform(new Matrix { M44 = 5 }, ref p).M11 + p.X; }
    public static object UseFind(string key) => Find(key, out object found) ? found : "nothing";
    public static string UseDefaults() => Default<int>() + " " + Default<Vec3>().Z + " " + Shared<string>() + " " + Box<long>.Make();
    public static string UseNames() => NameOf<int>() + " " + NameOf<Vec3>() + " " + NameOf<int>();
    static T Shared<T>() => Default<T>();
}

// Each value travels in registers, but for the matrix.
public static class Registers
{
    [MethodImpl(MethodImplOptions.InternalCall)] static extern Mixed Weigh(sbyte a, ushort b, Vec3 v, double by, Mixed m);
    [MethodImpl(MethodImplOptions.InternalCall)] static extern Vec3 Spread(float x, short y, byte z, long more);
    [MethodImpl(MethodImplOptions.InternalCall)] static extern Matrix Scaling(ref Vec3 by);
    [MethodImpl(MethodImplOptions.InternalCall)] static extern sbyte Least();

    public static string Use()
    {
        var v = Spread(1, -2, 200, 1L << 40);
        var m = Weigh(-3, 60000, v, 2, new Mixed { Id = 4, Weight = 5 });
        return string.Join(" ", v.X, v.Y, v.Z, m.Id, m.Weight, Scaling(ref v).M33, Least());
    }
}

public class Box<T> { [MethodImpl(MethodImplOptions.InternalCall)] public static extern T Make(); }

public class Texture
{
    public static Texture Kept;
    public int Made = 1;
    [MethodImpl(MethodImplOptions.InternalCall)] public static extern Texture Load(int width);
    public extern int Width { [MethodImpl(MethodImplOptions.InternalCall)] get; }

    // On a thread of its own, whose stack is gone by the collection. The host does nothing meanwhile.
    public static void LoadAndForget(int count)
    {
        var thread = new Thread(() => { for (int i = 0; i < count; i++) GC.SuppressFinalize(Kept = Load(i)); });
        thread.Start();
        thread.Join();
    }
    public static int Collect() { GC.Collect(); GC.WaitForPendingFinalizers(); return Kept.Width + Kept.Made; }
}

[AttributeUsage(AttributeTargets.All, AllowMultiple = true)]
public class TagAttribute : Attribute
{
    public TagAttribute(string text) { Text = text; }
    public string Text { get; }
    public int Order;
}
public sealed class ComponentAttribute : TagAttribute { public ComponentAttribute() : base("component") { } }

public interface IUpdated { int Update(int by); }
public abstract class Actor : IUpdated
{
    [Tag("saved")] public int Health = 10;
    public virtual string Title { get; set; } = "actor";
    public abstract int Update(int by);
}
[Component(Order = 2), Tag("second")]
public class Player : Actor
{
    public const Kind Usual = Kind.Liquid;
    public static int Count = 1;
    public static readonly int Most = 4;
    Vec3 place;
    [Tag("shown")] public Vec3 Place { get { return place; } set { place = value; } }
    public override string Title => "the " + base.Title;
    public static int Twice => 2 * Count;
    [Tag("each frame")] public override int Update(int by) => Health += by;
    [Component] class Shadow { }
}

public static class Scripts
{
    public static List<string> Log = new List<string>();
    public static string Drain() { lock (Log) { var all = string.Join(" ", Log); Log.Clear(); return all; } }
    static void Note(string text) { lock (Log) Log.Add(text); }
    [MethodImpl(MethodImplOptions.InternalCall)] static extern Task NextFrame();

    public static async Task<int> Count(string name, int frames)
    {
        for (int i = 1; i <= frames; i++) { await NextFrame(); Note(name + i); }
        return frames;
    }
    public static async Task<bool> StaysOnThread()
    {
        var own = Thread.CurrentThread;
        var context = SynchronizationContext.Current;
        Thread sent = null;
        await Task.Run(() => context.Send(_ => sent = Thread.CurrentThread, null));
        return Thread.CurrentThread == own && sent == own;
    }
    public static async void ThrowLater() { await NextFrame(); throw new FormatException("late"); }
    public static async Task SpinLater() { await NextFrame(); while (true) { } }
    public static async Task<string> Fetch(bool fails)
    {
        await Task.Delay(1).ConfigureAwait(false);
        if (fails) throw new FormatException("lost");
        return "fetched";
    }
    public static Task Never() => new TaskCompletionSource<int>().Task;
    public static void Quit() { Environment.Exit(3); }
}

// A main loop in C#, whose host runs the scripts.
public static class Loop
{
    static readonly object own = new object(), other = new object();
    [MethodImpl(MethodImplOptions.InternalCall)] static extern int RunScripts();

    public static void Hog() { lock (own) lock (other) while (true) { } }
    public static bool Frame()
    {
        bool isWhole;
        try { lock (own) { RunScripts(); throw new FormatException(); } }
        catch (FormatException) when (!IsFree(own)) { isWhole = IsFree(other); }
        return isWhole && IsFree(own);
    }
    public static bool FrameOnThread() => OnThread(Frame);
    static bool IsFree(object gate) => OnThread(() => { if (!Monitor.TryEnter(gate)) return false; Monitor.Exit(gate); return true; });
    static bool OnThread(Func<bool> work) { bool result = false; var t = new Thread(() => result = work()); t.Start(); t.Join(); return result; }
}

public class Unruly
{
    ~Unruly() { throw new FormatException("finaliser"); }
    public static void OnThread() { var t = new Thread(() => { new Unruly(); throw new FormatException("thread"); }); t.Start(); t.Join(); }
    public static void OnPool(int count) { for (int i = 0; i < count; i++) ThreadPool.QueueUserWorkItem(_ => { throw new FormatException("pool"); }); }
}
