// A static constructor runs once, just before the first use of its own class, and may meet itself or fail.
using System;

class Base
{
    static Base() { Console.WriteLine("  Base"); }
    public static void Touch() { }
}

class Derived : Base
{
    static Derived() { Console.WriteLine("  Derived"); }
    public static int field;
}

class Made { static Made() { Console.WriteLine("  Made"); } }
class InLoop { public static int step = 2; static InLoop() { Console.WriteLine("  InLoop"); } }

struct Value
{
    static Value() { Console.WriteLine("  Value"); }
    public void Method() { }
}

// Whichever starts sees the other whole; the other sees it half made.
class Hen { public static int a = 1, b = Egg.a + Egg.b, c = 100; static Hen() { } }
class Egg { public static int a = 10, b = Hen.a + Hen.c; static Egg() { } }

class Failing
{
    public static int field;
    static Failing() { Console.WriteLine("  Failing"); throw new FormatException(); }
    public static void Method() { }
}

class Dependent { public static int field = Failing.field; static Dependent() { } }
class Lazy { public static readonly int[] primes = { 2, 3, 5, 7, 11 }; }

static class Program
{
    static void Step(string what, Action action)
    {
        Console.WriteLine(what);
        try {
            action();
        } catch (TypeInitializationException e) {
            Console.WriteLine($"  {e.TypeName} failed with {e.InnerException.GetType().Name}");
        }
    }

    static void Loop(int trips)
    {
        for (int i = 0; i < trips; i++) {
            Console.WriteLine("  trip " + i);
            i += InLoop.step;
        }
    }

    static void Main()
    {
        Step("a type, an array and a cast", () => { GC.KeepAlive(typeof(Made)); GC.KeepAlive(new Made[1] as object); });
        Step("an instance", () => new Made());
        Step("another", () => new Made());
        Step("a field of the subclass", () => Derived.field = 1);
        Step("a method of the base", () => Base.Touch());
        Step("a method of a struct", () => new Value().Method());
        Step("a loop that does not run", () => Loop(0));
        Step("a loop that does", () => Loop(4));
        Step("a cycle", () => Console.WriteLine($"  {Hen.b} {Egg.b}"));
        Step("a failure", () => Failing.field = 1);
        Step("its method", () => Failing.Method());
        Step("its instance", () => new Failing());
        Step("its dependent", () => Dependent.field++);
        Step("a field initialiser", () => Console.WriteLine("  " + Lazy.primes[4]));
    }
}
