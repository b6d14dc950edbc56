// More live values than registers, across calls, loops and permutations.
using System;
using System.Runtime.CompilerServices;

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Weigh(int a, double b, long c, float d, sbyte e, double f, ushort g, double h, int i, double j,
        long k, float l, int m, double n, int o, double p, bool q, float r, string s) =>
        a + 2 * c + 3 * e + 4 * g + 5 * i + 6 * k + 7 * m + 8 * o + (q ? 9 : 0) + s.Length +
        (long)(b + 2 * d + 3 * f + 4 * h + 5 * j + 6 * l + 7 * n + 8 * p + 9 * r);

    // The arguments change places, so that the moves before the call form cycles.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Rotate(int turns, long a, long b, long c, long d, long e, long f, long g, double x, double y) =>
        turns == 0 ? ((((((a * 10 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f) * 10 + g) * (long)(x - y)
            : Rotate(turns - 1, b, c, a, e, d, g, f, y, x);

    static void Main()
    {
        int a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8;
        long i = 9, j = 10, k = 11, l = 12, m = 13, n = 14, o = 15, p = 16;
        double q = 1, r = 2, s = 3, t = 4, u = 5, v = 6, w = 7, x = 8;
        string text = "", other = "-";
        for (int trip = 1; trip <= 20; trip++) {
            int first = a;
            a = b + (c << (trip & 7)); b = c / (d | 1); c = d % (e | 1); d = e >> (f & 3);
            e = f ^ (sbyte)g; f = g * h; g = h - trip; h = first + 1;
            long wide = i;
            i = j + a; j = k * 3; k = l / (b | 1L); l = m << (c & 15); m = n ^ o; n = o - p; o = p + h; p = wide;
            double real = q;
            q = r + s; r = s - t; s = t * 0.5; t = u; u = v + trip; v = w; w = -x; x = real;
            if (trip % 3 == 0) p += Weigh(a, q, i, (float)r, (sbyte)b, s, (ushort)c, t, d, u, j, 1, e, v, f, w,
                true, 2, text);
            string swapped = text;
            text = other + trip % 10;
            other = swapped;
        }
        Console.WriteLine($"{a} {b} {c} {d} {e} {f} {g} {h}");
        Console.WriteLine($"{i} {j} {k} {l} {m} {n} {o} {p}");
        Console.WriteLine($"{q} {r} {s} {t} {u} {v} {w} {x} {text} {other}");
        for (int turns = 0; turns < 4; turns++) Console.WriteLine(Rotate(turns, 1, 2, 3, 4, 5, 6, 7, 2, 1));
    }
}
