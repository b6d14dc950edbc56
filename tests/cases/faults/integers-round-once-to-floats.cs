// An integer becomes the nearest float, whether it is a constant or not (ECMA-335 III.3.27). Each number lies just
// beside a tie, which a detour through double would break the wrong way. Expected output from .NET.
using System;
using System.Runtime.CompilerServices;

static class Program {
    [MethodImpl(MethodImplOptions.NoInlining)] static T Hide<T>(T value) { return value; }
    static int Bits(float value) { return BitConverter.ToInt32(BitConverter.GetBytes(value), 0); }
    static void Print(float single, float twice, double wide) {
        Console.WriteLine("{0:x8} {1:x8} {2:x16}", Bits(single), Bits(twice), BitConverter.DoubleToInt64Bits(wide));
    }
    [MethodImpl(MethodImplOptions.AggressiveInlining)] static void Show(ulong n) { double wide = n; Print(n, (float)Hide(wide), wide); }
    [MethodImpl(MethodImplOptions.AggressiveInlining)] static void Show(long n) { double wide = n; Print(n, (float)Hide(wide), wide); }
    [MethodImpl(MethodImplOptions.AggressiveInlining)] static void Show(uint n) { double wide = n; Print(n, (float)Hide(wide), wide); }

    static void Main() {
        Show(0x8000008000000001UL); Show(0x8000017FFFFFFFFFUL); Show(0x4000004000000001UL); Show(0x8000000000000401UL);
        Show(0x4000004000000001L); Show(-0x4000004000000001L); Show(0x80000081U);
        foreach (ulong n in new[] { 0x8000008000000001UL, 0x8000017FFFFFFFFFUL, 0x4000004000000001UL, 0x8000000000000401UL,
                                    0x8000000000000400UL, 0x8000008000000000UL, 1UL << 63, ulong.MaxValue, 0UL }) Show(n);
        foreach (long n in new[] { 0x4000004000000001L, -0x4000004000000001L, long.MinValue, long.MaxValue }) Show(n);
        foreach (uint n in new[] { 0x80000081U, 0x80000080U, uint.MaxValue }) Show(n);
        Console.WriteLine("{0:x8}", Bits(Convert.ToSingle(0x8000008000000001UL)));
    }
}
