// Delegates of each kind: static, closed over an object, a box or a first argument, virtual and multicast.
using System;

interface IStep { int Step(); }
struct Counter : IStep { public int count; public int Step() => ++count; }
struct Wide { public long a, b, c; }

class Shape { public virtual string Name() => "shape"; }

class Circle : Shape
{
    public override string Name() => "circle";
    public Func<string> Inherited() => base.Name;
}

delegate Wide Many(int a, double b, long c, Wide d, float e, byte f, string g, int h, int i, ref int j);

static class Program
{
    static event Action<string> Changed;

    static int Twice(int x) => 2 * x;
    static string Joined(this string first, string second) => (first ?? "null") + second;
    static void First(string text) => Console.Write("1" + text + " ");
    static void Second(string text) => Console.Write("2" + text + " ");

    static Wide Gather(int a, double b, long c, Wide d, float e, byte f, string g, int h, int i, ref int j) =>
        new Wide { a = a + c + f + h * i, b = (long)(b * e), c = d.c + g.Length + j++ };

    static void Main()
    {
        Func<int, int> twice = Twice;
        Func<string, string> closed = "closed ".Joined, closedOverNull = ((string)null).Joined;
        Console.WriteLine($"{twice(4)} {twice.Target == null} {closed("static")} {closedOverNull("!")}");

        Shape shape = new Circle();
        Func<string> name = shape.Name;
        Console.WriteLine(
            $"{name()} {((Circle)shape).Inherited()()} {name.Target == shape} {new Func<string>(name)()}");
        Console.WriteLine($"{name == shape.Name} {name == new Circle().Name} {twice == Twice}");

        var counter = new Counter();
        Func<int> copy = counter.Step;
        IStep box = counter;
        Func<int> boxed = box.Step;
        Console.WriteLine($"{copy()} {copy()} {counter.count} {boxed()} {box.Step()} {new Func<string>(7.ToString)()}");

        int calls = 0;
        Many many = Gather;
        for (int round = 0; round < 2; round++, many += Gather) {
            Wide wide = many(1, 2.5, 30, new Wide { c = 400 }, 4, 5, "six", 7, 8, ref calls);
            Console.WriteLine($"{wide.a} {wide.b} {wide.c} {calls}");
        }

        Changed += First;
        Changed += Second;
        Changed += First;
        Changed("a");
        Changed -= First;
        Changed("b");
        Console.WriteLine(Changed.GetInvocationList().Length);
        Changed += _ => { throw new FormatException(); };
        Changed += First;
        try { Changed("c"); }
        catch (FormatException) { Console.WriteLine("stopped"); }

        twice = null;
        try { twice(1); }
        catch (NullReferenceException) { Console.WriteLine("no delegate"); }
    }
}
