// Arithmetic functions, and conversions between numbers and their bits.
using System.Runtime.CompilerServices;

namespace System
{
    public static class Math
    {
        public const double PI = 3.14159265358979323846, E = 2.7182818284590452354;

        [MethodImpl(MethodImplOptions.InternalCall)] public static extern double Abs(double value);
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern double Sqrt(double d);
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern double Floor(double d);
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern double Round(double a);
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern double Pow(double x, double y);
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern double Exp(double d);
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern double Log(double d);
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern double Log10(double d);
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern double Sin(double a);
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern double Cos(double d);
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern double Tan(double a);
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern double Asin(double d);
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern double Acos(double d);
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern double Atan(double d);
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern double Atan2(double y, double x);

        public static double Ceiling(double a) => -Floor(-a);
        public static double Truncate(double d) => d < 0 ? Ceiling(d) : Floor(d);
        public static double Log(double a, double newBase) =>
            newBase == 1 || a != 1 && (newBase == 0 || newBase == double.PositiveInfinity)
                ? double.NaN : Log(a) / Log(newBase);
        public static double Round(double value, int digits) =>
            (uint)digits > 15 ? NoSuchDigits() :
            Abs(value) < 1e16 ? Round(value * Pow(10, digits)) / Pow(10, digits) : value;
        public static long BigMul(int a, int b) => (long)a * b;
        public static float Abs(float value) => (float)Abs((double)value);
        public static int Abs(int value) => value >= 0 ? value : value != int.MinValue ? -value : NoNegation();
        public static long Abs(long value) => value >= 0 ? value : value != long.MinValue ? -value : NoNegation();
        public static int Sign(int value) => value < 0 ? -1 : value > 0 ? 1 : 0;
        public static int Sign(long value) => value < 0 ? -1 : value > 0 ? 1 : 0;
        public static int Min(int a, int b) => a < b ? a : b;
        public static int Max(int a, int b) => a > b ? a : b;
        public static uint Min(uint a, uint b) => a < b ? a : b;
        public static uint Max(uint a, uint b) => a > b ? a : b;
        public static long Min(long a, long b) => a < b ? a : b;
        public static long Max(long a, long b) => a > b ? a : b;
        public static ulong Min(ulong a, ulong b) => a < b ? a : b;
        public static ulong Max(ulong a, ulong b) => a > b ? a : b;
        public static float Min(float a, float b) => a < b || float.IsNaN(a) ? a : b;
        public static float Max(float a, float b) => a > b || float.IsNaN(a) ? a : b;
        public static double Min(double a, double b) => a < b || double.IsNaN(a) ? a : b;
        public static double Max(double a, double b) => a > b || double.IsNaN(a) ? a : b;

        public static int Sign(double value)
        {
            if (!double.IsNaN(value)) return value < 0 ? -1 : value > 0 ? 1 : 0;
            throw new ArithmeticException("Function does not accept floating point Not-a-Number values.");
        }

        static double NoSuchDigits()
        {
            throw new ArgumentOutOfRangeException("digits", "Rounding digits must be between 0 and 15, inclusive.");
        }

        static int NoNegation()
        {
            throw new OverflowException("Negating the minimum value of a twos complement number is invalid.");
        }
    }

    public static unsafe class BitConverter
    {
        public static readonly bool IsLittleEndian = true;

        public static long DoubleToInt64Bits(double value) => *(long*)&value;
        public static double Int64BitsToDouble(long value) => *(double*)&value;
        public static int SingleToInt32Bits(float value) => *(int*)&value;
        public static float Int32BitsToSingle(int value) => *(float*)&value;
        public static byte[] GetBytes(int value) => Split(value, 4);
        public static byte[] GetBytes(long value) => Split(value, 8);
        public static byte[] GetBytes(float value) => GetBytes(SingleToInt32Bits(value));
        public static byte[] GetBytes(double value) => GetBytes(DoubleToInt64Bits(value));
        public static int ToInt32(byte[] value, int startIndex) => (int)Join(value, startIndex, 4);
        public static uint ToUInt32(byte[] value, int startIndex) => (uint)Join(value, startIndex, 4);
        public static long ToInt64(byte[] value, int startIndex) => Join(value, startIndex, 8);
        public static float ToSingle(byte[] value, int startIndex) => Int32BitsToSingle(ToInt32(value, startIndex));
        public static double ToDouble(byte[] value, int startIndex) => Int64BitsToDouble(ToInt64(value, startIndex));

        static byte[] Split(long value, int size)
        {
            var bytes = new byte[size];
            for (int i = 0; i < size; i++) bytes[i] = (byte)(value >> (8 * i));
            return bytes;
        }

        static long Join(byte[] bytes, int start, int size)
        {
            Check.Range(start, size, Check.NotNull(bytes, "value").Length);
            long value = 0;
            for (int i = 0; i < size; i++) value |= (long)bytes[start + i] << (8 * i);
            return value;
        }
    }

    public static class Convert
    {
        public static int ToInt32(double value) => checked((int)Math.Round(value));
        public static int ToInt32(long value) => checked((int)value);
        public static int ToInt32(bool value) => value ? 1 : 0;
        public static int ToInt32(string value) => value == null ? 0 : int.Parse(value);
        public static long ToInt64(double value) => checked((long)Math.Round(value));
        public static long ToInt64(string value) => value == null ? 0 : long.Parse(value);
        public static double ToDouble(string value) => value == null ? 0 : double.Parse(value);
        public static string ToString(object value) => string.Concat(value);
        public static string ToString(int value) => value.ToString();
    }
}
