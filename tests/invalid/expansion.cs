// Each method builds a type that is `depth` levels deep. A negative depth never ends.
using System;

class Box<T> { }
class Pair<A, B> { }
struct Cell<T> { public T Value; }
struct Both<A, B> { public A First; public B Second; }
interface ISource<out T> { }
class Source<T> : ISource<T> { }

class Node<T> {
    public virtual int Walk(int depth) => depth == 0 ? 0 : 1 + new Node<Node<T>>().Walk(depth - 1);
}

static class Expansion {
    static int Boxes<T>(int n) => n == 0 ? 0 : 1 + Boxes<Box<T>>(n - 1);
    static int Arrays<T>(int n) => n == 0 ? new T[0].Length : 1 + Arrays<T[]>(n - 1);
    static int Cells<T>(int n, T value) => n == 0 ? 0 : 1 + Cells(n - 1, new Cell<T> { Value = value });
    static int Pairs<T>(int n) => n == 0 ? 0 : 1 + Pairs<Pair<T, T>>(n - 1);
    static int Boths<T>(int n) => n == 0 ? 0 : new Both<T, T>[1].Length + Boths<Both<T, T>>(n - 1);
    static int Casts<T, U>(int n) =>
        n == 0 ? ((object)new Source<T>() is ISource<U> ? 0 : -1) : 1 + Casts<ISource<T>, ISource<U>>(n - 1);

    static int OfClasses(int depth) => Boxes<string>(depth);
    static int OfArrays(int depth) => Arrays<int>(depth);
    static int OfStructs(int depth) => Cells(depth, "a");
    static int OfObjects(int depth) => new Node<int>().Walk(depth);
    static int OfCasts(int depth) => Casts<string, object>(depth);
    static int OfClassPairs(int depth) => Pairs<string>(depth);
    static int OfStructPairs(int depth) => Boths<string>(depth);
}
