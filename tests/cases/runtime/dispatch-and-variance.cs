// Which method a virtual or interface call finds: overrides, hiding, reimplementation, structs and variance.
using System;

interface IName { string Name(); }
interface ISource<out T> { T Get(); }
interface ISink<in T> { string Put(T item); }

class Animal { }
class Cat : Animal { }

class A : IName { public virtual string Name() => "A"; }
class B : A { public override string Name() => "B, after " + base.Name(); }
class C : B { public new virtual string Name() => "C"; }
class D : C { public sealed override string Name() => "D"; }
class Again : D, IName { string IName.Name() => "Again"; }
class Unaware { public string Name() => "Unaware"; }
class Inheriting : Unaware, IName { }
struct Point : IName { public int calls; public string Name() => "Point " + ++calls; }

class Pipe<T> : ISource<T>, ISink<T> where T : new()
{
    public T Get() => new T();
    public string Put(T item) => typeof(T).Name + " takes " + item;
}

class Both : ISource<Cat>, ISource<string>
{
    Cat ISource<Cat>.Get() => new Cat();
    string ISource<string>.Get() => "string";
}

class Nested : ISink<ISink<Cat>> { public string Put(ISink<Cat> item) => item.Put(new Cat()); }

static class Program
{
    static void Main()
    {
        foreach (A a in new[] { new A(), new B(), new C(), new D(), new Again() })
            Console.WriteLine($"{a.Name()} / {((IName)a).Name()} / {(a as C)?.Name()}");
        IName point = new Point();
        foreach (IName named in new[] { new Inheriting(), point, point }) Console.WriteLine(named.Name());

        Console.WriteLine(((ISource<Animal>)new Pipe<Cat>()).Get());
        Console.WriteLine(((ISource<object>)new Pipe<Cat>()).Get());
        Console.WriteLine(((ISink<Cat>)new Pipe<Animal>()).Put(new Cat()));
        Console.WriteLine(((ISource<Animal>)new Both()).Get() + " " + ((ISource<IComparable>)new Both()).Get());
        Console.WriteLine(((ISink<ISink<Animal>>)new Nested()).Put(new Pipe<Animal>()));

        foreach (object pipe in new object[] { new Pipe<Cat>(), new Pipe<Animal>(), new Pipe<object>(),
            new Pipe<int>() })
            Console.WriteLine(
                $"{pipe is ISource<object>} {pipe is ISource<Cat>} {pipe is ISink<Cat>} {pipe is ISink<int>}");

        Func<Animal, Cat> adopt = _ => new Cat();
        Func<Cat, object> wider = adopt;
        Console.WriteLine($"{wider(null)} {wider.GetType()} {wider is Func<object, Cat>} {wider is Func<Cat, Animal>}");
    }
}
