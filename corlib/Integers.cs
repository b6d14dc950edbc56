// The eight integer types. Parsing and formatting are in Number.cs.
namespace System
{
    public struct SByte : IComparable, IFormattable, IComparable<sbyte>, IEquatable<sbyte>
    {
        public const sbyte MinValue = -128, MaxValue = 127;
        readonly sbyte m_value;

        public int CompareTo(sbyte value) => m_value - value;
        public int CompareTo(object value) => value == null ? 1 : CompareTo(Check.Is<sbyte>(value));
        public bool Equals(sbyte obj) => m_value == obj;
        public override bool Equals(object obj) => obj is sbyte && m_value == (sbyte)obj;
        public override int GetHashCode() => m_value ^ (m_value << 8);
        public override string ToString() => Number.Signed(m_value);
        public string ToString(string format) => Number.FormatSigned(m_value, 8, format);
        public string ToString(IFormatProvider provider) => ToString();
        public string ToString(string format, IFormatProvider provider) => ToString(format);
        public static sbyte Parse(string s) => (sbyte)Number.Parse(s, MinValue, (ulong)MaxValue, "a signed byte");

        public static bool TryParse(string s, out sbyte result)
        {
            long bits;
            bool parsed = Number.TryParse(s, MinValue, (ulong)MaxValue, out bits) == Parsed.Yes;
            result = (sbyte)bits;
            return parsed;
        }
    }

    public struct Byte : IComparable, IFormattable, IComparable<byte>, IEquatable<byte>
    {
        public const byte MinValue = 0, MaxValue = 255;
        readonly byte m_value;

        public int CompareTo(byte value) => m_value - value;
        public int CompareTo(object value) => value == null ? 1 : CompareTo(Check.Is<byte>(value));
        public bool Equals(byte obj) => m_value == obj;
        public override bool Equals(object obj) => obj is byte && m_value == (byte)obj;
        public override int GetHashCode() => m_value;
        public override string ToString() => Number.Unsigned(m_value, false);
        public string ToString(string format) => Number.FormatUnsigned(m_value, format);
        public string ToString(IFormatProvider provider) => ToString();
        public string ToString(string format, IFormatProvider provider) => ToString(format);
        public static byte Parse(string s) => (byte)Number.Parse(s, 0, MaxValue, "an unsigned byte");

        public static bool TryParse(string s, out byte result)
        {
            long bits;
            bool parsed = Number.TryParse(s, 0, MaxValue, out bits) == Parsed.Yes;
            result = (byte)bits;
            return parsed;
        }
    }

    public struct Int16 : IComparable, IFormattable, IComparable<short>, IEquatable<short>
    {
        public const short MinValue = -32768, MaxValue = 32767;
        readonly short m_value;

        public int CompareTo(short value) => m_value - value;
        public int CompareTo(object value) => value == null ? 1 : CompareTo(Check.Is<short>(value));
        public bool Equals(short obj) => m_value == obj;
        public override bool Equals(object obj) => obj is short && m_value == (short)obj;
        public override int GetHashCode() => (ushort)m_value | (m_value << 16);
        public override string ToString() => Number.Signed(m_value);
        public string ToString(string format) => Number.FormatSigned(m_value, 16, format);
        public string ToString(IFormatProvider provider) => ToString();
        public string ToString(string format, IFormatProvider provider) => ToString(format);
        public static short Parse(string s) => (short)Number.Parse(s, MinValue, (ulong)MaxValue, "an Int16");

        public static bool TryParse(string s, out short result)
        {
            long bits;
            bool parsed = Number.TryParse(s, MinValue, (ulong)MaxValue, out bits) == Parsed.Yes;
            result = (short)bits;
            return parsed;
        }
    }

    public struct UInt16 : IComparable, IFormattable, IComparable<ushort>, IEquatable<ushort>
    {
        public const ushort MinValue = 0, MaxValue = 65535;
        readonly ushort m_value;

        public int CompareTo(ushort value) => m_value - value;
        public int CompareTo(object value) => value == null ? 1 : CompareTo(Check.Is<ushort>(value));
        public bool Equals(ushort obj) => m_value == obj;
        public override bool Equals(object obj) => obj is ushort && m_value == (ushort)obj;
        public override int GetHashCode() => m_value;
        public override string ToString() => Number.Unsigned(m_value, false);
        public string ToString(string format) => Number.FormatUnsigned(m_value, format);
        public string ToString(IFormatProvider provider) => ToString();
        public string ToString(string format, IFormatProvider provider) => ToString(format);
        public static ushort Parse(string s) => (ushort)Number.Parse(s, 0, MaxValue, "a UInt16");

        public static bool TryParse(string s, out ushort result)
        {
            long bits;
            bool parsed = Number.TryParse(s, 0, MaxValue, out bits) == Parsed.Yes;
            result = (ushort)bits;
            return parsed;
        }
    }

    public struct Int32 : IComparable, IFormattable, IComparable<int>, IEquatable<int>
    {
        public const int MinValue = -2147483648, MaxValue = 2147483647;
        readonly int m_value;

        public int CompareTo(int value) => m_value < value ? -1 : m_value > value ? 1 : 0;
        public int CompareTo(object value) => value == null ? 1 : CompareTo(Check.Is<int>(value));
        public bool Equals(int obj) => m_value == obj;
        public override bool Equals(object obj) => obj is int && m_value == (int)obj;
        public override int GetHashCode() => m_value;
        public override string ToString() => Number.Signed(m_value);
        public string ToString(string format) => Number.FormatSigned(m_value, 32, format);
        public string ToString(IFormatProvider provider) => ToString();
        public string ToString(string format, IFormatProvider provider) => ToString(format);
        public static int Parse(string s) => (int)Number.Parse(s, MinValue, MaxValue, "an Int32");

        public static bool TryParse(string s, out int result)
        {
            long bits;
            bool parsed = Number.TryParse(s, MinValue, MaxValue, out bits) == Parsed.Yes;
            result = (int)bits;
            return parsed;
        }
    }

    public struct UInt32 : IComparable, IFormattable, IComparable<uint>, IEquatable<uint>
    {
        public const uint MinValue = 0, MaxValue = 4294967295;
        readonly uint m_value;

        public int CompareTo(uint value) => m_value < value ? -1 : m_value > value ? 1 : 0;
        public int CompareTo(object value) => value == null ? 1 : CompareTo(Check.Is<uint>(value));
        public bool Equals(uint obj) => m_value == obj;
        public override bool Equals(object obj) => obj is uint && m_value == (uint)obj;
        public override int GetHashCode() => (int)m_value;
        public override string ToString() => Number.Unsigned(m_value, false);
        public string ToString(string format) => Number.FormatUnsigned(m_value, format);
        public string ToString(IFormatProvider provider) => ToString();
        public string ToString(string format, IFormatProvider provider) => ToString(format);
        public static uint Parse(string s) => (uint)Number.Parse(s, 0, MaxValue, "a UInt32");

        public static bool TryParse(string s, out uint result)
        {
            long bits;
            bool parsed = Number.TryParse(s, 0, MaxValue, out bits) == Parsed.Yes;
            result = (uint)bits;
            return parsed;
        }
    }

    public struct Int64 : IComparable, IFormattable, IComparable<long>, IEquatable<long>
    {
        public const long MinValue = -9223372036854775808, MaxValue = 9223372036854775807;
        readonly long m_value;

        public int CompareTo(long value) => m_value < value ? -1 : m_value > value ? 1 : 0;
        public int CompareTo(object value) => value == null ? 1 : CompareTo(Check.Is<long>(value));
        public bool Equals(long obj) => m_value == obj;
        public override bool Equals(object obj) => obj is long && m_value == (long)obj;
        public override int GetHashCode() => (int)m_value ^ (int)(m_value >> 32);
        public override string ToString() => Number.Signed(m_value);
        public string ToString(string format) => Number.FormatSigned(m_value, 64, format);
        public string ToString(IFormatProvider provider) => ToString();
        public string ToString(string format, IFormatProvider provider) => ToString(format);
        public static long Parse(string s) => (long)Number.Parse(s, MinValue, MaxValue, "an Int64");

        public static bool TryParse(string s, out long result)
        {
            long bits;
            bool parsed = Number.TryParse(s, MinValue, MaxValue, out bits) == Parsed.Yes;
            result = (long)bits;
            return parsed;
        }
    }

    public struct UInt64 : IComparable, IFormattable, IComparable<ulong>, IEquatable<ulong>
    {
        public const ulong MinValue = 0, MaxValue = 18446744073709551615;
        readonly ulong m_value;

        public int CompareTo(ulong value) => m_value < value ? -1 : m_value > value ? 1 : 0;
        public int CompareTo(object value) => value == null ? 1 : CompareTo(Check.Is<ulong>(value));
        public bool Equals(ulong obj) => m_value == obj;
        public override bool Equals(object obj) => obj is ulong && m_value == (ulong)obj;
        public override int GetHashCode() => (int)m_value ^ (int)(m_value >> 32);
        public override string ToString() => Number.Unsigned(m_value, false);
        public string ToString(string format) => Number.FormatUnsigned(m_value, format);
        public string ToString(IFormatProvider provider) => ToString();
        public string ToString(string format, IFormatProvider provider) => ToString(format);
        public static ulong Parse(string s) => (ulong)Number.Parse(s, 0, MaxValue, "a UInt64");

        public static bool TryParse(string s, out ulong result)
        {
            long bits;
            bool parsed = Number.TryParse(s, 0, MaxValue, out bits) == Parsed.Yes;
            result = (ulong)bits;
            return parsed;
        }
    }
}
