// Each operation of Vector128<T> and Vector<T>, for each type of element, on seeded operands. A line has a checksum for each
// type. Expected output from .NET.
// Before: export DOTNET_MaxVectorTBitWidth=128
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;

All<byte>(); All<sbyte>(); All<short>(); All<ushort>(); All<int>(); All<uint>(); All<long>(); All<ulong>(); All<nint>(); All<float>(); All<double>();
Particular();
foreach (var (name, sums) in Sums) Console.WriteLine($"{name}: {string.Join(" ", sums.Select(sum => sum.ToString("x4")))}");
Console.WriteLine($"{Vector128<char>.IsSupported} {Vector128<bool>.IsSupported} {Vector128<string>.IsSupported} {Vector<DayOfWeek>.IsSupported}");
try { _ = Vector128<char>.Zero + Vector128<char>.Zero; } catch (NotSupportedException) { Console.WriteLine("not supported"); }
try { Vector128.Create(1).GetElement(4); } catch (ArgumentOutOfRangeException) { Console.WriteLine("no such lane"); }
try { GC.KeepAlive(Vector128.LoadUnsafe(ref Unsafe.NullRef<int>())); } catch (NullReferenceException) { Console.WriteLine("null"); }
try { abs(Vector128.Create(1)); } catch (MarshalDirectiveException) { Console.WriteLine("not for C"); }

[DllImport("libc")] static extern int abs(Vector128<int> vector);

static void All<T>() where T : unmanaged, INumber<T>
{
    Check<T, T>("+", (a, b, n) => a + b);
    Check<T, T>("-", (a, b, n) => a - b + -a);
    Check<T, T>("*", (a, b, n) => a * b + a * b[1] + b[0] * a);
    Check<T, T>("/", (a, b, n) => a / (T.CreateTruncating(n & 63) + T.One));
    Check<T, T>("bits", (a, b, n) => Bits((a & b ^ ~(a | Vector128<T>.One)) ^ Vector128.AndNot(b, a)));
    Check<T, T>("<<", (a, b, n) => Bits(a << n ^ b << 3));
    Check<T, T>(">>", (a, b, n) => Bits(a >> n ^ b >> 67));
    Check<T, T>(">>>", (a, b, n) => Bits(a >>> n ^ b >>> 7));
    Check<T, T>("select", (a, b, n) => Bits(Vector128.ConditionalSelect(a, b, Vector128<T>.AllBitsSet >>> 2)));
    Check<T, T>("min", (a, b, n) => Vector128.Min(a, b));
    Check<T, T>("max", (a, b, n) => Vector128.Max(a, b));
    Check<T, T>("numbers", (a, b, n) => Vector128.MaxNumber(a, b) - Vector128.MinNumber(a, b));
    Check<T, T>("abs", (a, b, n) => Vector128.Abs(a));
    Check<T, T>("saturating", (a, b, n) => Vector128.AddSaturate(a, b) + (Vector128.SubtractSaturate(a, b) >>> 0));
    Check<T, T>("sqrt", (a, b, n) => Vector128.Sqrt(Vector128.Max(a, Vector128<T>.Zero)));
    Check<T, T>("sum", (a, b, n) => Vector128.Create(Vector128.Sum(a)));
    Check<T, T>("dot", (a, b, n) => Vector128.CreateScalar(Vector128.Dot(a, Vector128<T>.Indices) + T.One));
    Check<T, T>("lanes", (a, b, n) => a.WithElement(1, b.GetElement(0)).WithElement(n & 1, b[Vector128<T>.Count - 1]).WithElement(0, b.GetElement(1)));
    Check<T, double>("a lane as a number", (a, b, n) => Vector128.Create(double.CreateTruncating(a.ToScalar()), double.CreateTruncating(a.GetElement(1))));
    Check<T, T>("halves", (a, b, n) => Vector128.Create(a.GetUpper(), b.GetLower()));
    Check<T, uint>("==", (a, b, n) => Masks(Vector128.Equals(a, b), a == b, a != b, Vector128.EqualsAny(a, b)));
    Check<T, uint>("<", (a, b, n) => Masks(Vector128.LessThan(a, b), Vector128.LessThanAll(a, b), Vector128.LessThanAny(a, b), a.Equals(b)));
    Check<T, uint>("<=", (a, b, n) => Masks(Vector128.LessThanOrEqual(a, b), Vector128.LessThanOrEqualAll(a, b), Vector128.LessThanOrEqualAny(a, b), false));
    Check<T, uint>(">", (a, b, n) => Masks(Vector128.GreaterThan(a, b), Vector128.GreaterThanAll(a, b), Vector128.GreaterThanAny(a, b), false));
    Check<T, uint>(">=", (a, b, n) => Masks(Vector128.GreaterThanOrEqual(a, b), Vector128.GreaterThanOrEqualAll(a, b), Vector128.GreaterThanOrEqualAny(a, b), false));
    Check<T, T>("memory", (a, b, n) => {
        var array = new T[3 * Vector128<T>.Count];
        a.StoreUnsafe(ref array[0], 1);
        b.CopyTo(array, Vector128<T>.Count + 1);
        return Vector128.LoadUnsafe(ref array[1], (nuint)(n & 1) + 1) + Vector128.Create(array);
    });
    Check<T, T>("any width", (a, b, n) => {
        Vector<T> x = a.AsVector(), y = b.AsVector();
        return (Vector.ConditionalSelect(Vector.GreaterThan(x, y), x * y, Vector.Abs(x) - new Vector<T>(y[1])) + Vector.Create(Vector.Sum(Vector.LessThan(x, y) & Vector<T>.One))).AsVector128();
    });
    Check<T, T>("twice the width", (a, b, n) => (Vector256.Create(a, b) + Vector256.Create(b, b)).GetLower());
    Check<T, T>("boxes and reflection", (a, b, n) => (Vector128<T>)typeof(Vector128<T>).GetMethod("op_Subtraction")!.Invoke(null, [a, b])!);
    Check<T, T>("across calls", (a, b, n) => {
        Vector128<T> c = a + b, d = a - b, e = c + a, f = d - b;
        var pair = Many(a, b, c, d, e, f, c, d, e, f, n);
        GC.KeepAlive(new object[n & 3]);
        try { if (n % 5 == 0) throw new InvalidOperationException(); } catch (InvalidOperationException) { c = e; }
        return pair.Item1 + pair.Item2 + c + d + e + f;
    });
}

[MethodImpl(MethodImplOptions.NoInlining)]
static (Vector128<T>, Vector128<T>) Many<T>(
    Vector128<T> a, Vector128<T> b, Vector128<T> c, Vector128<T> d, Vector128<T> e, Vector128<T> f, Vector128<T> g, Vector128<T> h, Vector128<T> i, Vector128<T> j, int n)
{
    for (int turn = 0; turn < (n & 3); turn++) (a, b, i, j) = (j, a, b, i);
    return (a - b + c - d + e, f - g + h - i + j);
}

static void Particular()
{
    Check<ushort, byte>("narrow", (a, b, n) => Vector128.Narrow(a, b));
    Check<int, short>("narrow", (a, b, n) => Vector128.Narrow(a, b));
    Check<long, int>("narrow", (a, b, n) => Vector128.Narrow(a, b));
    Check<double, float>("narrow", (a, b, n) => Vector128.Narrow(a, b));
    Check<sbyte, short>("widen", (a, b, n) => Vector128.WidenLower(a) * 3 + Vector128.WidenUpper(b));
    Check<byte, ushort>("widen", (a, b, n) => Vector128.WidenLower(a) * 3 + Vector128.WidenUpper(b));
    Check<short, int>("widen", (a, b, n) => Vector128.WidenLower(a) * 3 + Vector128.WidenUpper(b));
    Check<int, long>("widen", (a, b, n) => Vector128.WidenLower(a) * 3 + Vector128.WidenUpper(b));
    Check<uint, ulong>("widen", (a, b, n) => Vector128.WidenLower(a) * 3 + Vector128.WidenUpper(b));
    Check<float, double>("widen", (a, b, n) => Vector128.WidenLower(a) - Vector128.WidenUpper(b));
    Check<byte, byte>("shuffle", (a, b, n) => Vector128.Shuffle(a, b) + Vector128.Shuffle(a, b >>> 3) + Vector128.ShuffleNative(b, a >>> 4));
    Check<byte, byte>("shuffle", (a, b, n) => Vector128.Shuffle(a, Vector128.Create((byte)3, 200, 16, 15, 0, 0, 1, 127, 9, 8, 7, 6, 5, 4, 255, 2)));
    Check<short, short>("shuffle", (a, b, n) => Vector128.Shuffle(a, Vector128.Create(7, 0, -1, 8, 2, 2, 256, 1)) + Vector128.Shuffle(a, b >>> 12));
    Check<float, float>("shuffle", (a, b, n) => Vector128.Shuffle(a, Vector128.Create(3, 3, 0, 1)) + Vector128.Shuffle(b, Vector128.Create(2, 4, 1, -1)));
    Check<long, long>("shuffle", (a, b, n) => Vector128.Shuffle(a, Vector128.Create(1, 0)) + Vector128.Shuffle(b, Vector128.Create(1L << 61, 1)));
    Check<float, float>("round", (a, b, n) => Vector128.Floor(a) + Vector128.Ceiling(b) * 4);
    Check<float, float>("round", (a, b, n) => Vector128.Round(a) + Vector128.Truncate(b) * 4);
    Check<double, double>("round", (a, b, n) => Vector128.Floor(a) + Vector128.Ceiling(b) * 4);
    Check<double, double>("round", (a, b, n) => Vector128.Round(a) + Vector128.Truncate(b) * 4);
    Check<int, float>("convert", (a, b, n) => Vector128.ConvertToSingle(a));
    Check<uint, float>("convert", (a, b, n) => Vector128.ConvertToSingle(a));
    Check<long, double>("convert", (a, b, n) => Vector128.ConvertToDouble(a));
    Check<ulong, double>("convert", (a, b, n) => Vector128.ConvertToDouble(a));
    Check<float, int>("convert", (a, b, n) => Vector128.ConvertToInt32(a));
    Check<float, float>("divide", (a, b, n) => a / b);
    Check<double, double>("divide", (a, b, n) => a / b);
    Check<float, float>("floats", (a, b, n) => (a.AsVector3() + b.AsVector4().AsVector3()).AsVector128() + b.AsVector2().AsVector128());
    Check<sbyte, sbyte>("create", (a, b, n) => Vector128.Create(a[3], -1, (sbyte)n, 4, 5, 6, 7, 8, 9, 10, b[9], 12, 13, 14, -15, a[15]));
    Check<float, float>("create", (a, b, n) => Vector128.Create(a[3], -1, n, b[2]));
    Check<double, double>("create", (a, b, n) => Vector128.Create(a[1], n));
}

// Turns the bits of a float into those of one that is no NaN, so that they count.
static Vector128<T> Bits<T>(Vector128<T> vector) => typeof(T) == typeof(float) || typeof(T) == typeof(double) ? (vector.AsByte() >>> 1 ^ vector.AsByte() & Vector128.Create((byte)1)).As<byte, T>() : vector;

static Vector128<uint> Masks<T>(Vector128<T> mask, bool first, bool second, bool third) =>
    mask.AsUInt32() + Vector128.Create(mask.ExtractMostSignificantBits(), first ? 1u : 0, second ? 1u : 0, third ? 1u : 0);

static void Check<T, R>(string name, Func<Vector128<T>, Vector128<T>, int, Vector128<R>> operation) where T : unmanaged, INumber<T> where R : unmanaged, INumber<R>
{
    var (random, sum) = (new Random(1), 0ul);
    T Edge() => T.CreateSaturating(Edges[random.Next(Edges.Length)]);
    T Any() => random.Next(3) switch { 0 => Edge(), 1 => T.CreateTruncating(random.Next(-40, 40) / 4.0), _ => T.CreateTruncating(random.NextInt64() * 3) };
    for (int round = 0; round < 60; round++) {
        T[] a = new T[Vector128<T>.Count], b = new T[a.Length];
        for (int i = 0; i < a.Length; i++) (a[i], b[i]) = (Any(), Any());
        for (int i = 0; i < a.Length; i++) if (round % 4 == 1 || round % 4 == 2 && i % 2 == 0) b[i] = a[i];
        R[] result = MemoryMarshal.Cast<Vector128<R>, R>([operation(Vector128.Create(a), Vector128.Create(b), random.Next(-70, 70))]).ToArray();
        foreach (byte part in MemoryMarshal.AsBytes(result.Select(lane => R.IsNaN(lane) ? R.One : lane).ToArray().AsSpan())) sum = sum * 1099511628211 + part;
    }
    if (!Sums.ContainsKey(name)) Sums.Add(name, []);
    Sums[name].Add((ushort)(sum % 65521));
}

partial class Program
{
    static readonly OrderedDictionary<string, List<ushort>> Sums = [];
    static readonly double[] Edges = [0, -0.0, 1, -1, 0.5, 2.5, 127, 128, 32768, 1e10, 1e30, -1e30, double.NaN, double.PositiveInfinity];
}
