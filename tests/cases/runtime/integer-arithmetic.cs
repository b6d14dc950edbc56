// Every integer operation on every pair of edge values: a line for each left operand, a column for each right one.
using System;

static class Program
{
    static readonly int[] ints = { 0, 1, -1, 7, -3, 0x10000, int.MaxValue, int.MinValue };
    static readonly long[] longs = { 0, 1, -1, -7, 0xFFFFFFFF, 0x100000000, long.MaxValue, long.MinValue };
    static readonly int[] to31 = { 0, 1, 16, 31 }, to63 = { 0, 1, 31, 32, 33, 63 };

    static string Try<R>(Func<R> operation)
    {
        try { return operation().ToString(); }
        catch (DivideByZeroException) { return "zero"; }
        catch (OverflowException) { return "overflow"; }
    }

    static void Table<A, B>(string name, Func<A, B, A> operation, A[] lefts, B[] rights)
    {
        foreach (A a in lefts) {
            Console.Write(typeof(A).Name + " " + a + " " + name + ":");
            foreach (B b in rights) Console.Write(" " + Try(() => operation(a, b)));
            Console.WriteLine();
        }
    }

    static void Main()
    {
        Table<int, int>("add", I4.Add, ints, ints); Table<int, int>("sub", I4.Sub, ints, ints);
        Table<int, int>("mul", I4.Mul, ints, ints); Table<int, int>("div", I4.Div, ints, ints);
        Table<int, int>("rem", I4.Rem, ints, ints); Table<int, int>("div.un", I4.DivUn, ints, ints);
        Table<int, int>("rem.un", I4.RemUn, ints, ints); Table<int, int>("and", I4.And, ints, ints);
        Table<int, int>("or", I4.Or, ints, ints); Table<int, int>("xor", I4.Xor, ints, ints);
        Table<int, int>("add.ovf", I4.AddOvf, ints, ints); Table<int, int>("add.ovf.un", I4.AddOvfUn, ints, ints);
        Table<int, int>("sub.ovf", I4.SubOvf, ints, ints); Table<int, int>("sub.ovf.un", I4.SubOvfUn, ints, ints);
        Table<int, int>("mul.ovf", I4.MulOvf, ints, ints); Table<int, int>("mul.ovf.un", I4.MulOvfUn, ints, ints);
        Table<int, int>("shl", I4.Shl, ints, to31); Table<int, int>("shr", I4.Shr, ints, to31);
        Table<int, int>("shr.un", I4.ShrUn, ints, to31);
        Table<int, int>("neg", (a, _) => I4.Neg(a), ints, new int[1]);
        Table<int, int>("not", (a, _) => I4.Not(a), ints, new int[1]);

        Table<long, long>("add", I8.Add, longs, longs); Table<long, long>("sub", I8.Sub, longs, longs);
        Table<long, long>("mul", I8.Mul, longs, longs); Table<long, long>("div", I8.Div, longs, longs);
        Table<long, long>("rem", I8.Rem, longs, longs); Table<long, long>("div.un", I8.DivUn, longs, longs);
        Table<long, long>("rem.un", I8.RemUn, longs, longs); Table<long, long>("and", I8.And, longs, longs);
        Table<long, long>("or", I8.Or, longs, longs); Table<long, long>("xor", I8.Xor, longs, longs);
        Table<long, long>("add.ovf", I8.AddOvf, longs, longs);
        Table<long, long>("add.ovf.un", I8.AddOvfUn, longs, longs);
        Table<long, long>("sub.ovf", I8.SubOvf, longs, longs);
        Table<long, long>("sub.ovf.un", I8.SubOvfUn, longs, longs);
        Table<long, long>("mul.ovf", I8.MulOvf, longs, longs);
        Table<long, long>("mul.ovf.un", I8.MulOvfUn, longs, longs); Table<long, int>("shl", I8.Shl, longs, to63);
        Table<long, int>("shr", I8.Shr, longs, to63); Table<long, int>("shr.un", I8.ShrUn, longs, to63);
        Table<long, int>("neg", (a, _) => I8.Neg(a), longs, new int[1]);
        Table<long, int>("not", (a, _) => I8.Not(a), longs, new int[1]);
    }
}
