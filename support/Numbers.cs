// Arithmetic, enums, random numbers and time spans.
using System;
using System.Globalization;

namespace Rgctx
{
    public static class Int32Members
    {
        public static int Abs(int value) => Math.Abs(value);
        public static int Min(int a, int b) => Math.Min(a, b);
        public static int Max(int a, int b) => Math.Max(a, b);
        public static int Clamp(int value, int min, int max) => Math.Clamp(value, min, max);
        public static bool IsEvenInteger(int value) => (value & 1) == 0;
        public static bool IsOddInteger(int value) => (value & 1) != 0;
        public static int Parse(ReadOnlySpan<char> s, IFormatProvider provider) => int.Parse(s, NumberStyles.Integer, provider);
        public static bool TryParse(string s, IFormatProvider provider, out int result) => int.TryParse(s, NumberStyles.Integer, provider, out result);
        public static bool TryParse(ReadOnlySpan<char> s, IFormatProvider provider, out int result) => int.TryParse(s, NumberStyles.Integer, provider, out result);
        public static int Sign(int value) => Math.Sign(value);
        public static bool IsNegative(int value) => value < 0;
        public static bool IsPositive(int value) => value >= 0;
        public static bool IsPow2(int value) => value > 0 && (value & value - 1) == 0;
        public static (int, int) DivRem(int left, int right) => MathMembers.DivRem(left, right);
    }

    public static class Int64Members
    {
        public static long Abs(long value) => Math.Abs(value);
        public static long Min(long a, long b) => Math.Min(a, b);
        public static long Max(long a, long b) => Math.Max(a, b);
        public static long Clamp(long value, long min, long max) => Math.Clamp(value, min, max);
        public static bool IsEvenInteger(long value) => (value & 1) == 0;
        public static bool IsOddInteger(long value) => (value & 1) != 0;
        public static long Parse(ReadOnlySpan<char> s, IFormatProvider provider) => long.Parse(s, NumberStyles.Integer, provider);
        public static bool TryParse(string s, IFormatProvider provider, out long result) => long.TryParse(s, NumberStyles.Integer, provider, out result);
        public static bool TryParse(ReadOnlySpan<char> s, IFormatProvider provider, out long result) => long.TryParse(s, NumberStyles.Integer, provider, out result);
        public static int Sign(long value) => Math.Sign(value);
        public static bool IsNegative(long value) => value < 0;
        public static bool IsPositive(long value) => value >= 0;
        public static bool IsPow2(long value) => value > 0 && (value & value - 1) == 0;
        public static (long, long) DivRem(long left, long right) => MathMembers.DivRem(left, right);
    }

    public static class DoubleMembers
    {
        public static double Abs(double value) => Math.Abs(value);
        public static double Min(double a, double b) => Math.Min(a, b);
        public static double Max(double a, double b) => Math.Max(a, b);
        public static double Clamp(double value, double min, double max) => Math.Clamp(value, min, max);
        public static double Sqrt(double value) => Math.Sqrt(value);
        public static double Pow(double value, double power) => Math.Pow(value, power);
        public static double Parse(ReadOnlySpan<char> s, IFormatProvider provider) => double.Parse(s, NumberStyles.Float | NumberStyles.AllowThousands, provider);
        public static bool TryParse(string s, IFormatProvider provider, out double result) => double.TryParse(s, NumberStyles.Float | NumberStyles.AllowThousands, provider, out result);
        public static bool TryParse(ReadOnlySpan<char> s, IFormatProvider provider, out double result) => TryParse(s.ToString(), provider, out result);
        public static double Floor(double value) => Math.Floor(value);
        public static double Ceiling(double value) => Math.Ceiling(value);
        public static double Round(double value) => Math.Round(value);
        public static double Round(double value, int digits) => Math.Round(value, digits);
        public static bool IsInteger(double value) => double.IsFinite(value) && value == Math.Truncate(value);
        public static double Lerp(double from, double to, double amount) => from * (1 - amount) + to * amount;
        public static double DegreesToRadians(double degrees) => degrees * Math.PI / 180;
        public static double RadiansToDegrees(double radians) => radians * 180 / Math.PI;
    }

    public static class SingleMembers
    {
        public static float Abs(float value) => Math.Abs(value);
        public static float Min(float a, float b) => Math.Min(a, b);
        public static float Max(float a, float b) => Math.Max(a, b);
        public static float Clamp(float value, float min, float max) => Math.Clamp(value, min, max);
        public static float Sqrt(float value) => MathF.Sqrt(value);
        public static float Lerp(float from, float to, float amount) => from * (1 - amount) + to * amount;
    }

    public static class MathFMembers
    {
        public static float Log2(float value) => (float)MathMembers.Log2(value);
        public static float CopySign(float value, float sign) => (float)MathMembers.CopySign(value, sign);
    }

    public static class DecimalMembers
    {
        public static bool TryParse(string s, IFormatProvider provider, out decimal result) => decimal.TryParse(s, NumberStyles.Number, provider, out result);
        public static decimal Round(decimal value, MidpointRounding mode) => MathMembers.Round(value, 0, mode);
        public static decimal Round(decimal value, int digits, MidpointRounding mode) => MathMembers.Round(value, digits, mode);
        public static decimal Abs(decimal value) => Math.Abs(value);
        public static decimal Min(decimal a, decimal b) => Math.Min(a, b);
        public static decimal Max(decimal a, decimal b) => Math.Max(a, b);
        public static decimal Clamp(decimal value, decimal min, decimal max) => Math.Clamp(value, min, max);
        public static decimal Parse(ReadOnlySpan<char> s, IFormatProvider provider) => decimal.Parse(s, NumberStyles.Number, provider);
        public static bool TryParse(ReadOnlySpan<char> s, IFormatProvider provider, out decimal result) => decimal.TryParse(s, NumberStyles.Number, provider, out result);
    }

    public static class MathMembers
    {
        const MidpointRounding ToZero = (MidpointRounding)2, ToNegativeInfinity = (MidpointRounding)3, ToPositiveInfinity = (MidpointRounding)4;

        public static (int, int) DivRem(int left, int right) => (left / right, left % right);
        public static (long, long) DivRem(long left, long right) => (left / right, left % right);
        public static double CopySign(double value, double sign) => double.IsNegative(value) == double.IsNegative(sign) ? value : -value;

        // Exact for powers of two, which a quotient of logarithms is not.
        public static double Log2(double value)
        {
            double log = Math.Log(value, 2), whole = Math.Round(log);
            return Math.Pow(2, whole) == value ? whole : log;
        }

        // The library has these, but they know only the two ways to round a midpoint.
        public static double Round(double value, MidpointRounding mode) => Round(value, 0, mode);
        public static decimal Round(decimal value, MidpointRounding mode) => Round(value, 0, mode);

        public static double Round(double value, int digits, MidpointRounding mode)
        {
            if (!IsDirected(mode)) return Math.Round(value, digits, mode);
            if (digits < 0 || digits > 15) throw new ArgumentOutOfRangeException(nameof(digits));
            if (Math.Abs(value) >= 1e16) return value;
            double scale = Math.Pow(10, digits);
            return (RoundsDown(mode, value > 0) ? Math.Floor(value * scale) : Math.Ceiling(value * scale)) / scale;
        }

        public static decimal Round(decimal value, int digits, MidpointRounding mode)
        {
            if (!IsDirected(mode)) return Math.Round(value, digits, mode);
            decimal nearest = Math.Round(value, digits), step = new decimal(1, 0, 0, false, (byte)digits);
            if (RoundsDown(mode, value > 0)) return nearest > value ? nearest - step : nearest;
            return nearest < value ? nearest + step : nearest;
        }

        static bool IsDirected(MidpointRounding mode) => mode >= ToZero && mode <= ToPositiveInfinity;
        static bool RoundsDown(MidpointRounding mode, bool isPositive) => mode == ToNegativeInfinity || mode == ToZero && isPositive;
    }

    public static class EnumMembers
    {
        public static T[] GetValues<T>() => (T[])Enum.GetValues(typeof(T));
        public static string[] GetNames<T>() => Enum.GetNames(typeof(T));
        public static string GetName<T>(T value) => Enum.GetName(typeof(T), value);
        public static bool IsDefined<T>(T value) => Enum.IsDefined(typeof(T), value);
        public static T Parse<T>(ReadOnlySpan<char> value) => Parse<T>(value, false);
        public static T Parse<T>(ReadOnlySpan<char> value, bool ignoreCase) => (T)Enum.Parse(typeof(T), value.ToString(), ignoreCase);
    }

    public static class RandomMembers
    {
        static readonly Random shared = new PerThread();

        public static Random get_Shared() => shared;
        public static float NextSingle(Random self) => self.Next(1 << 24) / (float)(1 << 24);
        public static long NextInt64(Random self) => NextInt64(self, 0, long.MaxValue);
        public static long NextInt64(Random self, long maxValue) => NextInt64(self, 0, maxValue);

        public static long NextInt64(Random self, long minValue, long maxValue)
        {
            if (minValue > maxValue) throw new ArgumentOutOfRangeException(nameof(minValue));
            ulong range = (ulong)(maxValue - minValue), mask = 0, drawn;
            if (range <= 1) return minValue;
            while (mask < range - 1) mask = mask << 1 | 1;
            do drawn = ((ulong)self.Next(1 << 22) | (ulong)self.Next(1 << 22) << 22 | (ulong)self.Next(1 << 20) << 44) & mask;
            while (drawn >= range);
            return minValue + (long)drawn;
        }

        public static void Shuffle<T>(Random self, T[] values) => Shuffle(self, new Span<T>(Guard.NotNull(values, nameof(values))));

        public static void Shuffle<T>(Random self, Span<T> values)
        {
            for (int i = 0; i < values.Length - 1; i++)
            {
                int other = self.Next(i, values.Length);
                T item = values[i];
                values[i] = values[other];
                values[other] = item;
            }
        }

        public static T[] GetItems<T>(Random self, T[] choices, int length) => GetItems(self, new ReadOnlySpan<T>(Guard.NotNull(choices, nameof(choices))), length);

        public static T[] GetItems<T>(Random self, ReadOnlySpan<T> choices, int length)
        {
            ArgumentOutOfRangeExceptionMembers.ThrowIfNegative(length, nameof(length));
            if (choices.IsEmpty) throw new ArgumentException("Span may not be empty.", nameof(choices));
            var items = new T[length];
            for (int i = 0; i < length; i++) items[i] = choices[self.Next(choices.Length)];
            return items;
        }

        sealed class PerThread : Random
        {
            [ThreadStatic] static Random own;
            static Random Own => own ?? (own = new Random());

            public override int Next() => Own.Next();
            public override int Next(int maxValue) => Own.Next(maxValue);
            public override int Next(int minValue, int maxValue) => Own.Next(minValue, maxValue);
            public override double NextDouble() => Own.NextDouble();
            public override void NextBytes(byte[] buffer) => Own.NextBytes(buffer);
            public override void NextBytes(Span<byte> buffer) => Own.NextBytes(buffer);
        }
    }

    // The compiler prefers these to the forms that take a double, for any integer argument.
    public static class TimeSpanMembers
    {
        public static TimeSpan FromDays(int days) => FromDays(days, 0, 0, 0, 0, 0);
        public static TimeSpan FromHours(int hours) => FromDays(0, hours, 0, 0, 0, 0);
        public static TimeSpan FromMinutes(long minutes) => FromDays(0, 0, minutes, 0, 0, 0);
        public static TimeSpan FromSeconds(long seconds) => FromDays(0, 0, 0, seconds, 0, 0);
        public static TimeSpan FromMilliseconds(long milliseconds) => FromDays(0, 0, 0, 0, milliseconds, 0);
        public static TimeSpan FromMicroseconds(long microseconds) => FromDays(0, 0, 0, 0, 0, microseconds);
        public static TimeSpan FromHours(int h, long m, long s, long ms, long us) => FromDays(0, h, m, s, ms, us);
        public static TimeSpan FromMinutes(long m, long s, long ms, long us) => FromDays(0, 0, m, s, ms, us);
        public static TimeSpan FromSeconds(long s, long ms, long us) => FromDays(0, 0, 0, s, ms, us);
        public static TimeSpan FromMilliseconds(long ms, long us) => FromDays(0, 0, 0, 0, ms, us);

        public static TimeSpan FromDays(int d, int h, long m, long s, long ms, long us)
        {
            decimal ticks = (((((d * 24m + h) * 60 + m) * 60 + s) * 1000 + ms) * 1000 + us) * 10;
            if (ticks < long.MinValue || ticks > long.MaxValue) throw new ArgumentOutOfRangeException(null, "The duration is too long for a TimeSpan.");
            return new TimeSpan((long)ticks);
        }

        // The library has these, but rounds to a millisecond.
        public static TimeSpan FromDays(double days) => FromTicks(days * TimeSpan.TicksPerDay);
        public static TimeSpan FromHours(double hours) => FromTicks(hours * TimeSpan.TicksPerHour);
        public static TimeSpan FromMinutes(double minutes) => FromTicks(minutes * TimeSpan.TicksPerMinute);
        public static TimeSpan FromSeconds(double seconds) => FromTicks(seconds * TimeSpan.TicksPerSecond);
        public static TimeSpan FromMilliseconds(double ms) => FromTicks(ms * TimeSpan.TicksPerMillisecond);

        static TimeSpan FromTicks(double ticks)
        {
            if (double.IsNaN(ticks)) throw new ArgumentException("The duration is not a number.");
            if (Math.Abs(ticks) > long.MaxValue) throw new OverflowException("The duration is too long for a TimeSpan.");
            return ticks == long.MaxValue ? TimeSpan.MaxValue : new TimeSpan((long)ticks);
        }

        public static double get_TotalMicroseconds(ref TimeSpan self) => self.Ticks / 10.0;
        public static double get_TotalNanoseconds(ref TimeSpan self) => self.Ticks * 100.0;
        public static int get_Microseconds(ref TimeSpan self) => (int)(self.Ticks / 10 % 1000);
    }

    public static class DateTimeMembers
    {
        public static bool TryParse(string s, IFormatProvider provider, out DateTime result) => DateTime.TryParse(s, provider, DateTimeStyles.None, out result);
    }
}
