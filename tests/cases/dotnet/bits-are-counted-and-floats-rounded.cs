// Methods that are single instructions, on constants and on values that the compiler cannot know. Expected output from .NET.
using System.Buffers.Binary;
using System.Numerics;

foreach (ulong n in new ulong[] { 0, 1, 0x80, 0xffff_ffff, 0x1_0000_0000, 0x0123_4567_89ab_cd00, 1ul << 63, ulong.MaxValue }) {
    uint low = (uint)n;
    Console.Write($"{BitOperations.PopCount(n)} {BitOperations.PopCount(low)} {BitOperations.LeadingZeroCount(n)} {BitOperations.LeadingZeroCount(low)} ");
    Console.Write($"{BitOperations.TrailingZeroCount((long)n)} {BitOperations.TrailingZeroCount((int)low)} {BitOperations.Log2((nuint)n)} {BitOperations.Log2(low)} ");
    Console.Write($"{BinaryPrimitives.ReverseEndianness(n):x} {BinaryPrimitives.ReverseEndianness((int)low)} {BinaryPrimitives.ReverseEndianness((short)low)} ");
    Console.WriteLine($"{Math.BigMul(n, 0xfedc_ba98_7654_3211, out ulong rest):x} {rest:x} {Math.BigMul((long)n, -3, out long signedRest)} {signedRest}");
}
Console.WriteLine($"{BitOperations.LeadingZeroCount(0u)} {BitOperations.TrailingZeroCount(0ul)} {BitOperations.Log2(1000u)} {BinaryPrimitives.ReverseEndianness(0x80)}");
foreach (double x in new[] { 0.49999999999999994, -0.4, 0.5, 1.5, 2.5, -2.5, -7.9, 4503599627370497, double.NaN, double.NegativeInfinity }) {
    float y = (float)x;
    Console.WriteLine($"{Math.Floor(x)} {Math.Ceiling(x)} {Math.Round(x)} {Math.Truncate(x)} | {MathF.Floor(y)} {MathF.Ceiling(y)} {MathF.Round(y)} {MathF.Truncate(y)}");
}
Console.WriteLine($"{Math.Round(2.5)} {Math.Ceiling(-0.5)} {Math.Round(2.5m)} {Math.Round(2.55, 1)}");
