// Static abstract and virtual members: a call on T finds the method of the exact type, also in shared code.
Console.WriteLine($"{Sum(new Text("a"), new Text("b"))} {Sum(new Meters(2), new Meters(3))} {Sum<Text>()}");
Console.WriteLine($"{Sum(new Chain<string>(1), new Chain<string>(2))} {Sum(new Chain<Uri>(4))} {Sum(new Wrapped<Type>(5), new Wrapped<Type>(6))}");
Console.WriteLine($"{Name<Text>()} {Name<Meters>()} {Name<Chain<string>>()} {Name<Chain<Uri>>()} {Name<Wrapped<Type>>()}");
Console.WriteLine($"{Tag<Base>()} {Tag<Derived>()} {Tag<Again>()} {Tag<ByInterface>()} {Holder<Again>.Tag()} {new Holder<Derived>().Later()()}");
Console.WriteLine($"{Adder<Text>()(new("x"), new("y"))} {Adder<Meters>()(new(1), new(1))} {Adder<Chain<Type>>()(new(1), new(1))}");
Console.WriteLine($"{Parse<Text>("hello")} {Parse<Meters>("12")}");

static T Sum<T>(params T[] items) where T : IMonoid<T> => items.Aggregate(T.Zero, (sum, item) => sum + item);
static string Name<T>() where T : IMonoid<T> => T.Name;
static string Tag<T>() where T : ITagged => T.Tag<T[]>();
static Func<T, T, T> Adder<T>() where T : IMonoid<T> => T.Add;
static T Parse<T>(string text) where T : IParsed<T> => T.Parse(text);

interface IParsed<T> { static abstract T Parse(string text); }
interface IMonoid<T> where T : IMonoid<T> {
    static abstract T Zero { get; }
    static abstract T operator +(T left, T right);
    static virtual string Name => $"some {typeof(T).Name}";
    static virtual T Add(T left, T right) => left + right;
}
record Text(string Value) : IMonoid<Text>, IParsed<Text> {
    public static Text Zero => new("");
    public static Text operator +(Text left, Text right) => new(left.Value + right.Value);
    public static Text Parse(string text) => new(text);
}
record struct Meters(int Value) : IMonoid<Meters>, IParsed<Meters> {
    static Meters IMonoid<Meters>.Zero => default;
    public static string Name => "length";
    public static Meters operator +(Meters left, Meters right) => new(left.Value + right.Value);
    public static Meters Parse(string text) => new(int.Parse(text));
}
class Chain<T>(int length) : IMonoid<Chain<T>> {
    int Length => length;
    public static Chain<T> Zero => new(0);
    public static string Name => $"chain of {typeof(T).Name}";
    public static Chain<T> operator +(Chain<T> left, Chain<T> right) => new(left.Length + right.Length);
    public override string ToString() => $"{length} {typeof(T).Name}";
}
record struct Wrapped<T>(int Value) : IMonoid<Wrapped<T>> {
    public static Wrapped<T> Zero => new(typeof(T).Name.Length);
    public static Wrapped<T> operator +(Wrapped<T> left, Wrapped<T> right) => new(left.Value + right.Value);
}

interface ITagged { static abstract string Tag<U>(); }
interface IDefaulted : ITagged { static string ITagged.Tag<U>() => $"interface:{typeof(U).Name}"; }
class Base : ITagged { public static string Tag<U>() => $"base:{typeof(U).Name}"; }
class Derived : Base;
class Again : Base, ITagged { public static new string Tag<U>() => $"again:{typeof(U).Name}"; }
class ByInterface : IDefaulted;
class Holder<T> where T : ITagged {
    public static string Tag() => T.Tag<Holder<T>>();
    public Func<string> Later() => T.Tag<T>;
}
