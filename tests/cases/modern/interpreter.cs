// An interpreter of records and patterns, with the syntax of C# 12 to 14.
using System.Collections;
using System.Diagnostics.CodeAnalysis;

Expr tree = new Add(new Mul(new Num(1), new Var("x")), new Add(new Num(0), new Num(4)));
Console.WriteLine(tree);
Console.WriteLine($"{Simplify(tree).Show} = {Evaluate(tree, new() { ["x"] = 3 })}");
Console.WriteLine(Describe([]) + Describe([1]) + Describe([1, 2, 3, 1]) + Describe([4, 5]));
var account = new Account("Ann") { Id = 7, Balance = -5 };
Account? nobody = null;
nobody?.Balance = 3;
Console.WriteLine($"{account} {Account.TryFind(7, out var found)} {found?.Owner} {nameof(List<>)}");
Ring<string> ring = ["a", "b", .. "cd".Select(c => $"{c}")];
Console.WriteLine($"{ring[^1]} {string.Concat(ring)} {Sum(1, 2, 3)} {Access.Read | Access.Write} {Enum.GetValues<Access>().Length} {-8 >>> 28}");
var greet = (string name = "you") => $"hi {name}";
Console.WriteLine($"{greet()} {new { Name = "n", Age = 3 } with { Age = 4 }} {(1, "a") == (1, "a")} {new Lazy<int>(() => 5).Value} {typeof(Result<int>)}");
int[,] grid = { { 1, 2 }, { 3, 4 } };
Console.WriteLine($"{grid.Cast<int>().Sum()} {Result<int>.Of(() => 1 / (grid[0, 0] - 1)) is { Error: DivideByZeroException }} {(nint)5 + 1} {long.Parse("12").CompareTo(3)} {decimal.Abs(-2.50m)}");

static Expr Simplify(Expr e) => e switch
{
    Add(Num(0), var x) => Simplify(x),
    Mul(Num { Value: 1 }, var x) => Simplify(x),
    Add(var a, var b) => new Add(Simplify(a), Simplify(b)),
    _ => e,
};
static int Evaluate(Expr e, Dictionary<string, int> scope) => e switch
{
    Num(var n) => n,
    Var { Name: var name } when scope.TryGetValue(name, out var value) => value,
    Add(var a, var b) => Evaluate(a, scope) + Evaluate(b, scope),
    Mul(var a, var b) => Evaluate(a, scope) * Evaluate(b, scope),
    _ => throw new NotSupportedException(),
};
static string Describe(int[] items) => items switch { [] => "empty ", [> 0 and < 3] => "small ", [var a, .. var rest, var z] when a == z => $"round {rest.Length} ", _ => "other" };
static int Sum(params IEnumerable<int> items) => items.Sum();

abstract record Expr;
sealed record Num(int Value) : Expr;
sealed record Var(string Name) : Expr;
sealed record Add(Expr Left, Expr Right) : Expr;
sealed record Mul(Expr Left, Expr Right) : Expr;
[Flags] enum Access { None, Read, Write }

readonly record struct Result<T>(T? Value, Exception? Error)
{
    public static Result<T> Of(Func<T> work) { try { return new(work(), null); } catch (Exception e) { return new(default, e); } }
}

static class Printing
{
    extension(Expr e)
    {
        public string Show => e switch { Num n => $"{n.Value}", Var v => v.Name, Add(var a, var b) => $"({a.Show} + {b.Show})", _ => "?" };
    }
}

class Account(string owner)
{
    public string Owner => owner;
    public required int Id { get; init; }
    public decimal Balance { get; set => field = Math.Max(0, value); }
    public override string ToString() => $"{owner}#{Id} {Balance:0.00}";
    public static bool TryFind(int id, [NotNullWhen(true)] out Account? account) => (account = id == 7 ? new("Bo") { Id = id } : null) is not null;
}

file class Ring<T> : IEnumerable<T>
{
    readonly LinkedList<T> items = [];
    public int Count => items.Count;
    public T this[int index] => items.ElementAt(index % Count);
    public void Add(T item) => items.AddLast(item);
    public IEnumerator<T> GetEnumerator() => items.GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
}
