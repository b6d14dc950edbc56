// Each scenario is one turn, and returns its argument by a way that would allocate if taken literally.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

interface INumber { int Get(); }

struct Number : INumber, IEquatable<Number>
{
    public int Value;
    public int Get() => Value;
    public bool Equals(Number other) => Value == other.Value;
    public override int GetHashCode() => Value;
}

struct Tagged<T> : INumber
{
    public T Tag;
    public int Value;
    public int Get() => Value;
}

class Cell { public int Value; }

static class Program
{
    const int Turns = 100000;
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;

    static readonly List<int> zeros = new List<int> { 0, 0, 0 };
    static object kept;

    [MethodImpl(Apart)] static int Call<T>(T number) where T : INumber => number.Get();
    [MethodImpl(Apart)] static int Hash<T>(T value) => value.GetHashCode();
    [MethodImpl(Apart)] static int Unbox<T>(T value) => (int)(object)value;
    [MethodImpl(Apart)] static T RoundTrip<T>(T value) => (T)(object)value;
    [MethodImpl(Apart)] static bool IsNumber<T>(T value) => value is INumber;
    [MethodImpl(Apart)] static bool IsNull<T>(T value) => value == null;
    [MethodImpl(Apart)] static int Cast<T>(T value) => ((INumber)value).Get();
    [MethodImpl(Apart)] static bool Same<T>(T a, T b) => EqualityComparer<T>.Default.Equals(a, b);

    static Number Plain(int n) => new Number { Value = n };
    static Tagged<string> Shared(int n) => new Tagged<string> { Tag = "tag", Value = n };

    static int ConstrainedCall(int n) => Call(Plain(n)) + Call(Shared(n)) - Hash(Plain(n));
    static int BoxUnbox(int n) => Unbox(n) + RoundTrip(Plain(n)).Value - RoundTrip(Shared(n)).Value;
    static int BoxCast(int n) => IsNumber(Plain(n)) && IsNumber(Shared(n)) && !IsNumber(n) ? n : -1;
    static int BoxNullTest(int n) => IsNull(n) || IsNull(Shared(n)) ? -1 : n;
    static int NullableTest(int n) => IsNull<int?>(n) || !IsNull<int?>(null) ? -1 : n;
    static int BoxCall(int n) => ((object)Plain(n)).GetHashCode() + Cast(Plain(n)) - Cast(Shared(n));
    static int EqualityComparer(int n) => Same(Plain(n), Plain(n)) && !Same(n, n + 1) ? n : -1;

    static int LocalObject(int n)
    {
        var cell = new Cell();
        for (int i = 0; i < 2; i++) cell.Value += n;
        return cell.Value / 2;
    }

    static int LocalBox(int n)
    {
        object box = n;
        return box is int && box != null ? (int)box : -1;
    }

    static int EnumeratorByInterface(int n)
    {
        foreach (int zero in (IEnumerable<int>)zeros) n += zero;
        return n;
    }

    static int EscapingBox(int n) => (int)(kept = n);

    static void Main(string[] args)
    {
        var turn = new Dictionary<string, Func<int, int>> {
            [nameof(ConstrainedCall)] = ConstrainedCall,
            [nameof(BoxUnbox)] = BoxUnbox,
            [nameof(BoxCast)] = BoxCast,
            [nameof(BoxNullTest)] = BoxNullTest,
            [nameof(NullableTest)] = NullableTest,
            [nameof(BoxCall)] = BoxCall,
            [nameof(EqualityComparer)] = EqualityComparer,
            [nameof(LocalObject)] = LocalObject,
            [nameof(LocalBox)] = LocalBox,
            [nameof(EnumeratorByInterface)] = EnumeratorByInterface,
            [nameof(EscapingBox)] = EscapingBox,
        }[args[0]];
        for (int n = 0; n < Turns; n++)
            if (turn(n) != n) throw new InvalidOperationException($"turn {n} gave {turn(n)}");
    }
}
