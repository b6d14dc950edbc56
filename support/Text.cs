// Strings and their output. Most of these take the params spans that the compiler now prefers to arrays.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using System.Text.RegularExpressions;

namespace Rgctx
{
    public static partial class StringMembers
    {
        const StringSplitOptions TrimEntries = (StringSplitOptions)2;

        public static string Concat(ReadOnlySpan<char> a, ReadOnlySpan<char> b) => Concat(a, b, default(ReadOnlySpan<char>));
        public static string Concat(ReadOnlySpan<char> a, ReadOnlySpan<char> b, ReadOnlySpan<char> c) => Concat(a, b, c, default(ReadOnlySpan<char>));
        public static string Concat(ReadOnlySpan<char> a, ReadOnlySpan<char> b, ReadOnlySpan<char> c, ReadOnlySpan<char> d) =>
            new StringBuilder(a.Length + b.Length + c.Length + d.Length).Append(a).Append(b).Append(c).Append(d).ToString();
        public static string Concat(ReadOnlySpan<string> values) => string.Concat(values.ToArray());
        public static string Concat(ReadOnlySpan<object> values) => string.Concat(values.ToArray());

        public static string Format(string format, ReadOnlySpan<object> args) => string.Format(format, args.ToArray());
        public static string Format(IFormatProvider provider, string format, ReadOnlySpan<object> args) => string.Format(provider, format, args.ToArray());

        public static string Join(char separator, ReadOnlySpan<string> values) => string.Join(separator, values.ToArray());
        public static string Join(char separator, ReadOnlySpan<object> values) => string.Join(separator, values.ToArray());
        public static string Join(string separator, ReadOnlySpan<string> values) => string.Join(separator, values.ToArray());
        public static string Join(string separator, ReadOnlySpan<object> values) => string.Join(separator, values.ToArray());

        // The library has this, but refuses the end of the string.
        public static string Remove(string self, int startIndex) => startIndex == self.Length ? self : self.Remove(startIndex);

        public static void CopyTo(string self, Span<char> destination) => self.AsSpan().CopyTo(destination);
        public static bool TryCopyTo(string self, Span<char> destination) => self.AsSpan().TryCopyTo(destination);

        public static string ReplaceLineEndings(string self) => ReplaceLineEndings(self, Environment.NewLine);
        public static string ReplaceLineEndings(string self, string replacementText) => string.Join(
            replacementText ?? throw new ArgumentNullException(nameof(replacementText)),
            self.Split(new[] { "\r\n", "\r", "\n", "\f", "\u0085", "\u2028", "\u2029" }, StringSplitOptions.None));

        public static string[] Split(string self, ReadOnlySpan<char> separators) => self.Split(separators.ToArray());

        // The library has the other forms, but they do not know TrimEntries.
        public static string[] Split(string self, char separator, StringSplitOptions options) => Split(self, separator, int.MaxValue, options);
        public static string[] Split(string self, char[] separators, StringSplitOptions options) => Split(self, separators, int.MaxValue, options);
        public static string[] Split(string self, string separator, StringSplitOptions options) => Split(self, separator, int.MaxValue, options);
        public static string[] Split(string self, string[] separators, StringSplitOptions options) => Split(self, separators, int.MaxValue, options);
        public static string[] Split(string self, char separator, int count, StringSplitOptions options) =>
            (options & TrimEntries) == 0 ? self.Split(separator, count, options) : Split(self, new[] { separator }, count, options);
        public static string[] Split(string self, char[] separators, int count, StringSplitOptions options) =>
            SplitAndTrim((most, how) => self.Split(separators, most, how), count, options);
        public static string[] Split(string self, string separator, int count, StringSplitOptions options) =>
            SplitAndTrim((most, how) => self.Split(separator, most, how), count, options);
        public static string[] Split(string self, string[] separators, int count, StringSplitOptions options) =>
            SplitAndTrim((most, how) => self.Split(separators, most, how), count, options);

        static string[] SplitAndTrim(Func<int, StringSplitOptions, string[]> split, int count, StringSplitOptions options)
        {
            if ((options & TrimEntries) == 0) return split(count, options);
            options &= ~TrimEntries;
            if (options != StringSplitOptions.RemoveEmptyEntries) return Array.ConvertAll(split(count, options), part => part.Trim());
            if (count > 1 && count < int.MaxValue)
            {
                // Blank entries do not count towards the limit.
                string[] all = split(int.MaxValue, StringSplitOptions.None);
                int wanted = count;
                for (count = 0; count < all.Length && wanted > 0; count++)
                    if (!string.IsNullOrWhiteSpace(all[count])) wanted--;
            }
            return Array.FindAll(SplitAndTrim(split, count, TrimEntries), part => part.Length > 0);
        }
    }

    public static partial class StringBuilderMembers
    {
        public static StringBuilder AppendFormat(StringBuilder self, string format, ReadOnlySpan<object> args) => self.AppendFormat(format, args.ToArray());
        public static StringBuilder AppendFormat(StringBuilder self, IFormatProvider provider, string format, ReadOnlySpan<object> args) =>
            self.AppendFormat(provider, format, args.ToArray());
        public static StringBuilder AppendJoin(StringBuilder self, char separator, ReadOnlySpan<string> values) => self.AppendJoin(separator, values.ToArray());
        public static StringBuilder AppendJoin(StringBuilder self, char separator, ReadOnlySpan<object> values) => self.AppendJoin(separator, values.ToArray());
        public static StringBuilder AppendJoin(StringBuilder self, string separator, ReadOnlySpan<string> values) => self.AppendJoin(separator, values.ToArray());
        public static StringBuilder AppendJoin(StringBuilder self, string separator, ReadOnlySpan<object> values) => self.AppendJoin(separator, values.ToArray());
    }

    public static class CharMembers
    {
        public static bool IsBetween(char c, char first, char last) => (uint)(c - first) <= (uint)(last - first);
        public static bool IsAscii(char c) => c <= 0x7f;
        public static bool IsAsciiDigit(char c) => IsBetween(c, '0', '9');
        public static bool IsAsciiHexDigit(char c) => IsAsciiDigit(c) || IsBetween(c, 'a', 'f') || IsBetween(c, 'A', 'F');
        public static bool IsAsciiLetter(char c) => IsAsciiLetterLower(c) || IsAsciiLetterUpper(c);
        public static bool IsAsciiLetterLower(char c) => IsBetween(c, 'a', 'z');
        public static bool IsAsciiLetterUpper(char c) => IsBetween(c, 'A', 'Z');
        public static bool IsAsciiLetterOrDigit(char c) => IsAsciiLetter(c) || IsAsciiDigit(c);
    }

    public static class ConvertMembers
    {
        public static string ToHexString(byte[] inArray) => BitConverter.ToString(inArray).Replace("-", "");
        public static string ToHexString(ReadOnlySpan<byte> bytes) => ToHexString(bytes.ToArray());
        public static string ToHexStringLower(byte[] inArray) => ToHexString(inArray).ToLowerInvariant();
        public static string ToHexStringLower(ReadOnlySpan<byte> bytes) => ToHexStringLower(bytes.ToArray());

        public static byte[] FromHexString(string s)
        {
            if (s == null) throw new ArgumentNullException(nameof(s));
            if (s.Length % 2 != 0 || !Array.TrueForAll(s.ToCharArray(), CharMembers.IsAsciiHexDigit))
                throw new FormatException("The input is not a valid hex string.");
            var bytes = new byte[s.Length / 2];
            for (int i = 0; i < bytes.Length; i++) bytes[i] = Convert.ToByte(s.Substring(2 * i, 2), 16);
            return bytes;
        }
    }

    public static class ConsoleMembers
    {
        public static void Write(ReadOnlySpan<char> value) => Console.Write(value.ToString());
        public static void WriteLine(ReadOnlySpan<char> value) => Console.WriteLine(value.ToString());
        public static void Write(string format, ReadOnlySpan<object> args) => Console.Write(format, args.ToArray());
        public static void WriteLine(string format, ReadOnlySpan<object> args) => Console.WriteLine(format, args.ToArray());

        // The library would start the output with the byte order mark of Encoding.UTF8.
        public static void set_OutputEncoding(Encoding value) => Console.OutputEncoding = value is UTF8Encoding ? new UTF8Encoding(false) : value;
    }

    public static class TextWriterMembers
    {
        public static void Write(TextWriter self, StringBuilder value) => self.Write(value?.ToString());
        public static void WriteLine(TextWriter self, StringBuilder value) => self.WriteLine(value?.ToString());
        public static void Write(TextWriter self, string format, ReadOnlySpan<object> args) => self.Write(format, args.ToArray());
        public static void WriteLine(TextWriter self, string format, ReadOnlySpan<object> args) => self.WriteLine(format, args.ToArray());
    }

    public static class RegexMembers
    {
        public static int Count(Regex self, string input) => self.Matches(input).Count;
        public static int Count(string input, string pattern) => Regex.Matches(input, pattern).Count;
    }

    public static class CaptureMembers
    {
        public static ReadOnlySpan<char> get_ValueSpan(Capture self) => self.Value.AsSpan();
    }

    public static class GroupCollectionMembers
    {
        public static IEnumerable<Group> get_Values(GroupCollection self) => self.Cast<Group>();
    }
}
