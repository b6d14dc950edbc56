// The floating-point types. Their conversions to and from text are in Digits.cs.
namespace System
{
    public struct Single : IComparable, IFormattable, IComparable<float>, IEquatable<float>
    {
        public const float MaxValue = 3.40282347E+38f, MinValue = -MaxValue, Epsilon = 1.401298E-45f;
        public const float NaN = 0.0f / 0.0f, PositiveInfinity = 1.0f / 0.0f, NegativeInfinity = -1.0f / 0.0f;
        readonly float m_value;

        public static bool IsNaN(float x) => !(x <= PositiveInfinity);
        public static bool IsInfinity(float x) => x == PositiveInfinity || x == NegativeInfinity;
        public static bool IsPositiveInfinity(float x) => x == PositiveInfinity;
        public static bool IsNegativeInfinity(float x) => x == NegativeInfinity;

        // NaN equals itself and sorts first.
        public int CompareTo(float value) => Equals(value) ? 0 : m_value < value || IsNaN(m_value) ? -1 : 1;
        public int CompareTo(object value) => value == null ? 1 : CompareTo(Check.Is<float>(value));
        public bool Equals(float obj) => m_value == obj || (IsNaN(m_value) && IsNaN(obj));
        public override bool Equals(object obj) => obj is float && Equals((float)obj);
        public override int GetHashCode() =>
            m_value == 0 || IsNaN(m_value) ? 0 : BitConverter.SingleToInt32Bits(m_value);
        public override string ToString() => ToString((string)null);
        public string ToString(string format) => Number.FormatReal(m_value, true, format);
        public string ToString(IFormatProvider provider) => ToString();
        public string ToString(string format, IFormatProvider provider) => ToString(format);
        public static float Parse(string s) => (float)Number.ParseReal(s, true);
        public static float Parse(string s, IFormatProvider provider) => Parse(s);

        public static bool TryParse(string s, out float result)
        {
            double value;
            bool parsed = Number.TryParseReal(s, true, out value) == Parsed.Yes;
            result = (float)value;
            return parsed;
        }
    }

    public struct Double : IComparable, IFormattable, IComparable<double>, IEquatable<double>
    {
        public const double MaxValue = 1.7976931348623157E+308, MinValue = -MaxValue, Epsilon = 4.94065645841247E-324;
        public const double NaN = 0.0 / 0.0, PositiveInfinity = 1.0 / 0.0, NegativeInfinity = -1.0 / 0.0;
        readonly double m_value;

        public static bool IsNaN(double x) => !(x <= PositiveInfinity);
        public static bool IsInfinity(double x) => x == PositiveInfinity || x == NegativeInfinity;
        public static bool IsPositiveInfinity(double x) => x == PositiveInfinity;
        public static bool IsNegativeInfinity(double x) => x == NegativeInfinity;

        // NaN equals itself and sorts first.
        public int CompareTo(double value) => Equals(value) ? 0 : m_value < value || IsNaN(m_value) ? -1 : 1;
        public int CompareTo(object value) => value == null ? 1 : CompareTo(Check.Is<double>(value));
        public bool Equals(double obj) => m_value == obj || (IsNaN(m_value) && IsNaN(obj));
        public override bool Equals(object obj) => obj is double && Equals((double)obj);
        public override int GetHashCode() =>
            m_value == 0 || IsNaN(m_value) ? 0 : BitConverter.DoubleToInt64Bits(m_value).GetHashCode();
        public override string ToString() => ToString((string)null);
        public string ToString(string format) => Number.FormatReal(m_value, false, format);
        public string ToString(IFormatProvider provider) => ToString();
        public string ToString(string format, IFormatProvider provider) => ToString(format);
        public static double Parse(string s) => Number.ParseReal(s, false);
        public static double Parse(string s, IFormatProvider provider) => Parse(s);

        public static bool TryParse(string s, out double result)
        {
            double value;
            bool parsed = Number.TryParseReal(s, false, out value) == Parsed.Yes;
            result = value;
            return parsed;
        }
    }

    // The C# compiler does not run without this type. It has its size and no operations.
    public struct Decimal { readonly int flags, hi, lo, mid; }
}
