// Strings. Searching is ordinal, and so is comparing wherever the caller can ask for it.
using System.Collections;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Text;

namespace System
{
    public enum StringComparison
    {
        CurrentCulture, CurrentCultureIgnoreCase, InvariantCulture, InvariantCultureIgnoreCase, Ordinal,
            OrdinalIgnoreCase
    }

    [Flags] public enum StringSplitOptions { None, RemoveEmptyEntries }

    public sealed unsafe class String : IComparable, ICloneable, IComparable<string>, IEquatable<string>,
        IEnumerable<char>
    {
        readonly int _stringLength;
        char _firstChar;
        public static readonly string Empty;

        // The runtime turns each constructor into a call of the Ctor with the same parameters.
        [MethodImpl(MethodImplOptions.InternalCall)] public extern String(char c, int count);
        [MethodImpl(MethodImplOptions.InternalCall)] public extern String(char[] value);
        [MethodImpl(MethodImplOptions.InternalCall)] public extern String(char[] value, int startIndex, int length);
        [MethodImpl(MethodImplOptions.InternalCall)] public extern String(char* value);
        [MethodImpl(MethodImplOptions.InternalCall)] public extern String(char* value, int startIndex, int length);
        [MethodImpl(MethodImplOptions.InternalCall)] static extern string FastAllocateString(int length);
        [MethodImpl(MethodImplOptions.InternalCall)] static extern string InternalIntern(string str);

        static string Ctor(char c, int count)
        {
            string result = FastAllocateString(Check.NotNegative(count, "count"));
            fixed (char* to = &result._firstChar)
                for (int i = 0; i < count; i++) to[i] = c;
            return result;
        }

        static string Ctor(char[] value) => value == null ? "" : Ctor(value, 0, value.Length);

        static string Ctor(char[] value, int startIndex, int length)
        {
            Check.Range(startIndex, length, Check.NotNull(value, "value").Length);
            fixed (char* from = value) return Ctor(from, startIndex, length);
        }

        static string Ctor(char* value)
        {
            int length = 0;
            while (value != null && value[length] != 0) length++;
            return Ctor(value, 0, length);
        }

        static string Ctor(char* value, int startIndex, int length)
        {
            if (Check.NotNegative(length, "length") == 0) return "";
            string result = FastAllocateString(length);
            fixed (char* to = &result._firstChar)
                for (int i = 0; i < length; i++) to[i] = value[startIndex + i];
            return result;
        }

        public int Length => _stringLength;

        [IndexerName("Chars")]
        public char this[int index]
        {
            get {
                if ((uint)index >= (uint)_stringLength) throw new IndexOutOfRangeException();
                fixed (char* chars = &_firstChar) return chars[index];
            }
        }

        public static string Intern(string str) => InternalIntern(Check.NotNull(str, "str"));
        public static string Copy(string str) => new string(Check.NotNull(str, "str").ToCharArray());
        public static bool IsNullOrEmpty(string value) => value == null || value.Length == 0;
        public static bool IsNullOrWhiteSpace(string value) => value == null || value.Trim().Length == 0;
        public object Clone() => this;
        public override string ToString() => this;
        IEnumerator<char> IEnumerable<char>.GetEnumerator() => new ArrayEnumerator<char>(ToCharArray());
        IEnumerator IEnumerable.GetEnumerator() => ToCharArray().GetEnumerator();

        public char[] ToCharArray()
        {
            var chars = new char[Length];
            for (int i = 0; i < chars.Length; i++) chars[i] = this[i];
            return chars;
        }

        // Comparing

        public static bool operator ==(string a, string b) => Equals(a, b);
        public static bool operator !=(string a, string b) => !Equals(a, b);
        public override bool Equals(object obj) => Equals(this, obj as string);
        public bool Equals(string value) => Equals(this, value);
        public bool Equals(string value, StringComparison comparison) => Compare(this, value, comparison) == 0;
        public static bool Equals(string a, string b, StringComparison comparison) => Compare(a, b, comparison) == 0;
        public int CompareTo(string other) => Compare(this, other);
        public int CompareTo(object value) => value == null ? 1 : Compare(this, Check.Is<string>(value));
        public static int Compare(string a, string b) => Compare(a, b, StringComparison.InvariantCulture);
        public static int Compare(string a, string b, bool ignoreCase) =>
            Compare(a, b, ignoreCase ? StringComparison.InvariantCultureIgnoreCase : StringComparison.InvariantCulture);

        public static bool Equals(string a, string b) =>
            (object)a == (object)b || ((object)a != null && (object)b != null && a.Length == b.Length && a.Has(b, 0));

        public static int CompareOrdinal(string a, string b)
        {
            if (a == null || b == null) return a != null ? 1 : b != null ? -1 : 0;
            for (int i = 0; i < a.Length && i < b.Length; i++)
                if (a[i] != b[i]) return a[i] - b[i];
            return a.Length - b.Length;
        }

        // A culture's order is alphabetical, with lower case first among strings that differ only in case.
        public static int Compare(string a, string b, StringComparison comparison)
        {
            if (comparison == StringComparison.Ordinal) return CompareOrdinal(a, b);
            if (comparison == StringComparison.OrdinalIgnoreCase) return CompareOrdinal(a?.ToUpper(), b?.ToUpper());
            int order = CompareOrdinal(a?.ToLower(), b?.ToLower());
            return Math.Sign(order != 0 || IgnoresCase(comparison) ? order : CompareOrdinal(b, a));
        }

        public override int GetHashCode()
        {
            int hash = 5381;
            for (int i = 0; i < Length; i++) hash = (hash * 33) ^ this[i];
            return hash;
        }

        static bool IgnoresCase(StringComparison comparison) => (int)comparison % 2 == 1;
        string Folded(StringComparison comparison) => IgnoresCase(comparison) ? ToUpper() : this;

        // Searching

        public bool Contains(string value) => IndexOf(value) >= 0;
        public bool Contains(char value) => IndexOf(value) >= 0;
        public bool StartsWith(string value) => Has(Check.NotNull(value, "value"), 0);
        public bool EndsWith(string value) => Has(value, Length - Check.NotNull(value, "value").Length);
        public bool StartsWith(string value, StringComparison how) => Folded(how).StartsWith(value?.Folded(how));
        public bool EndsWith(string value, StringComparison how) => Folded(how).EndsWith(value?.Folded(how));
        public int IndexOf(char value) => IndexOf(value, 0);
        public int IndexOf(string value) => IndexOf(value, 0);
        public int IndexOf(string value, StringComparison how) => Folded(how).IndexOf(value?.Folded(how));
        public int LastIndexOf(char value) => LastIndexOf(value.ToString());

        public int IndexOf(char value, int startIndex)
        {
            Check.Range(startIndex, 0, Length);
            for (int at = startIndex; at < Length; at++)
                if (this[at] == value) return at;
            return -1;
        }

        public int IndexOf(string value, int startIndex)
        {
            Check.Range(startIndex, 0, Length);
            for (int at = startIndex, last = Length - Check.NotNull(value, "value").Length; at <= last; at++)
                if (Has(value, at)) return at;
            return -1;
        }

        public int LastIndexOf(string value)
        {
            for (int at = Length - Check.NotNull(value, "value").Length; at >= 0; at--)
                if (Has(value, at)) return at;
            return -1;
        }

        bool Has(string part, int at)
        {
            if (at < 0 || part.Length > Length - at) return false;
            for (int i = 0; i < part.Length; i++)
                if (this[at + i] != part[i]) return false;
            return true;
        }

        // Joining

        public static string Concat(object a) => a?.ToString() ?? "";
        public static string Concat(object a, object b) => Concat(Concat(a), Concat(b));
        public static string Concat(object a, object b, object c) => Concat(Concat(a), Concat(b), Concat(c));
        public static string Concat(string a, string b, string c) => Concat(new[] { a, b, c });
        public static string Concat(string a, string b, string c, string d) => Concat(new[] { a, b, c, d });
        public static string Concat(IEnumerable<string> values) => Join("", values);
        public static string Concat<T>(IEnumerable<T> values) => Join("", values);

        public static string Concat(string a, string b)
        {
            if (IsNullOrEmpty(a)) return b ?? "";
            if (IsNullOrEmpty(b)) return a;
            string result = FastAllocateString(checked(a.Length + b.Length));
            result.Fill(0, a);
            result.Fill(a.Length, b);
            return result;
        }

        public static string Concat(params object[] args)
        {
            var parts = new string[Check.NotNull(args, "args").Length];
            for (int i = 0; i < parts.Length; i++) parts[i] = Concat(args[i]);
            return Concat(parts);
        }

        public static string Concat(params string[] values)
        {
            int length = 0, at = 0;
            foreach (string part in Check.NotNull(values, "values"))
                if (part != null) length = checked(length + part.Length);
            string result = FastAllocateString(length);
            foreach (string part in values)
                if (part != null) at = result.Fill(at, part);
            return result;
        }

        public static string Join(string separator, params string[] value) => Join<string>(separator, value);
        public static string Join(string separator, params object[] values) => Join<object>(separator, values);
        public static string Join(string separator, IEnumerable<string> values) => Join<string>(separator, values);

        public static string Join<T>(string separator, IEnumerable<T> values)
        {
            var text = new StringBuilder();
            string before = null;
            foreach (T value in Check.NotNull(values, "values")) {
                text.Append(before).Append(value == null ? null : value.ToString());
                before = separator;
            }
            return text.ToString();
        }

        public static string Format(string format, object a) => Format(format, new[] { a });
        public static string Format(string format, object a, object b) => Format(format, new[] { a, b });
        public static string Format(string format, object a, object b, object c) => Format(format, new[] { a, b, c });
        public static string Format(string format, params object[] args) =>
            new StringBuilder().AppendFormat(format, args).ToString();
        public static string Format(IFormatProvider provider, string format, object a) => Format(format, a);
        public static string Format(IFormatProvider provider, string format, object a, object b) =>
            Format(format, a, b);
        public static string Format(IFormatProvider provider, string format, object a, object b, object c) =>
            Format(format, a, b, c);
        public static string Format(IFormatProvider provider, string format, params object[] args) =>
            Format(format, args);

        // Writes into a string that nobody has seen yet. Returns where the part ends.
        int Fill(int at, string part)
        {
            int length = part.Length;
            Check.Range(at, length, Length);
            fixed (char* to = &_firstChar, from = &part._firstChar)
                for (int i = 0; i < length; i++) to[at + i] = from[i];
            return at + length;
        }

        // Cutting and changing

        public string Substring(int startIndex) => Substring(startIndex, Length - startIndex);
        public string Remove(int startIndex) => Substring(0, startIndex);
        public string Remove(int startIndex, int count) =>
            Substring(0, startIndex) + Substring(startIndex + Check.NotNegative(count, "count"));
        public string Insert(int startIndex, string value) => Substring(0, startIndex) + value + Substring(startIndex);
        public string PadLeft(int totalWidth) => PadLeft(totalWidth, ' ');
        public string PadRight(int totalWidth) => PadRight(totalWidth, ' ');
        public string PadLeft(int totalWidth, char padding) => Padding(totalWidth, padding) + this;
        public string PadRight(int totalWidth, char padding) => this + Padding(totalWidth, padding);
        public string Trim() => Trim(null, true, true);
        public string TrimStart() => Trim(null, true, false);
        public string TrimEnd() => Trim(null, false, true);
        public string Trim(char c) => Trim(new[] { c }, true, true);
        public string TrimStart(char c) => Trim(new[] { c }, true, false);
        public string TrimEnd(char c) => Trim(new[] { c }, false, true);
        public string Trim(params char[] chars) => Trim(chars, true, true);
        public string TrimStart(params char[] chars) => Trim(chars, true, false);
        public string TrimEnd(params char[] chars) => Trim(chars, false, true);
        public string ToUpperInvariant() => ToUpper();
        public string ToLowerInvariant() => ToLower();
        public string ToUpper() => WithCase(true);
        public string ToLower() => WithCase(false);
        public string Replace(char oldChar, char newChar) => Replace(oldChar.ToString(), newChar.ToString());
        public string[] Split(params char[] separator) => Split(separator, StringSplitOptions.None);
        public string[] Split(char separator, StringSplitOptions options) => Split(new[] { separator }, options);
        public string[] Split(string separator, StringSplitOptions options) => Split(new[] { separator }, options);

        public string Substring(int startIndex, int length)
        {
            Check.Range(startIndex, length, Length);
            if (length == Length) return this;
            fixed (char* chars = &_firstChar) return Ctor(chars, startIndex, length);
        }

        public string Replace(string oldValue, string newValue)
        {
            if (Check.NotNull(oldValue, "oldValue").Length == 0)
                throw new ArgumentException("String cannot be of zero length.", "oldValue");
            return Join(newValue, Split(oldValue, StringSplitOptions.None));
        }

        public string[] Split(char[] separator, StringSplitOptions options) =>
            Split(at => IsAmong(this[at], separator) ? 1 : 0, options);

        public string[] Split(string[] separator, StringSplitOptions options)
        {
            if (separator == null || separator.Length == 0) return Split((char[])null, options);
            return Split(at => {
                foreach (string candidate in separator)
                    if (!IsNullOrEmpty(candidate) && Has(candidate, at)) return candidate.Length;
                return 0;
            }, options);
        }

        string[] Split(Func<int, int> separatorLengthAt, StringSplitOptions options)
        {
            var parts = new List<string>();
            for (int start = 0, at = 0; at <= Length;) {
                int skip = at == Length ? 1 : separatorLengthAt(at);
                if (skip == 0) {
                    at++;
                    continue;
                }
                if (at > start || options == StringSplitOptions.None) parts.Add(Substring(start, at - start));
                start = at += skip;
            }
            return parts.ToArray();
        }

        string Padding(int totalWidth, char padding) =>
            Check.NotNegative(totalWidth, "totalWidth") > Length ? Ctor(padding, totalWidth - Length) : "";

        string Trim(char[] chars, bool atStart, bool atEnd)
        {
            int start = 0, end = Length;
            while (atStart && start < end && IsAmong(this[start], chars)) start++;
            while (atEnd && start < end && IsAmong(this[end - 1], chars)) end--;
            return Substring(start, end - start);
        }

        string WithCase(bool upper)
        {
            char[] chars = ToCharArray();
            for (int i = 0; i < chars.Length; i++) chars[i] = upper ? char.ToUpper(chars[i]) : char.ToLower(chars[i]);
            return Ctor(chars);
        }

        // No characters stand for white space.
        static bool IsAmong(char c, char[] chars)
        {
            if (chars == null || chars.Length == 0) return char.IsWhiteSpace(c);
            foreach (char candidate in chars)
                if (candidate == c) return true;
            return false;
        }
    }

    public abstract class StringComparer : IComparer<string>, IEqualityComparer<string>
    {
        public static StringComparer Ordinal { get; } = new By(StringComparison.Ordinal);
        public static StringComparer OrdinalIgnoreCase { get; } = new By(StringComparison.OrdinalIgnoreCase);

        public abstract int Compare(string x, string y);
        public abstract bool Equals(string x, string y);
        public abstract int GetHashCode(string obj);

        sealed class By : StringComparer
        {
            readonly StringComparison comparison;

            public By(StringComparison comparison) { this.comparison = comparison; }
            public override int Compare(string x, string y) => string.Compare(x, y, comparison);
            public override bool Equals(string x, string y) => Compare(x, y) == 0;
            public override int GetHashCode(string obj) =>
                (comparison == StringComparison.Ordinal ? obj : obj.ToUpper()).GetHashCode();
        }
    }
}

namespace System.Globalization
{
    // There is one culture. The type is here for the programs that ask for it by name.
    public class CultureInfo : IFormatProvider
    {
        public static CultureInfo InvariantCulture { get; } = new CultureInfo();
        public static CultureInfo CurrentCulture => InvariantCulture;
        public virtual object GetFormat(Type formatType) => null;
    }
}
