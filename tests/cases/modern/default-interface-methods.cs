// Default interface methods find the most specific body, and know their instantiation in shared code.
Report(new Plain<string>());
Report(new Plain<Uri>());
Report(new Plain<int>());
Report(new Loud<string>());
Report(new Own<object>());
Report(new Value<string>());
Console.WriteLine($"{Constrained<Value<Type>, Type>(new())} {Constrained<Loud<Type>, Type>(new())}");
Console.WriteLine($"{((INamed<string>)new Both()).Name()} {((INamed<Type>)new Both()).Name()}");
Console.WriteLine(((ISource<object>)new Source()).Kind());
Func<string> bound = ((INamed<Version>)new Plain<Version>()).Name;
Console.WriteLine($"{bound()} {INamed<string>.Calls} {INamed<Uri>.Calls}");

static void Report<T>(INamed<T> named) => Console.WriteLine($"{named.Name()} {named.Pair<T[]>()} {named.Make().GetType().Name}");
static string Constrained<TNamed, T>(TNamed named) where TNamed : INamed<T> => named.Name();

interface INamed<T> {
    static int Calls;
    string Name() { Calls++; return Decorate(typeof(T).Name); }
    string Pair<U>() => $"{typeof(T).Name}/{typeof(U).Name}";
    sealed object Make() => new T[1];
    private string Decorate(string name) => $"<{name}>";
}
interface ILoud<T> : INamed<T> { string INamed<T>.Name() => typeof(T).Name.ToUpper(); }
interface ISource<out T> { string Kind() => typeof(T).Name; }
class Plain<T> : INamed<T>;
class Loud<T> : Plain<T>, ILoud<T>;
class Own<T> : ILoud<T> { public string Name() => "own"; }
struct Value<T> : INamed<T>;
class Both : INamed<string>, ILoud<Type>;
class Source : ISource<string>;
