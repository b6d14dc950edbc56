// The C calling convention in both directions: every class of struct, and more arguments than registers.
using System;
using System.Runtime.InteropServices;

struct Bytes { public sbyte A, B, C; }
struct Floats { public float X, Y, Z; }
struct DoubleInt { public double X; public int N; }
struct SharedWord { public int N; public float X; public double Y; }
struct Longs { public long A, B; }
struct Large { public long A; public double X; public short B; }
[StructLayout(LayoutKind.Sequential, Pack = 1)] struct Packed { public sbyte A; public int B; }
[StructLayout(LayoutKind.Explicit)] struct Union { [FieldOffset(0)] public float X; [FieldOffset(0)] public int Bits; }
unsafe struct Vector { public fixed float Items[4]; }

static unsafe class Program {
    delegate T Step<T>(int k, T value, double after);
    delegate T Unary<T>(T value);
    delegate double Crowd(int a, int b, int c, int d, int e, Longs s, int f, long g,
        double p, double q, double r, double t, double u, double v, double w, Floats z, float x, double y);

    [DllImport("peer")] static extern Bytes relay_Bytes(int k, Bytes s, double after, Step<Bytes> step);
    [DllImport("peer")] static extern Floats relay_Floats(int k, Floats s, double after, Step<Floats> step);
    [DllImport("peer")] static extern DoubleInt relay_DoubleInt(int k, DoubleInt s, double after, Step<DoubleInt> step);
    [DllImport("peer")] static extern SharedWord relay_SharedWord(int k, SharedWord s, double after, Step<SharedWord> step);
    [DllImport("peer")] static extern Longs relay_Longs(int k, Longs s, double after, Step<Longs> step);
    [DllImport("peer")] static extern Large relay_Large(int k, Large s, double after, Step<Large> step);
    [DllImport("peer")] static extern Packed relay_Packed(int k, Packed s, double after, Step<Packed> step);
    [DllImport("peer")] static extern Union relay_Union(int k, Union s, double after, Step<Union> step);
    [DllImport("peer")] static extern Vector relay_Vector(int k, Vector s, double after, Step<Vector> step);
    [DllImport("peer")] static extern sbyte relay_sbyte(sbyte value, Unary<sbyte> step);
    [DllImport("peer")] static extern ushort relay_ushort(ushort value, Unary<ushort> step);
    [DllImport("peer")] static extern long relay_long(long value, Unary<long> step);
    [DllImport("peer")] static extern float relay_float(float value, Unary<float> step);
    [DllImport("peer")] static extern double relay_double(double value, Unary<double> step);
    [DllImport("peer")] static extern long extended(sbyte a, byte b, short c, ushort d);
    [DllImport("peer")] static extern double crowd(int a, int b, int c, int d, int e, Longs s, int f, long g,
        double p, double q, double r, double t, double u, double v, double w, Floats z, float x, double y);
    [DllImport("peer")] static extern double call_crowd(Crowd callback);
    [DllImport("peer")] static extern double variadic(int count, double a, double b, double c);
    [DllImport("peer")] static extern int misalignment();
    [DllImport("peer")] static extern int misalignment(Packed a);
    [DllImport("peer")] static extern int misalignment(Large a, int b);

    static void Show(string name, params double[] values) {
        foreach (double value in values) name += " " + (long)value;
        Console.WriteLine(name);
    }

    static void Main() {
        var bytes = relay_Bytes(1, new Bytes { A = 1, B = -2, C = 3 }, 10, (k, s, x) => { s.C += (sbyte)(k + x); return s; });
        Show("bytes", bytes.A, bytes.B, bytes.C);
        var floats = relay_Floats(1, new Floats { X = 1, Y = -2, Z = 3 }, 10, (k, s, x) => { s.Z += k + (float)x; return s; });
        Show("floats", floats.X, floats.Y, floats.Z);
        var pair = relay_DoubleInt(1, new DoubleInt { X = 1, N = 3 }, 10, (k, s, x) => { s.N += k + (int)x; return s; });
        Show("double and int", pair.X, pair.N);
        var shared = relay_SharedWord(1, new SharedWord { N = 1, X = -2, Y = 3 }, 10, (k, s, x) => { s.Y += k + x; return s; });
        Show("shared word", shared.N, shared.X, shared.Y);
        var longs = relay_Longs(1, new Longs { A = 10000000001, B = 3 }, 10, (k, s, x) => { s.B += k + (int)x; return s; });
        Show("longs", longs.A, longs.B);
        var large = relay_Large(1, new Large { A = 1, X = -2, B = 3 }, 10, (k, s, x) => { s.B += (short)(k + x); return s; });
        Show("large", large.A, large.X, large.B);
        var packed = relay_Packed(1, new Packed { A = 1, B = 3 }, 10, (k, s, x) => { s.B += k + (int)x; return s; });
        Show("packed", packed.A, packed.B);
        Show("union", relay_Union(1, new Union { X = 1 }, 10, (k, s, x) => { s.X += k + (float)x; return s; }).X);
        var vector = new Vector();
        for (int i = 0; i < 4; i++) vector.Items[i] = i;
        vector = relay_Vector(1, vector, 10, (k, s, x) => { s.Items[3] += k + (float)x; return s; });
        Show("vector", vector.Items[0], vector.Items[1], vector.Items[2], vector.Items[3]);

        Show("integers", relay_sbyte(-9, n => (sbyte)(n * 2)), relay_ushort(30001, n => (ushort)(n * 2)), relay_long(-9999999999, n => n * 2));
        // More calls than the x87 stack has room for.
        double sum = 0;
        for (int i = 0; i < 10; i++) sum += relay_float(i, x => x * 2) + relay_double(i, x => x * 3);
        Show("floating point", sum);
        Show("extended", extended(-1, 200, -3, 60000));
        Crowd forward = (a, b, c, d, e, s, f, g, p, q, r, t, u, v, w, z, x, y) => crowd(a, b, c, d, e, s, f, g, p, q, r, t, u, v, w, z, x, y);
        Show("crowd", call_crowd(forward));
        Show("variadic", variadic(3, 1, 2, 3));
        Show("misalignment", misalignment(), misalignment(packed), misalignment(large, 1));
    }
}
