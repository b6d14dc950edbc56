// A program as it is first built, and with EDITED as it is built next. It runs on any class library.
using System;
using System.Collections.Generic;

public interface IShape { int Sides(); }

public struct Square : IShape
{
    public int Sides() => Program.Edition * 4;
}

public class Counter
{
    int count;

    public virtual int Next() => count += Program.Edition;
#if EDITED
    internal int Rewind<T>(T unused) where T : class => count = 0;
    public class Reading { public int Value = 12; }
#endif
}

public class Box<T>
{
#if EDITED
    static int calls;
    static string Name(T[] items) => items.GetType().Name + ++calls;
    public string Describe() { Func<T[], string> name = items => Name(items); return name(new T[0]); }
#else
    public string Describe() => new T[0].GetType().Name;
#endif
}

#if EDITED
class Doubler : Counter, IShape
{
    static readonly int[] table = { 3, 1, 4, 1, 5, 9 };
    public override int Next() => 2 * base.Next();
    public int Sides() => table[5];
}
#endif

public static class Program
{
#if EDITED
    public const int Edition = 2;
    public static string Last;

    // Its lambda shifts the numbers of all those that follow.
    public static string Added()
    {
        var doubler = new Doubler();
        Func<int> lambda = () => new Counter.Reading().Value;
        int[] data = { 10, 20, 30, 40 };
        doubler.Next();
        bool isDerived = (object)doubler is Counter;
        return Last = doubler.Next() + " " + ((IShape)doubler).Sides() + " " + lambda() + " " + data[3] + " "
            + doubler.Rewind("") + " " + isDerived;
    }
#else
    public const int Edition = 1;
#endif

    static readonly Counter counter = new Counter();
    static readonly List<Func<int>> callbacks = new List<Func<int>>();
    static IEnumerator<int> walk, grown;

    static int Small() => Edition;
    static string Tag<T>(T value) => typeof(T).Name + Edition;
    static int Sides<T>(T shape) where T : IShape => shape.Sides();

    static IEnumerator<int> Walk()
    {
        for (int step = 1; ; step++) yield return 100 * Edition + step;
    }

    static IEnumerator<int> Grow()
    {
#if EDITED
        yield return -1;
#endif
        yield return 1;
        while (true) yield return 2;
    }

    static void Register(int captured)
    {
#if EDITED
        callbacks.Add(() => -1);
#endif
        callbacks.Add(() => 7);
        callbacks.Add(() => 10 * Edition);
        callbacks.Add(() => captured * Edition);
    }

    public static void Start()
    {
        Register(1000);
        (walk = Walk()).MoveNext();
        (grown = Grow()).MoveNext();
    }

    // This is the same in both builds, and becomes hot.
    public static string Hot(int turns)
    {
        string tags = "";
        int sum = 0;
        for (int i = 0; i < turns; i++)
        {
            sum = Small() + Sides(new Square()) + ((IShape)new Square()).Sides();
            tags = Tag("") + Tag(counter) + Tag(i);
        }
        return sum + " " + tags;
    }

    public static string Cold() => Tag(1.5) + Tag(new int[0]);

    public static string Boxes() => new Box<string>().Describe() + new Box<string>().Describe() + new Box<int>().Describe();

    public static string State()
    {
        walk.MoveNext();
        grown.MoveNext();
        string text = counter.Next() + " " + walk.Current + " " + grown.Current;
        foreach (var callback in callbacks) text += " " + callback();
        return text;
    }

    public static string Fresh()
    {
        callbacks.Clear();
        Start();
        return State();
    }

    public static string Around(Action action)
    {
        string before = "old" + Edition;
        action();
        return before + Edition + Small();
    }

    public static void Fail()
    {
#if EDITED
        if (Small() == 2) throw new Exception(); // edited
#endif
        Throw(); // first
    }

    public static void Throw() => throw new Exception(); // throw

    static void Main()
    {
        Console.WriteLine(Small());
        while (Small() == 1) System.Threading.Thread.Sleep(5);
        Console.WriteLine(Tag(""));
    }
}
