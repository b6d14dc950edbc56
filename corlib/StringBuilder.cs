// A growing string, and the composite format `{index,alignment:format}`.
using System.Runtime.CompilerServices;

namespace System.Text
{
    public sealed class StringBuilder
    {
        char[] chars;
        int length;

        public StringBuilder() : this(16) { }
        public StringBuilder(int capacity) { chars = new char[Check.NotNegative(capacity, "capacity")]; }
        public StringBuilder(string value) : this() { Append(value); }

        public int Length
        {
            get { return length; }
            set {
                if (Check.NotNegative(value, "value") > length) Append('\0', value - length);
                length = value;
            }
        }

        [IndexerName("Chars")]
        public char this[int index]
        {
            get {
                if ((uint)index >= (uint)length) throw new IndexOutOfRangeException();
                return chars[index];
            }
            set {
                Check.Index(index, length);
                chars[index] = value;
            }
        }

        public override string ToString() => new string(chars, 0, length);

        public string ToString(int startIndex, int count) => ToString().Substring(startIndex, count);
        public StringBuilder Append(object value) => Append(value?.ToString());
        public StringBuilder Append(bool value) => Append(value.ToString());
        public StringBuilder Append(sbyte value) => Append(value.ToString());
        public StringBuilder Append(byte value) => Append(value.ToString());
        public StringBuilder Append(short value) => Append(value.ToString());
        public StringBuilder Append(ushort value) => Append(value.ToString());
        public StringBuilder Append(int value) => Append(value.ToString());
        public StringBuilder Append(uint value) => Append(value.ToString());
        public StringBuilder Append(long value) => Append(value.ToString());
        public StringBuilder Append(ulong value) => Append(value.ToString());
        public StringBuilder Append(float value) => Append(value.ToString());
        public StringBuilder Append(double value) => Append(value.ToString());
        public StringBuilder Append(char[] value) => Append(new string(value));
        public StringBuilder Append(StringBuilder value) => Append(value?.ToString());
        public StringBuilder Append(char value, int repeatCount) => Append(new string(value, repeatCount));
        public StringBuilder Append(string value, int startIndex, int count) =>
            Append(value.Substring(startIndex, count));
        public StringBuilder AppendLine() => Append('\n');
        public StringBuilder AppendLine(string value) => Append(value).Append('\n');
        public StringBuilder Clear() => Become("");
        public StringBuilder Insert(int index, string value) => Become(ToString().Insert(index, value));
        public StringBuilder Insert(int index, char value) => Insert(index, value.ToString());
        public StringBuilder Remove(int startIndex, int count) => Become(ToString().Remove(startIndex, count));
        public StringBuilder Replace(string oldValue, string newValue) =>
            Become(ToString().Replace(oldValue, newValue));
        public StringBuilder Replace(char oldChar, char newChar) => Become(ToString().Replace(oldChar, newChar));
        public StringBuilder AppendFormat(string format, object a) => AppendFormat(format, new[] { a });
        public StringBuilder AppendFormat(string format, object a, object b) => AppendFormat(format, new[] { a, b });
        public StringBuilder AppendFormat(string format, object a, object b, object c) =>
            AppendFormat(format, new[] { a, b, c });

        public StringBuilder Append(char value)
        {
            Reserve(1);
            chars[length++] = value;
            return this;
        }

        public StringBuilder Append(string value)
        {
            if (value == null) return this;
            Reserve(value.Length);
            for (int i = 0; i < value.Length; i++) chars[length + i] = value[i];
            length += value.Length;
            return this;
        }

        public StringBuilder AppendFormat(string format, params object[] args)
        {
            Check.NotNull(format, "format");
            Check.NotNull(args, "args");
            for (int at = 0; at < format.Length; at++) {
                char c = format[at];
                if (c != '{' && c != '}') Append(c);
                else if (at + 1 < format.Length && format[at + 1] == c) Append(format[++at]);
                else {
                    int end = format.IndexOf('}', at);
                    if (end <= at) throw new FormatException("Input string was not in a correct format.");
                    Append(FormatItem(format.Substring(at + 1, end - at - 1), args));
                    at = end;
                }
            }
            return this;
        }

        static string FormatItem(string item, object[] args)
        {
            string format = CutAt(':', ref item), alignment = CutAt(',', ref item);
            int index = int.Parse(item), width = alignment == null ? 0 : int.Parse(alignment);
            if ((uint)index >= (uint)args.Length)
                throw new FormatException("Index (zero based) must be greater than or equal to zero "
                    + "and less than the size of the argument list.");
            string text = (args[index] as IFormattable)?.ToString(format, null) ?? string.Concat(args[index]);
            return width < 0 ? text.PadRight(-width) : text.PadLeft(width);
        }

        // Leaves in `text` what is before the mark, and returns what is after it.
        static string CutAt(char mark, ref string text)
        {
            int at = text.IndexOf(mark);
            if (at < 0) return null;
            string rest = text.Substring(at + 1);
            text = text.Substring(0, at);
            return rest;
        }

        StringBuilder Become(string text)
        {
            length = 0;
            return Append(text);
        }

        void Reserve(int more)
        {
            if (more > chars.Length - length) Array.Resize(ref chars, checked(length + Math.Max(length, more)));
        }
    }
}
