// Exact decimal numbers, the step between a double and its text.
using System.Text;

namespace System
{
    // The value 0.text * 10^Point. The text has no zero at either end, so zero has no digits at all.
    sealed class Digits
    {
        const int MantissaBits = 52, ExponentBias = 1075;
        const long InfinityBits = 0x7ffL << MantissaBits;
        const uint LimbBase = 1000000000;

        readonly string text;
        readonly bool negative;
        public readonly int Point;

        public Digits(string digits, int point, bool negative)
        {
            string significant = digits.TrimStart('0');
            text = significant.TrimEnd('0');
            Point = text.Length == 0 ? 0 : point - (digits.Length - significant.Length);
            this.negative = negative && text.Length != 0;
        }

        public int Count => text.Length;
        public string Sign => negative ? "-" : "";
        public char this[int index] => (uint)index < (uint)text.Length ? text[index] : '0';

        public static Digits Of(double value) =>
            Above(BitConverter.DoubleToInt64Bits(value) & long.MaxValue, 0, value < 0);

        // Reads `12.5e-3` and the like, without a sign. Null if the text is no number.
        public static Digits Parse(string text)
        {
            int exponent = 0, mark = text.ToLower().IndexOf('e');
            if (mark >= 0) {
                if (!int.TryParse(text.Substring(mark + 1), out exponent)) return null;
                text = text.Substring(0, mark);
            }
            int point = text.IndexOf('.');
            if (point >= 0) text = text.Remove(point, 1);
            foreach (char c in text)
                if (!char.IsDigit(c)) return null;
            exponent = Math.Max(int.MinValue / 2, Math.Min(exponent, int.MaxValue / 2));
            return text.Length == 0 ? null : new Digits(text, (point < 0 ? text.Length : point) + exponent, false);
        }

        // Keeps `count` digits. A half rounds away from zero.
        public Digits Round(int count)
        {
            if (count >= text.Length) return this;
            if (count < 0) return new Digits("", 0, false);
            char[] kept = ("0" + text.Substring(0, count)).ToCharArray();
            if (text[count] >= '5') {
                int at = count;
                while (kept[at] == '9') kept[at--] = '0';
                kept[at]++;
            }
            return new Digits(new string(kept), Point + 1, negative);
        }

        // The double nearest to the magnitude. Positive doubles are ordered as their bits are, so this bisects the
        // bits, comparing with the point halfway to the next double. A tie goes to the even one.
        public double ToDouble()
        {
            if (text.Length == 0) return 0;
            long low = 0, high = InfinityBits;
            while (low < high) {
                long middle = low + (high - low) / 2;
                Digits halfway = Above(middle, 1, false);
                int order = Point != halfway.Point ? Point - halfway.Point : string.CompareOrdinal(text, halfway.text);
                if (order < 0 || (order == 0 && middle % 2 == 0)) high = middle;
                else low = middle + 1;
            }
            return BitConverter.Int64BitsToDouble(low);
        }

        // The positive double with these bits, plus so many halves of the step to the next one.
        static Digits Above(long bits, int halves, bool negative)
        {
            int biased = (int)(bits >> MantissaBits);
            long mantissa = (bits & ((1L << MantissaBits) - 1)) | (biased == 0 ? 0 : 1L << MantissaBits);
            int exponent = bits == 0 && halves == 0 ? 0 : Math.Max(biased, 1) - ExponentBias - 1;
            // m * 2^-n is m * 5^n with the point moved n places.
            string digits = Multiply((ulong)(2 * mantissa + halves), exponent < 0 ? 5u : 2u, Math.Abs(exponent));
            return new Digits(digits, digits.Length + Math.Min(exponent, 0), negative);
        }

        // The digits of value * factor^power, where value is below 10^18 and factor is at most 5.
        static string Multiply(ulong value, uint factor, int power)
        {
            const int PowersPerPass = 12;
            var limbs = new uint[3 + power / PowersPerPass];
            limbs[0] = (uint)(value % LimbBase);
            limbs[1] = (uint)(value / LimbBase);
            int used = 2;
            while (power > 0) {
                ulong scale = 1, carry = 0;
                for (int i = 0; i < PowersPerPass && power > 0; i++, power--) scale *= factor;
                for (int i = 0; i < used; i++) {
                    carry += limbs[i] * scale;
                    limbs[i] = (uint)(carry % LimbBase);
                    carry /= LimbBase;
                }
                if (carry != 0) limbs[used++] = (uint)carry;
            }
            var digits = new StringBuilder();
            while (used > 0) digits.Append(limbs[--used].ToString().PadLeft(9, '0'));
            return digits.ToString();
        }
    }
}
