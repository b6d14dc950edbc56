// An operation gives the same answer whether or not the compiler can see its operands. A line appears for each
// constant: the cheaper forms of multiplication and division are the ones at risk.
using System;
using System.Runtime.CompilerServices;

static class Program
{
    static readonly long[] values = {
        0, 1, -1, 6, 7, -7, -8, 1000, -1001, int.MaxValue, int.MinValue, 0x80000000, 0xFFFFFFFF, 0x123456789AB,
        long.MaxValue, long.MinValue + 1,
    };

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Hidden(long x) => x;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static long Narrow(int a, int b) =>
        a * b + 3L * (a / b) + 5L * (a % b) + 7L * ((uint)a / (uint)b) + 11L * ((uint)a % (uint)b) + (a << b) +
        13L * (a >> b) + ((uint)a >> b) + (a & b) + (a | b) * 3 + (a ^ b) * 5 + (b - a) + (a < b ? 1 : 0) +
        ((uint)b < (uint)a ? 2 : 0) + (sbyte)(a + b) + (ushort)(a - b);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static long Wide(long a, long b) =>
        a * b + 3 * (a / b) + 5 * (a % b) + 7 * (long)((ulong)a / (ulong)b) + 11 * (long)((ulong)a % (ulong)b) +
        (a << (int)b) + 13 * (a >> (int)b) + (long)((ulong)a >> (int)b) + (a & b) + (a | b) * 3 + (a ^ b) * 5 +
        (b - a) + (a < b ? 1 : 0) + ((ulong)b < (ulong)a ? 2 : 0) + (uint)(a + b) + (int)(a - b);

    static void Compare(long constant, Func<long, long> seen)
    {
        long sum = 0;
        foreach (long a in values) {
            if (seen(a) != Both(a, Hidden(constant))) Console.WriteLine("differs at " + a);
            sum = sum * 31 + seen(a);
        }
        Console.WriteLine(constant + ": " + sum);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static long Both(long a, long b) => Narrow((int)a, (int)b) ^ Wide(a, b);

    static int Quotient(int a, int b) => a / b;
    static int Sum(int a, int b) => checked(a + b);
    static byte Byte(int a) => checked((byte)a);
    static bool Same(double a, double b) => a == b;
    static double Plus(double a, double b) => a + b;

    static void Throws(Action action)
    {
        try { action(); Console.WriteLine("nothing"); }
        catch (ArithmeticException e) { Console.WriteLine(e.GetType().Name); }
    }

    static void Main()
    {
        Compare(1, a => Both(a, 1));
        Compare(2, a => Both(a, 2));
        Compare(3, a => Both(a, 3));
        Compare(7, a => Both(a, 7));
        Compare(8, a => Both(a, 8));
        Compare(10, a => Both(a, 10));
        Compare(33, a => Both(a, 33));
        Compare(128, a => Both(a, 128));
        Compare(641, a => Both(a, 641));
        Compare(-2, a => Both(a, -2));
        Compare(-7, a => Both(a, -7));
        Compare(int.MaxValue, a => Both(a, int.MaxValue));
        Compare(int.MinValue, a => Both(a, int.MinValue));
        Compare(0x80000000, a => Both(a, 0x80000000));
        Compare(0x100000001, a => Both(a, 0x100000001));
        Console.WriteLine(Both(-1001, 7) == Both(Hidden(-1001), Hidden(7)));
        Console.WriteLine(Both(long.MaxValue, -8) == Both(Hidden(long.MaxValue), Hidden(-8)));

        // An unused result does not excuse its exception.
        Throws(() => Quotient(1, 0));
        Throws(() => Quotient(int.MinValue, -1));
        Throws(() => Sum(int.MaxValue, 1));
        Throws(() => Byte(-1));
        Console.WriteLine(Same(double.NaN, double.NaN) + " " + Same(0.0, -0.0) + " " + (1 / Plus(-0.0, 0.0) > 0));
    }
}
