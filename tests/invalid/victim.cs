// The program that damage.rs damages. It is small, and has much of what generic code can do.
using System;

interface ISource<out T> { T Get(); }
delegate R Map<T, R>(T value);
enum Side { Left, Right }

struct Pair<A, B> {
    public A First;
    public B Second;
    public Pair(A first, B second) { First = first; Second = second; }
    public Pair<B, A> Swap() => new Pair<B, A>(Second, First);
    public override string ToString() => First.ToString() + "," + Second.ToString();
}

abstract class Named {
    public string Name = "stack";
    public abstract string Show<U>(U extra);
}

class Stack<T> : Named, ISource<T> {
    public static int Pushes = 10;
    T[] items = new T[1];
    int count;

    public void Push(T item) {
        if (count == items.Length) {
            var larger = new T[count * 2];
            for (int i = 0; i < items.Length; i++) larger[i] = items[i];
            items = larger;
        }
        items[count++] = item;
        Pushes++;
    }

    public T Get() => items[count - 1];
    public override string Show<U>(U extra) => Name + " " + typeof(T).Name + " " + extra;
}

static class Program {
    static void Exchange<T>(ref T a, ref T b) { T old = a; a = b; b = old; }
    static R Apply<T, R>(ISource<T> source, Map<T, R> map) => map(source.Get());

    static string Attempt<E>(object value) where E : Exception {
        try { return (string)value; }
        catch (E) { return "caught"; }
        finally { Stack<E>.Pushes++; }
    }

    static int Main() {
        var words = new Stack<string>();
        string a = "one", b = "three";
        Exchange(ref a, ref b);
        words.Push(b);
        words.Push(a);
        var pairs = new Stack<Pair<long, string>>();
        pairs.Push(new Pair<string, long>(a, 7).Swap());
        Console.WriteLine(pairs.Get());
        Console.WriteLine(((Named)words).Show(Side.Right));
        Console.WriteLine(Attempt<InvalidCastException>(pairs));
        return Apply<object, int>(words, word => ((string)word).Length) + Stack<string>.Pushes;
    }
}
