// A program whose second and third builds, with SECOND and THIRD, add static fields that have initial values.
using System;
using System.Collections.Generic;

public struct Pair { public int A, B; }

public class Pool<T>
{
    public static int Next = 10;
#if SECOND
    public static readonly int Id = Next++;
    public static List<T> Items = new List<T>();
#endif
}

// Its own field is first used after the new one has been changed.
public class Late
{
    public static string Old = "old";
#if SECOND
    public static int Count = 5;
#endif
}

public class Program
{
#if SECOND
    static int runs;
    static int Run(int value) { runs++; return value; }
    static readonly int[] table = { 3, 1, 4, 1, 5 };
    static Func<int, int> twice = it => 2 * it;
    static Pair pair = new Pair();
    static string name = Run(1) > 0 ? "yes" : "no";
#endif
#if THIRD
    static int third = twice(table[2]);
#endif

    static void Main() { }

    public static string Say()
    {
        string text = Pool<string>.Next.ToString();
#if SECOND
        Pool<string>.Items.Add("");
        text += " " + Pool<string>.Id + Pool<string>.Items.Count + Pool<int>.Id + Pool<int>.Next;
        text += " " + ++Late.Count + Late.Old + Late.Count + " " + twice(table[4]) + pair.A + name + runs;
#endif
#if THIRD
        text += " " + third;
#endif
        return text;
    }
}
