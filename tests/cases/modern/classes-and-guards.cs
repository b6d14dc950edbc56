// A bank account: required and init members, primary constructors, guards, enums, extension members.
using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;

var account = new Account(100) { Owner = "  Ana " };
Console.WriteLine($"{account.Owner} {account.Balance} {new Account().Owner} {account.Owner.IsShort} {string.Twice("ab")}");
Try(() => account.Withdraw(30));
Try(() => account.Withdraw(-1));
Try(() => account.Withdraw(0));
Try(() => account.Withdraw(500));
Try(() => _ = new Account(1) { Owner = " " });
Try(() => _ = new Account(1) { Owner = null! });
Try(() => ArgumentNullException.ThrowIfNull(account.Parent));
Try(() => ArgumentOutOfRangeException.ThrowIfNegative(-0.5));
Try(() => ArgumentOutOfRangeException.ThrowIfZero(0L));
Try(() => ArgumentOutOfRangeException.ThrowIfLessThan("b", "a"));
Try(() => ArgumentOutOfRangeException.ThrowIfNotEqual(account.Balance, 70));
account.Dispose();
Try(() => account.Withdraw(1));
Try(() => _ = (Tier)7 switch { Tier.Basic => 0, Tier.Gold => 1, _ => throw new UnreachableException() });
#pragma warning disable CS8509
Try(() => _ = account.Owner switch { "Bo" => 1 });
account.Parent?.Note = "unreached";

Console.WriteLine($"{string.Join(",", Enum.GetValues<Tier>())} {Enum.GetNames<Tier>()[1]} {Enum.Parse<Tier>("gold", true)} {Enum.IsDefined((Tier)7)} {Enum.GetName(Tier.Gold)}");
int roll = Random.Shared.Next(1, 7);
int[] deck = [1, 2, 3, 4];
Random.Shared.Shuffle(deck);
Console.WriteLine($"{roll is >= 1 and <= 6} {deck.Sum()} {Random.Shared.NextInt64(5, 8) is >= 5 and < 8} {Random.Shared.NextSingle() < 1} {new Random(42).Next(100)}");
Array.Clear(deck);
Console.WriteLine($"{deck.Sum()} {Math.Clamp(15, 0, 10)} {Math.DivRem(17, 5)} {Math.Log2(1024)} {Math.CopySign(3, -1)} {int.Max(3, 4)} {long.Abs(-2)} {int.IsEvenInteger(4)} {double.Sqrt(6.25)}");
Console.WriteLine($"{Math.Round(2.5, MidpointRounding.AwayFromZero)} {Math.Round(2.59, 1, MidpointRounding.ToZero)} {Math.Round(-2.51m, 1, MidpointRounding.ToNegativeInfinity)}");
Console.WriteLine($"{TimeSpan.FromSeconds(90)} {TimeSpan.FromMilliseconds(1500)} {TimeSpan.FromDays(2)} {TimeSpan.FromHours(1, 30)} {typeof(Account).IsAssignableTo(typeof(IDisposable))}");
Console.WriteLine($"{Stopwatch.GetElapsedTime(Stopwatch.GetTimestamp()) >= TimeSpan.Zero} {Environment.TickCount64 > 0} {OperatingSystem.IsWindows()} {HashCode.Combine(1, "a") == HashCode.Combine(1, "a")}");
Console.WriteLine(string.Join(" ", typeof(Account).GetProperty("Owner")!.GetCustomAttributes(false).Select(a => a.GetType().Name)));

static void Try(Action action) {
    try { action(); Console.WriteLine("ok"); }
    catch (ArgumentException e) { Console.WriteLine($"{e.GetType().Name} for {e.ParamName}"); }
    catch (Exception e) { Console.WriteLine(e.GetType().Name); }
}

enum Tier { Basic, Gold }

sealed class Account(decimal opening) : IDisposable {
    bool closed;
    [SetsRequiredMembers] public Account() : this(0) => Owner = "nobody";
    public required string Owner { get; init { ArgumentException.ThrowIfNullOrWhiteSpace(value); field = value.Trim(); } }
    public decimal Balance { get; private set; } = opening;
    public Account? Parent { get; init; }
    public string? Note { get; set; }
    public void Dispose() => closed = true;
    public void Withdraw(decimal amount) {
        ObjectDisposedException.ThrowIf(closed, this);
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(amount);
        ArgumentOutOfRangeException.ThrowIfGreaterThan(amount, Balance);
        Balance -= amount;
    }
}

static class Extensions {
    extension(string text) {
        public bool IsShort => text.Length < 4;
        public static string Twice(string part) => part + part;
    }
}
