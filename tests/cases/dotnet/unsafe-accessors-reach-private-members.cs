using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.UnsafeAccessorKind;

class Safe
{
    private static int opened = 2;
    private string code;
    private Safe(string code) => this.code = code;
    private string Turn(int times) => code + times;
    private string Turn(long times) => "long";
    private static int Twice(int value) => 2 * value;
    protected virtual string Kind() => "safe";
    private class Secret { public override string ToString() => "secret"; }
    private Secret Reveal() => new();
    private static string Swap(ref Secret secret, List<string> all) { var old = secret; secret = new(); return $"{old == null} {all.Count}"; }
    public class Strong() : Safe("strong") { protected override string Kind() => "strong"; }
}

struct Counter { private int count; private void Add(int more) => count += more; }

class Box<T>
{
    private T item;
    private string Pair<U>(T first, U second) => $"{item} {first} {second} {typeof(U)}";
}

static class Boxes<T>
{
    [UnsafeAccessor(Field)] public static extern ref T item(Box<T> box);
    [UnsafeAccessor(Method)] public static extern string Pair<U>(Box<T> box, T first, U second);
    [UnsafeAccessor(Constructor)] [return: UnsafeAccessorType("System.Collections.Generic.List`1[[!0]]")] public static extern object NewList();
}

static class Program
{
    [UnsafeAccessor(Constructor)] static extern Safe New(string code);
    [UnsafeAccessor(Method, Name = ".ctor")] static extern void Renew(Safe safe, string code);
    [UnsafeAccessor(Method)] static extern string Turn(Safe safe, int times);
    [UnsafeAccessor(Method)] static extern string Kind(Safe safe);
    [UnsafeAccessor(StaticMethod)] static extern int Twice(Safe none, int value);
    [UnsafeAccessor(Field, Name = "code")] static extern ref string Code(Safe safe);
    [UnsafeAccessor(StaticField, Name = "opened")] static extern ref int Opened(Safe none);
    [UnsafeAccessor(Method)] static extern void Add(ref Counter counter, int more);
    [UnsafeAccessor(Field)] static extern ref int count(ref Counter counter);

    [UnsafeAccessor(Method)] [return: UnsafeAccessorType("Safe+Secret")] static extern object Reveal(Safe safe);
    [UnsafeAccessor(StaticMethod)]
    static extern string Swap([UnsafeAccessorType("Safe")] object none, [UnsafeAccessorType("Safe+Secret&")] ref object secret, [UnsafeAccessorType("System.Collections.Generic.List`1[[System.String]]")] object all);
    [UnsafeAccessor(Method, Name = "get_Host")] static extern string Host([UnsafeAccessorType("System.Uri, System.Private.Uri")] object uri);

    [UnsafeAccessor(Method)] static extern void Missing(Safe safe);
    [UnsafeAccessor(Method, Name = "Turn")] static extern string Inherited(Safe.Strong safe, int times);
    [UnsafeAccessor(Field, Name = "code")] static extern ref int WrongType(Safe safe);
    [UnsafeAccessor(Field, Name = "code")] static extern string NoReference(Safe safe);
    [UnsafeAccessor(Method, Name = "Add")] static extern void ByValue(Counter counter, int more);
    [UnsafeAccessor(Method)] static extern void Unknown([UnsafeAccessorType("Nowhere")] object target);
    [UnsafeAccessor(Method, Name = "Add")] static extern void Boxed([UnsafeAccessorType("Counter")] object target, int more);

    static void Main()
    {
        var safe = New("a");
        Code(safe) += "b";
        Opened(null)++;
        Console.WriteLine($"{Turn(safe, 1)} {Kind(safe)} {Kind(new Safe.Strong())} {Twice(null, Opened(null))}");
        Renew(safe, "c");
        var counter = new Counter();
        Add(ref counter, 4);
        Console.WriteLine($"{Code(safe)} {count(ref counter)}");

        var (words, numbers) = (new Box<string>(), new Box<double>());
        (Boxes<string>.item(words), Boxes<double>.item(numbers)) = ("word", 1.5);
        Console.WriteLine($"{Boxes<string>.Pair(words, "x", 1)}, {Boxes<double>.Pair(numbers, 2, "y")}, {Boxes<string>.NewList()}");

        object secret = null;
        Console.WriteLine($"{Reveal(safe)} {Swap(null, ref secret, new List<string>())} {secret} {Host(new Uri("file://server/share"))}");

        foreach (var misuse in new Action[]
        {
            () => Turn(null, 1), () => Code(null), () => Host("text"), () => Missing(safe), () => Inherited(new(), 1), () => WrongType(safe),
            () => NoReference(safe), () => ByValue(counter, 1), () => Unknown(safe), () => Boxed(counter, 1),
        })
        {
            try { misuse(); }
            catch (Exception e) { Console.WriteLine(e.GetType().Name); }
        }
    }
}
