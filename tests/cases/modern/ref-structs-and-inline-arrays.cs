// Ref fields, ref structs as type arguments, and inline arrays. What they point to survives a collection.
using System.Runtime.CompilerServices;

Console.WriteLine($"{Swap("a", "b")} {Swap(1, 2)} {Swap<object>((1, "x"), 'y')}");
var cursor = Into(40);
Churn();
cursor.Value += "!";
Console.WriteLine(cursor.Value);
int[] numbers = [1, 2, 3];
var moving = new Ref<int>(ref numbers[0]);
moving.Value = ref numbers[2];
moving.Value *= 10;
Console.WriteLine($"{numbers[2]} {Unsafe.IsNullRef(ref default(Ref<int>).Value)}");

Console.WriteLine($"{Describe(new Ref<string>(ref cursor.Value))} {Describe(moving)} {Describe(new Boxed())}");
Console.WriteLine(Apply("span".AsSpan(), static text => text.Length) + Apply<Span<string>, string>(["p", "q"], static items => items[1]));
Console.WriteLine($"{Identity<ReadOnlySpan<char>>("same")} {Name<Span<Uri>>()} {Name<Span<string>>()}");

var ring = new Ring<string>();
var pairs = new Ring<(byte, object)>();
for (int i = 0; i < 6; i++) { ring.Add(new string('x', i)); pairs.Add(((byte)i, i * i)); }
Churn();
Console.WriteLine($"{ring} {pairs}");
Four<short> shorts = default;
for (int i = 0; i < 4; i++) shorts[i] = (short)(i + 1);
var copy = shorts;
shorts[^1] = 9;
Console.WriteLine($"{Total(shorts)} {Total(copy)} {shorts[1..3].Length} {Unsafe.SizeOf<Four<short>>()} {Unsafe.SizeOf<Four<Four<byte>>>()}");
Four<string>[] rows = new Four<string>[2];
rows[1][3] = 123.ToString();
object boxed = rows[1];
rows = [];
Churn();
var unboxed = (Four<string>)boxed;
Console.WriteLine(unboxed[3]);

static string Swap<T>(T first, T second) {
    Ref<T> a = new(ref first), b = new(ref second);
    (a.Value, b.Value) = (b.Value, a.Value);
    return $"{first}{second}";
}
[MethodImpl(MethodImplOptions.NoInlining)]
static Ref<string> Into(int index) => new(ref Enumerable.Range(0, 50).Select(n => $"item {n}").ToArray()[index]);
static void Churn() {
    GC.Collect();
    for (int i = 0; i < 300; i++) GC.KeepAlive(new string('#', i % 8));
}
static string Describe<T>(T item) where T : IDescribed, allows ref struct => item.Describe();
static R Apply<T, R>(T value, Func<T, R> function) where T : allows ref struct => function(value);
static T Identity<T>(T value) where T : allows ref struct => value;
static string Name<T>() where T : allows ref struct => typeof(T).GenericTypeArguments[0].Name;
static int Total(Four<short> items) {
    int total = 0;
    foreach (short item in items) total += item;
    return total;
}

interface IDescribed { string Describe(); }
class Boxed : IDescribed { public string Describe() => "class"; }
ref struct Ref<T>(ref T target) : IDescribed {
    public ref T Value = ref target;
    public string Describe() => $"{typeof(T).Name}={Value}";
}

[InlineArray(4)] struct Four<T> { T first; }
class Ring<T> {
    Four<T> items;
    int count;
    public void Add(T item) => items[count++ % 4] = item;
    public override string ToString() => string.Join("|", ((Span<T>)items).ToArray());
}
