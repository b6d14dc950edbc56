// Generic code that is hot in each of the ways that a report tells apart. It runs on every class library.
using System;
using System.Runtime.CompilerServices;

enum Size { Small }

class Shelf<T>
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
    T item;

    [MethodImpl(Apart)] public T[] Make() => new T[] { item, item, item };
    [MethodImpl(Apart)] public T[] Seldom() => new T[] { item };
    [MethodImpl(Apart)] public T[] Inner() => new T[] { item, item };
    [MethodImpl(Apart)] public T Get() => item;
    [MethodImpl(Apart)] public bool IsInt() => item != null && typeof(T) == typeof(int);
    [MethodImpl(Apart)] public T[] Blank() => new T[3];

    [MethodImpl(Apart)]
    public void Outer(int turns)
    {
        item = default(T);
        for (int i = 0; i < turns; i++) Inner();
    }
}

static class Program
{
    static void Main()
    {
        var strings = new Shelf<string>();
        var types = new Shelf<Type>();
        for (int i = 0; i < 30000; i++) strings.Make();
        for (int i = 0; i < 7; i++) types.Make();
        for (int i = 0; i < 5; i++) types.Seldom();
        for (int i = 0; i < 90000; i++) strings.Get();
        types.Outer(40000);
        for (int i = 0; i < 2000; i++) types.Blank();
        new Shelf<int>().IsInt();
        new Shelf<Size>().IsInt();
    }
}
