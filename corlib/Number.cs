// Numbers to and from text, in the invariant culture: the formats D, E, F, G, N, R and X, and patterns like #,##0.0#.
using System.Text;

namespace System
{
    enum Parsed { Yes, Malformed, TooLarge }

    static class Number
    {
        const int MaxDigits = 20;

        public static string Signed(long value) => Unsigned(Magnitude(value), value < 0);

        public static unsafe string Unsigned(ulong value, bool negative)
        {
            char* text = stackalloc char[MaxDigits + 1];
            int at = MaxDigits + 1;
            do text[--at] = (char)('0' + value % 10); while ((value /= 10) != 0);
            if (negative) text[--at] = '-';
            return new string(text, at, MaxDigits + 1 - at);
        }

        public static string FormatSigned(long value, int bits, string format) =>
            FormatInteger(Magnitude(value), value < 0, (ulong)value << (64 - bits) >> (64 - bits), format);

        public static string FormatUnsigned(ulong value, string format) => FormatInteger(value, false, value, format);

        public static string FormatReal(double value, bool single, string format)
        {
            if (double.IsNaN(value)) return "NaN";
            if (double.IsInfinity(value)) return value > 0 ? "Infinity" : "-Infinity";
            int precision, usual = single ? 7 : 15, exact = single ? 9 : 17;
            char kind = Specifier(format, out precision), upper = char.ToUpper(kind);
            if (upper == 'R') {
                string text = FormatReal(value, single, "G");
                double back;
                TryParseReal(text, single, out back);
                return back == value ? text : FormatReal(value, single, "G" + exact);
            }
            bool wide = (upper == 'G' && precision > usual) || (upper == 'E' && precision >= usual);
            Digits digits = Digits.Of(value).Round(wide ? exact : usual);
            return Format(digits, kind, upper == 'G' && precision <= 0 ? usual : precision, format);
        }

        public static long Parse(string text, long min, ulong max, string type)
        {
            long bits;
            Require(TryParse(Check.NotNull(text, "s"), min, max, out bits), type);
            return bits;
        }

        public static Parsed TryParse(string text, long min, ulong max, out long bits)
        {
            bits = 0;
            bool negative, overflow = false;
            text = WithoutSign(text, out negative);
            if (text.Length == 0) return Parsed.Malformed;
            ulong value = 0;
            foreach (char c in text) {
                if (!char.IsDigit(c)) return Parsed.Malformed;
                uint digit = (uint)(c - '0');
                overflow |= value > (ulong.MaxValue - digit) / 10;
                value = value * 10 + digit;
            }
            if (overflow || value > (negative ? Magnitude(min) : max)) return Parsed.TooLarge;
            bits = negative ? -(long)value : (long)value;
            return Parsed.Yes;
        }

        public static double ParseReal(string text, bool single)
        {
            double value;
            Require(TryParseReal(Check.NotNull(text, "s"), single, out value), single ? "a Single" : "a Double");
            return value;
        }

        public static Parsed TryParseReal(string text, bool single, out double value)
        {
            bool negative;
            text = WithoutSign(text, out negative);
            value = 0;
            if (text == "NaN") value = double.NaN;
            else if (text == "Infinity") value = double.PositiveInfinity;
            else {
                Digits digits = Digits.Parse(text);
                if (digits == null) return Parsed.Malformed;
                double nearest = single ? (float)digits.ToDouble() : digits.ToDouble();
                if (double.IsInfinity(nearest)) return Parsed.TooLarge;
                value = nearest;
            }
            if (negative) value = -value;
            return Parsed.Yes;
        }

        static ulong Magnitude(long value) => (ulong)(value < 0 ? -value : value);

        static string WithoutSign(string text, out bool negative)
        {
            text = text == null ? "" : text.Trim();
            negative = text.StartsWith("-");
            return negative || text.StartsWith("+") ? text.Substring(1) : text;
        }

        static void Require(Parsed outcome, string type)
        {
            if (outcome == Parsed.Malformed) throw new FormatException("Input string was not in a correct format.");
            if (outcome == Parsed.TooLarge)
                throw new OverflowException("Value was either too large or too small for " + type + ".");
        }

        // The letter of a standard format, or NUL for a pattern. A precision that is not given is -1.
        static char Specifier(string format, out int precision)
        {
            precision = -1;
            if (string.IsNullOrEmpty(format)) return 'G';
            if (!char.IsLetter(format[0])) return '\0';
            return format.Length == 1 || int.TryParse(format.Substring(1), out precision) ? format[0] : '\0';
        }

        static string FormatInteger(ulong magnitude, bool negative, ulong bits, string format)
        {
            int precision;
            char kind = Specifier(format, out precision), upper = char.ToUpper(kind);
            if (upper == 'X') {
                string text = "", alphabet = kind == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
                do text = alphabet[(int)(bits & 15)] + text; while ((bits >>= 4) != 0);
                return text.PadLeft(Math.Max(precision, 0), '0');
            }
            string plain = Unsigned(magnitude, false);
            if (upper == 'D' || (upper == 'G' && precision <= 0))
                return (negative ? "-" : "") + plain.PadLeft(Math.Max(precision, 0), '0');
            return Format(new Digits(plain, plain.Length, negative), kind, precision, format);
        }

        static string Format(Digits digits, char kind, int precision, string pattern)
        {
            switch (char.ToUpper(kind)) {
            case 'F':
            case 'N':
                int decimals = precision < 0 ? 2 : precision;
                return Fixed(digits, 1, decimals, decimals, char.ToUpper(kind) == 'N');
            case 'E':
                return Scientific(digits.Round(precision < 0 ? 7 : precision + 1), precision < 0 ? 6
                    : precision, kind, 3);
            case 'G':
                digits = digits.Round(precision);
                if (digits.Point > precision || digits.Point < -3)
                    return Scientific(digits, digits.Count - 1, kind == 'G' ? 'E' : 'e', 2);
                return Fixed(digits, 1, 0, Math.Max(digits.Count - digits.Point, 0), false);
            case '\0':
                return Pattern(digits, pattern);
            default:
                throw new FormatException("Format specifier was invalid.");
            }
        }

        static string Pattern(Digits digits, string pattern)
        {
            if (pattern.Trim('0', '#', ',', '.').Length != 0)
                throw new FormatException("The built-in core library has no format '" + pattern + "'.");
            int point = pattern.IndexOf('.');
            string whole = point < 0 ? pattern : pattern.Substring(0, point);
            string fraction = point < 0 ? "" : pattern.Substring(point + 1);
            int width = whole.Replace(",", "").TrimStart('#').Length;
            return Fixed(digits, width, fraction.TrimEnd('#').Length, fraction.Length, whole.Contains(","));
        }

        static string Fixed(Digits digits, int minWhole, int minDecimals, int maxDecimals, bool grouped)
        {
            digits = digits.Round(digits.Point + maxDecimals);
            var text = new StringBuilder(digits.Sign);
            for (int left = Math.Max(digits.Point, minWhole); left > 0; left--) {
                text.Append(digits[digits.Point - left]);
                if (grouped && left > 1 && left % 3 == 1) text.Append(',');
            }
            int decimals = Math.Max(digits.Count - digits.Point, minDecimals);
            if (decimals > 0) text.Append('.');
            for (int i = 0; i < decimals; i++) text.Append(digits[digits.Point + i]);
            return text.ToString();
        }

        static string Scientific(Digits digits, int decimals, char letter, int exponentWidth)
        {
            var text = new StringBuilder(digits.Sign).Append(digits[0]);
            if (decimals > 0) text.Append('.');
            for (int i = 1; i <= decimals; i++) text.Append(digits[i]);
            int exponent = digits.Count == 0 ? 0 : digits.Point - 1;
            text.Append(letter).Append(exponent < 0 ? '-' : '+');
            return text.Append(Math.Abs(exponent).ToString().PadLeft(exponentWidth, '0')).ToString();
        }
    }
}
