// Members that the class library has too, but that current .NET has changed; and some that it has added.
using System.Security.Cryptography;

var counts = new Dictionary<string, int> { ["a"] = 1, ["b"] = 2, ["c"] = 3, ["d"] = 4 };
foreach (var key in counts.Keys) counts[key]++;
foreach (var (key, count) in counts)
    if (count % 2 == 0) counts.Remove(key);
Console.WriteLine(string.Join(" ", counts));
Console.WriteLine(Failure(() => { foreach (var key in counts.Keys) counts[key + "!"] = 0; }));

var seen = new HashSet<int> { 1, 2, 3, 4 };
foreach (int item in seen)
    if (item != 3) seen.Remove(item);
Console.WriteLine($"{seen.Single()} {Failure(() => { foreach (int item in seen) seen.Add(item + 1); })}");

var objects = new HashSet<object>(ReferenceEqualityComparer.Instance) { new string('x', 2), new string('x', 2) };
Console.WriteLine(objects.Count);

Console.WriteLine($"{TimeSpan.FromMilliseconds(1.5).Ticks} {TimeSpan.FromSeconds(-0.00025).Ticks} {TimeSpan.FromDays(1.5)}");
Console.WriteLine($"{Failure(() => TimeSpan.FromHours(1e30))} {Failure(() => TimeSpan.FromMinutes(double.NaN))}");
Console.WriteLine($"{"abc".Remove(3)} {"abc".Remove(1)} {Failure(() => "abc".Remove(4))}");

Console.WriteLine($"{float.Max(1, 2.5f)} {float.Clamp(7, 0, 1)} {float.Lerp(2, 4, 0.25f)} {MathF.Log2(8)} {MathF.CopySign(2, -1)}");
Console.WriteLine($"[{" padded  ".ToCharArray().AsSpan().Trim()}]");
Console.WriteLine($"{Convert.ToHexString(MD5.HashData("abc"u8))} {RandomNumberGenerator.GetBytes(12).Length}");
Console.WriteLine(typeof(string).GetMethod("ToUpperInvariant")!.CreateDelegate<Func<string>>("quiet")());

static string Failure(Action action)
{
    try { action(); return "none"; }
    catch (Exception e) { return e.GetType().Name; }
}
