// An array may be seen as an array of a supertype, or through the generic interfaces, and every store is checked.
using System;
using System.Collections;
using System.Collections.Generic;

interface IPet { }
class Animal { }
class Cat : Animal, IPet { }
enum Level { Low, High }

static class Program
{
    static void Try(string what, Func<object> action)
    {
        try { Console.WriteLine(what + ": " + action()); }
        catch (Exception e) { Console.WriteLine(what + ": " + e.GetType().Name); }
    }

    static object Read(ref Animal animal) => animal;

    static void Fits<T>(params object[] arrays)
    {
        foreach (object array in arrays) Console.Write(array is T ? "1" : "0");
        Console.WriteLine(" " + typeof(T));
    }

    static void Main()
    {
        object[] arrays = {
            new Cat[0], new Animal[0], new IPet[0], new int[0], new uint[0], new Level[0], new long[0], new float[0],
            new Cat[0][], new int[0][], new Cat[0, 0],
        };
        Fits<object[]>(arrays);
        Fits<Animal[]>(arrays);
        Fits<IPet[]>(arrays);
        Fits<int[]>(arrays);
        Fits<Level[]>(arrays);
        Fits<ValueType[]>(arrays);
        Fits<Animal[][]>(arrays);
        Fits<Array[]>(arrays);
        Fits<Animal[,]>(arrays);
        Fits<IList>(arrays);
        Fits<IList<Animal>>(arrays);
        Fits<IReadOnlyList<object>>(arrays);
        Fits<IEnumerable<IEnumerable<IPet>>>(arrays);

        Animal[] cats = new Cat[2];
        Try("a cat", () => cats[0] = new Cat());
        Try("null", () => cats[1] = null);
        Try("an animal", () => cats[1] = new Animal());
        Try("a reference to an element", () => Read(ref cats[0]));
        Try("out of range comes first", () => cats[2] = new Animal());

        IList<Animal> list = cats;
        Try("Count", () => list.Count);
        Try("get", () => list[0]);
        Try("get out of range", () => list[2]);
        Try("set", () => list[1] = new Cat());
        Try("IndexOf", () => list.IndexOf(cats[1]));
        Try("Contains", () => list.Contains(new Cat()));
        Try("Add", () => { list.Add(null); return null; });
        foreach (IPet pet in (IEnumerable<IPet>)(object)cats) Console.WriteLine(pet);
        foreach (long n in (IReadOnlyCollection<long>)new[] { 1L << 40, -1 }) Console.WriteLine(n);

        var numbers = new[] { 1, 2, 3, 4, 5 };
        Array.Copy(numbers, 0, numbers, 1, 4);
        Console.WriteLine(string.Join(" ", numbers));
        var boxes = new object[2];
        Try("Copy boxes", () => { Array.Copy(numbers, 2, boxes, 0, 2); return boxes[1]; });
        Try("Copy checks", () => { Array.Copy(boxes, cats, 1); return null; });
    }
}
