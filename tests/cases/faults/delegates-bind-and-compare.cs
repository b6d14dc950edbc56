// Which methods a delegate type can be bound to, and which delegates are equal. Expected output from .NET.
using System;
using System.Reflection;
using System.Runtime.InteropServices;

enum Colour { Red, Green }
enum Small : byte { One = 1 }
interface INamed { string Name(); }
struct Counter : INamed {
    public int Count;
    public int Next() => ++Count;
    public string Name() => "counter " + Count;
}
class Animal : INamed { public virtual string Name() => "animal"; public string Plain() => this == null ? "nobody" : "plain"; }
class Dog : Animal { public override string Name() => "dog"; }

static class Program {
    delegate int OnCounter(ref Counter counter);
    delegate string OnText(ref string text);
    delegate int Unary(int x);
    delegate int Other(int x);

    [DllImport("libc")] static extern IntPtr dlsym(IntPtr library, string name);

    public static string OfObject(object value) => "object " + value;
    public static string OfComparable(IComparable value) => "comparable " + value;
    public static string OfInt(int value) => "int " + value;
    public static string OfColour(Colour value) => "colour " + value;
    public static string OfNullable(int? value) => "nullable " + value;
    public static string OfString(string value) => "string " + value;
    public static string OfVariable(ref object value) => "variable " + value;
    public static string OfGeneric<T>(T value) => "generic " + value;
    public static int Number() => 3;
    public static string Text() => "text";

    static MethodInfo Own(string name) => typeof(Program).GetMethod(name);
    static void Bind<D>(string label, object first, MethodInfo method, Func<D, object> call) where D : class {
        var bound = Delegate.CreateDelegate(typeof(D), first, method, false) as D;
        Console.WriteLine(label + ": " + (bound == null ? "refused" : call(bound)));
    }
    static void Show(string label, Func<object> row) {
        try { Console.WriteLine(label + ": " + row()); } catch (Exception e) { Console.WriteLine(label + ": " + e.GetType().Name); }
    }

    static void Binding() {
        foreach (string name in new[] { "OfObject", "OfComparable", "OfInt", "OfColour", "OfNullable", "OfString", "OfVariable" }) {
            Bind<Func<string>>(name + " closed over 1", 1, Own(name), f => f());
            Bind<Func<string>>(name + " closed over null", null, Own(name), f => f());
            Bind<Func<int, string>>(name + " from int", null, Own(name), f => f(1));
            Bind<Func<Colour, string>>(name + " from enum", null, Own(name), f => f(Colour.Green));
            Bind<Func<Small, string>>(name + " from byte enum", null, Own(name), f => f(Small.One));
            Bind<Func<string, string>>(name + " from string", null, Own(name), f => f("s"));
            Bind<OnText>(name + " from ref string", null, Own(name), f => { string text = "s"; return f(ref text); });
        }
        Bind<Func<string>>("generic over a value", 1, Own("OfGeneric").MakeGenericMethod(typeof(int)), f => f());
        Bind<Func<string>>("generic over a box", 1, Own("OfGeneric").MakeGenericMethod(typeof(object)), f => f());
        Bind<Func<object>>("value as object", null, Own("Number"), f => f());
        Bind<Func<object>>("string as object", null, Own("Text"), f => f());

        MethodInfo next = typeof(Counter).GetMethod("Next"), name2 = typeof(INamed).GetMethod("Name");
        Bind<Func<int>>("closed over a box", new Counter(), next, f => f() + f());
        Bind<OnCounter>("open on a variable", null, next, f => { var counter = new Counter(); f(ref counter); return counter.Count; });
        Bind<Func<Counter, int>>("open on a value", null, next, f => f(new Counter()));
        Bind<Func<Counter, string>>("interface open on a value", null, name2, f => f(new Counter()));
        Bind<Func<int, string>>("ToString open on a value", null, typeof(object).GetMethod("ToString"), f => f(1));
        Bind<Func<INamed, string>>("interface open", null, name2, f => f(new Counter { Count = 2 }) + " " + f(new Dog()));
        Bind<Func<string>>("interface closed", new Counter(), name2, f => f());
        Bind<Func<Dog, string>>("virtual open", null, typeof(Animal).GetMethod("Name"), f => f(new Dog()));
        Bind<Func<string>>("closed over null", null, typeof(Animal).GetMethod("Plain"), f => f());
        Bind<Func<string>>("closed over a stranger", "s", typeof(Animal).GetMethod("Plain"), f => f());
        Show("throwing", () => Delegate.CreateDelegate(typeof(Func<int, string>), Own("OfObject")));
        Show("by name", () => Delegate.CreateDelegate(typeof(Func<int, string>), typeof(Program), "OfObject"));
    }

    static void Equality() {
        var dog = new Dog();
        Func<string> direct = dog.Name, viaBase = ((Animal)dog).Name, viaInterface = ((INamed)dog).Name;
        var reflected = (Func<string>)Delegate.CreateDelegate(typeof(Func<string>), dog, typeof(Animal).GetMethod("Name"));
        Show("virtual", () => $"{direct == viaBase} {direct == viaInterface} {direct == reflected} {direct == new Dog().Name} {reflected.Method.DeclaringType}");
        Show("hash", () => direct.GetHashCode() == reflected.GetHashCode());
        Func<string, string> ofString = OfGeneric<string>, again = OfGeneric<string>, ofObject = OfGeneric<object>;
        Show("generic", () => $"{ofString == again} {ofString == ofObject}");
        Show("removed", () => (direct + Text - viaInterface).Method.Name);

        IntPtr abs = dlsym(IntPtr.Zero, "abs"), upper = dlsym(IntPtr.Zero, "toupper");
        Unary one = Marshal.GetDelegateForFunctionPointer<Unary>(abs), same = Marshal.GetDelegateForFunctionPointer<Unary>(abs);
        Unary other = Marshal.GetDelegateForFunctionPointer<Unary>(upper);
        Show("C", () => $"{one == same} {one == other} {one.GetHashCode() == same.GetHashCode()} {one.Equals(Marshal.GetDelegateForFunctionPointer<Other>(abs))}");
        Show("C called", () => $"{one(-97)} {other(97)} {one.DynamicInvoke(-2)} {((Unary)one.Clone())(-3)}");
        Show("C removed", () => (one + other - same)(98));
        Show("C pointers", () => $"{Marshal.GetFunctionPointerForDelegate(same) == abs} {Marshal.GetFunctionPointerForDelegate(one + other) == upper}");
        Show("C in a loop", () => { int sum = 0; for (int i = 0; i < 3000; i++) sum += (i < 2900 ? one : other)(97); return sum; });
    }

    static void Main() { Binding(); Equality(); }
}
