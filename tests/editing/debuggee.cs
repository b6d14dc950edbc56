// A program to stop in, on any class library. Its argument chooses what it does.
using System;
using System.Collections.Generic;
using System.Threading;

enum Mood { Calm, Angry }

struct Point { public int X, Y; }

class Animal { protected int legs = 4; }

class Cat : Animal
{
    public string Name { get; set; }
    public Mood Mood = Mood.Angry;
    public Cat Friend;
    public int Twice => 2 * legs;
    public int Endless { get { Thread.Sleep(-1); return 0; } }
    public int Broken => throw new InvalidOperationException("no");
}

class Shelf<T>
{
    public T[] Items = new T[1];

    public int Put<U>(T item, U label)
    {
        var labels = new[] { label };
        Items[0] = item;
        return labels.Length; // put
    }
}

static class Program
{
    static int total = 7;
    static volatile bool isSpinning;

    static void Values(int number, ref double share, Point point)
    {
        var cat = new Cat { Name = "Tom" };
        int[] primes = { 2, 3, 5 };
        var grid = new long[2, 2] { { 1, 2 }, { 3, 4 } };
        var names = new List<string> { "a", "b\n" };
        var ages = new Dictionary<string, int> { { "Tom", 3 } };
        int? nothing = null;
        object boxed = 'x';
        {
            int inner = number;
            total += inner;
        }
        GC.Collect(); // values
        int captured = 10;
        Func<int, int> add = other =>
        {
            return captured + other + number; // lambda
        };
        share = add(1); // captured
    }

    static int Square(int value)
    { // square
        return value * value; // product
    } // squared

    static int Depth(int left)
    {
        if (left == 0) return 0;
        int below = Depth(left - 1); // recursion
        return below + 1; // returned
    }

    static void Steps()
    {
        int first = Square(2); // first
        int second = Square(first); // second
        Depth(3); // third
        for (int i = 0; i < 2000; i++)
            total += i; // loop
    }

    static void Fail(string why)
    {
        throw new InvalidOperationException(why); // throw
    }

    static void Spin()
    {
        while (true) isSpinning = true; // spin
    }

    static int Main(string[] args)
    { // entry
        string what = args[0]; // start
        Console.WriteLine("héllo " + what); // greeting
        if (what == "values")
        {
            double share = 0.5;
            Values(42, ref share, new Point { X = 1, Y = 2 });
        }
        if (what == "steps") Steps();
        if (what == "shared")
        {
            new Shelf<string>().Put("hat", new Cat());
            new Shelf<Cat>().Put(null, "label");
            new Shelf<int>().Put(5, Mood.Calm);
            new Shelf<uint>().Put(uint.MaxValue, 1.5f);
        }
        if (what == "throw")
        {
            try { Fail("caught"); }
            catch (InvalidOperationException) { total++; }
            Fail("fatal");
        }
        if (what == "spin")
        {
            new Thread(Spin).Start();
            while (!isSpinning) Thread.Sleep(1);
            Console.WriteLine("spinning");
            Thread.Sleep(-1); // sleep
        }
        return 3; // end
    }
}
