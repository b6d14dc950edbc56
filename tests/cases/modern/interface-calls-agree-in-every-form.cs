// A call, a constrained call, a delegate and the interface map find one method, in shared code and once it is hot
// (ECMA-335 II.12.2, with the .NET augments). Expected output from .NET.
using System;
using System.Linq;

interface IName<out T> { string Name() => "default " + typeof(T).Name; }
interface IText : IName<string> { string IName<string>.Name() => "text"; }
interface ILoud : IText { string IName<string>.Name() => "loud"; }
interface IWrap<T> : IName<T> { }

class Plain : IName<string> { }
class Specific : IName<string>, ILoud, IText { }
class Upgraded : Plain, IText { }
class Own : IName<string> { public virtual string Name() => "own"; }
class KeepsOwn : Own, ILoud { }
class Overrides : Own { public override string Name() => "overrides"; }
class Hides : Own { public new virtual string Name() => "hides"; }
class ListsAgain : Hides, IName<string> { }
class Nearer : Own, IName<Uri> { string IName<Uri>.Name() => "nearer"; }
class Ordered : IWrap<Uri>, IName<string> { string IName<string>.Name() => "string"; string IName<Uri>.Name() => "Uri"; }
class TwoDefaults : IName<Uri>, IName<string> { }
struct Value : IText { }

interface IMake<out T> { static virtual string Make() => "default " + typeof(T).Name; }
interface IMakeText : IMake<string> { static string IMake<string>.Make() => "text"; }
class MakesNothing : IMake<string> { }
class MakesText : MakesNothing, IMakeText { }
class MakesBoth : IMake<Uri>, IMake<string> { static string IMake<string>.Make() => "string"; static string IMake<Uri>.Make() => "Uri"; }
class InheritsBoth : MakesBoth, IMakeText { }

class Animal { public virtual object Kind() => "animal"; }
class Bird : Animal { public override IComparable Kind() => "bird"; }
class Owl : Bird { public override string Kind() => "owl"; }

static class Program {
    static string Constrained<S, T>(S item) where S : IName<T> => item.Name();

    static void Show<S, T>() where S : IName<T>, new() {
        IName<T> item = new S();
        var forms = new Func<string>[] { () => item.Name(), item.Name, () => Constrained<S, T>(new S()) };
        var answers = Enumerable.Range(0, 3000).Select(round => forms[round % 3]()).Distinct();
        Console.Write($"{typeof(S).Name} as {typeof(T).Name}: {string.Join(" BUT ", answers)}");
        if (typeof(T) == typeof(string))
            Console.Write(", in " + typeof(S).GetInterfaceMap(typeof(IName<T>)).TargetMethods[0].DeclaringType.Name);
        Console.WriteLine();
    }

    static void Show<S>() where S : IName<string>, new() { Show<S, string>(); Show<S, object>(); }

    static string Make<S, T>() where S : IMake<T> => S.Make() + " " + new Func<string>(S.Make)();

    static void Main() {
        Show<Plain>(); Show<Specific>(); Show<Upgraded>(); Show<KeepsOwn>(); Show<Overrides>(); Show<Hides>();
        Show<ListsAgain>(); Show<Nearer>(); Show<Ordered>(); Show<TwoDefaults>(); Show<Value>();
        Console.WriteLine(Make<MakesNothing, string>() + ", " + Make<MakesNothing, object>());
        Console.WriteLine(Make<MakesText, string>() + ", " + Make<MakesText, object>());
        Console.WriteLine(Make<InheritsBoth, string>() + ", " + Make<InheritsBoth, object>());
        Console.WriteLine(((Animal)new Owl()).Kind() + " " + ((Bird)new Owl()).Kind() + " " + ((Animal)new Bird()).Kind());
    }
}
