// Every conversion at the edges of its range. An unchecked conversion of a real that does not fit is unspecified,
// so those get only values that fit.
using System;

static class Program
{
    static readonly int[] ints = {
        0, -1, 127, 128, -128, -129, 255, 256, 32767, 32768, -32768, -32769, 65535, 65536, 16777217,
        int.MaxValue, int.MinValue,
    };
    static readonly long[] longs = {
        0, -1, 127, 128, -128, -129, 255, 256, 32767, 32768, -32768, -32769, 65535, 65536,
        int.MaxValue, 0x80000000, int.MinValue, -0x80000001L, 0xFFFFFFFF, 0x100000000,
        0x20000000000001, long.MaxValue, long.MinValue, long.MinValue + 0x401,
    };
    static readonly double[] doubles = {
        0.9, -0.9, -1, 127.9, 128, -128.9, -129, 255.9, 256, 32767.9, 32768, -32768.9, -32769, 65535.9, 65536,
        2147483647.9, 2147483648, -2147483648.9, -2147483649, 4294967295.9, 4294967296,
        9223372036854774784.0, 9223372036854775808.0, -9223372036854775808.0, -9223372036854777856.0,
        18446744073709549568.0, 18446744073709551616.0, 1e300, double.NegativeInfinity, double.NaN,
    };
    static readonly float[] floats = Array.ConvertAll(doubles, x => (float)x);
    static readonly double[] smallDoubles = { 0, 0.9, -0.9, 1.5, 2.5, 127.9 };
    static readonly float[] smallFloats = Array.ConvertAll(smallDoubles, x => (float)x);

    static string Try<A, R>(Func<A, R> convert, A value)
    {
        try {
            object result = convert(value);
            if (result is float) result = (double)(float)result;
            return result is double ? ((double)result).ToString("G17") : result.ToString();
        } catch (OverflowException) {
            return "overflow";
        }
    }

    static void Row<A, R>(string name, A[] values, Func<A, R> convert)
    {
        Console.Write(typeof(A).Name + " " + name + ":");
        foreach (A value in values) Console.Write(" " + Try(convert, value));
        Console.WriteLine();
    }

    // A conversion to a native int is the conversion to the integer of that size.
    static void Native<A>(string name, A[] values, Func<A, IntPtr> convert, Func<A, long> to32, Func<A, long> to64)
    {
        Func<A, long> native = x => (long)convert(x), sized = IntPtr.Size == 4 ? to32 : to64;
        bool agrees = Array.TrueForAll(values, x => Try(native, x) == Try(sized, x));
        Console.WriteLine(typeof(A).Name + " " + name + " agrees with its size: " + agrees);
    }

    static void Main()
    {
        Row("conv.i1", ints, I4.ConvI1); Row("conv.u1", ints, I4.ConvU1); Row("conv.i2", ints, I4.ConvI2);
        Row("conv.u2", ints, I4.ConvU2); Row("conv.i4", ints, I4.ConvI4); Row("conv.u4", ints, I4.ConvU4);
        Row("conv.i8", ints, I4.ConvI8); Row("conv.u8", ints, I4.ConvU8); Row("conv.ovf.i1", ints, I4.ConvOvfI1);
        Row("conv.ovf.u1", ints, I4.ConvOvfU1); Row("conv.ovf.i2", ints, I4.ConvOvfI2);
        Row("conv.ovf.u2", ints, I4.ConvOvfU2); Row("conv.ovf.i4", ints, I4.ConvOvfI4);
        Row("conv.ovf.u4", ints, I4.ConvOvfU4); Row("conv.ovf.i8", ints, I4.ConvOvfI8);
        Row("conv.ovf.u8", ints, I4.ConvOvfU8); Row("conv.ovf.i1.un", ints, I4.ConvOvfI1Un);
        Row("conv.ovf.u1.un", ints, I4.ConvOvfU1Un); Row("conv.ovf.i2.un", ints, I4.ConvOvfI2Un);
        Row("conv.ovf.u2.un", ints, I4.ConvOvfU2Un); Row("conv.ovf.i4.un", ints, I4.ConvOvfI4Un);
        Row("conv.ovf.u4.un", ints, I4.ConvOvfU4Un); Row("conv.ovf.i8.un", ints, I4.ConvOvfI8Un);
        Row("conv.ovf.u8.un", ints, I4.ConvOvfU8Un); Row("conv.r4", ints, I4.ConvR4);
        Row("conv.r8", ints, I4.ConvR8); Row("conv.r.un", ints, I4.ConvRUn);
        Native("conv.i", ints, I4.ConvI, x => (int)I4.ConvI4(x), x => (long)I4.ConvI8(x));
        Native("conv.u", ints, I4.ConvU, x => (int)I4.ConvU4(x), x => (long)I4.ConvU8(x));
        Native("conv.ovf.i", ints, I4.ConvOvfI, x => (int)I4.ConvOvfI4(x), x => (long)I4.ConvOvfI8(x));
        Native("conv.ovf.u", ints, I4.ConvOvfU, x => (int)I4.ConvOvfU4(x), x => (long)I4.ConvOvfU8(x));
        Native("conv.ovf.i.un", ints, I4.ConvOvfIUn, x => (int)I4.ConvOvfI4Un(x), x => (long)I4.ConvOvfI8Un(x));
        Native("conv.ovf.u.un", ints, I4.ConvOvfUUn, x => (int)I4.ConvOvfU4Un(x), x => (long)I4.ConvOvfU8Un(x));

        Row("conv.i1", longs, I8.ConvI1); Row("conv.u1", longs, I8.ConvU1); Row("conv.i2", longs, I8.ConvI2);
        Row("conv.u2", longs, I8.ConvU2); Row("conv.i4", longs, I8.ConvI4); Row("conv.u4", longs, I8.ConvU4);
        Row("conv.i8", longs, I8.ConvI8); Row("conv.u8", longs, I8.ConvU8); Row("conv.ovf.i1", longs, I8.ConvOvfI1);
        Row("conv.ovf.u1", longs, I8.ConvOvfU1); Row("conv.ovf.i2", longs, I8.ConvOvfI2);
        Row("conv.ovf.u2", longs, I8.ConvOvfU2); Row("conv.ovf.i4", longs, I8.ConvOvfI4);
        Row("conv.ovf.u4", longs, I8.ConvOvfU4); Row("conv.ovf.i8", longs, I8.ConvOvfI8);
        Row("conv.ovf.u8", longs, I8.ConvOvfU8); Row("conv.ovf.i1.un", longs, I8.ConvOvfI1Un);
        Row("conv.ovf.u1.un", longs, I8.ConvOvfU1Un); Row("conv.ovf.i2.un", longs, I8.ConvOvfI2Un);
        Row("conv.ovf.u2.un", longs, I8.ConvOvfU2Un); Row("conv.ovf.i4.un", longs, I8.ConvOvfI4Un);
        Row("conv.ovf.u4.un", longs, I8.ConvOvfU4Un); Row("conv.ovf.i8.un", longs, I8.ConvOvfI8Un);
        Row("conv.ovf.u8.un", longs, I8.ConvOvfU8Un); Row("conv.r4", longs, I8.ConvR4);
        Row("conv.r8", longs, I8.ConvR8); Row("conv.r.un", longs, I8.ConvRUn);
        Native("conv.i", longs, I8.ConvI, x => (int)I8.ConvI4(x), x => (long)I8.ConvI8(x));
        Native("conv.u", longs, I8.ConvU, x => (int)I8.ConvU4(x), x => (long)I8.ConvU8(x));
        Native("conv.ovf.i", longs, I8.ConvOvfI, x => (int)I8.ConvOvfI4(x), x => (long)I8.ConvOvfI8(x));
        Native("conv.ovf.u", longs, I8.ConvOvfU, x => (int)I8.ConvOvfU4(x), x => (long)I8.ConvOvfU8(x));
        Native("conv.ovf.i.un", longs, I8.ConvOvfIUn, x => (int)I8.ConvOvfI4Un(x), x => (long)I8.ConvOvfI8Un(x));
        Native("conv.ovf.u.un", longs, I8.ConvOvfUUn, x => (int)I8.ConvOvfU4Un(x), x => (long)I8.ConvOvfU8Un(x));

        Row("conv.i1", smallFloats, R4.ConvI1); Row("conv.u1", smallFloats, R4.ConvU1);
        Row("conv.i2", smallFloats, R4.ConvI2); Row("conv.u2", smallFloats, R4.ConvU2);
        Row("conv.i4", smallFloats, R4.ConvI4); Row("conv.u4", smallFloats, R4.ConvU4);
        Row("conv.i8", smallFloats, R4.ConvI8); Row("conv.u8", smallFloats, R4.ConvU8);
        Row("conv.ovf.i1", floats, R4.ConvOvfI1); Row("conv.ovf.u1", floats, R4.ConvOvfU1);
        Row("conv.ovf.i2", floats, R4.ConvOvfI2); Row("conv.ovf.u2", floats, R4.ConvOvfU2);
        Row("conv.ovf.i4", floats, R4.ConvOvfI4); Row("conv.ovf.u4", floats, R4.ConvOvfU4);
        Row("conv.ovf.i8", floats, R4.ConvOvfI8); Row("conv.ovf.u8", floats, R4.ConvOvfU8);
        Row("conv.r4", floats, R4.ConvR4); Row("conv.r8", floats, R4.ConvR8);
        Native("conv.i", smallFloats, R4.ConvI, x => (int)R4.ConvI4(x), x => (long)R4.ConvI8(x));
        Native("conv.u", smallFloats, R4.ConvU, x => (int)R4.ConvU4(x), x => (long)R4.ConvU8(x));
        Native("conv.ovf.i", floats, R4.ConvOvfI, x => (int)R4.ConvOvfI4(x), x => (long)R4.ConvOvfI8(x));
        Native("conv.ovf.u", floats, R4.ConvOvfU, x => (int)R4.ConvOvfU4(x), x => (long)R4.ConvOvfU8(x));

        Row("conv.i1", smallDoubles, R8.ConvI1); Row("conv.u1", smallDoubles, R8.ConvU1);
        Row("conv.i2", smallDoubles, R8.ConvI2); Row("conv.u2", smallDoubles, R8.ConvU2);
        Row("conv.i4", smallDoubles, R8.ConvI4); Row("conv.u4", smallDoubles, R8.ConvU4);
        Row("conv.i8", smallDoubles, R8.ConvI8); Row("conv.u8", smallDoubles, R8.ConvU8);
        Row("conv.ovf.i1", doubles, R8.ConvOvfI1); Row("conv.ovf.u1", doubles, R8.ConvOvfU1);
        Row("conv.ovf.i2", doubles, R8.ConvOvfI2); Row("conv.ovf.u2", doubles, R8.ConvOvfU2);
        Row("conv.ovf.i4", doubles, R8.ConvOvfI4); Row("conv.ovf.u4", doubles, R8.ConvOvfU4);
        Row("conv.ovf.i8", doubles, R8.ConvOvfI8); Row("conv.ovf.u8", doubles, R8.ConvOvfU8);
        Row("conv.r4", doubles, R8.ConvR4); Row("conv.r8", doubles, R8.ConvR8);
        Native("conv.i", smallDoubles, R8.ConvI, x => (int)R8.ConvI4(x), x => (long)R8.ConvI8(x));
        Native("conv.u", smallDoubles, R8.ConvU, x => (int)R8.ConvU4(x), x => (long)R8.ConvU8(x));
        Native("conv.ovf.i", doubles, R8.ConvOvfI, x => (int)R8.ConvOvfI4(x), x => (long)R8.ConvOvfI8(x));
        Native("conv.ovf.u", doubles, R8.ConvOvfU, x => (int)R8.ConvOvfU4(x), x => (long)R8.ConvOvfU8(x));

        Row("conv.u4, top half", new[] { 2147483648.0, 4294967295.9 }, R8.ConvU4);
        Row("conv.u8, top half", new[] { 9223372036854775808.0, 18446744073709549568.0 }, R8.ConvU8);
        Row("conv.u8, top half", new[] { 9223372036854775808f, 1.8e19f }, R4.ConvU8);
        Row("conv.i8, wide", new[] { -9223372036854775808.0, -5e9, 5e9 }, R8.ConvI8);
    }
}
