// Spans cut into fields and lines. foreach disposes of these enumerators, and in C# 7 a struct that holds a span
// cannot have an interface, so each works on a copy.
using System;
using System.Text;

namespace System.Text
{
    public struct SpanLineEnumerator : IDisposable
    {
        readonly string text;
        int start, length, next;

        internal SpanLineEnumerator(string text) : this() { this.text = text; }

        public ReadOnlySpan<char> Current => text.AsSpan(start, length);
        public SpanLineEnumerator GetEnumerator() => this;
        public void Dispose() { }

        public bool MoveNext()
        {
            if (next > text.Length) return false;
            ReadOnlySpan<char> rest = text.AsSpan(start = next);
            length = rest.IndexOfAny("\r\n\f\u0085\u2028\u2029".AsSpan());
            if (length < 0) length = rest.Length;
            next += length + (rest.Slice(length).StartsWith("\r\n".AsSpan()) ? 2 : 1);
            return true;
        }
    }
}

namespace Rgctx
{
    public static partial class MemoryExtensionsMembers
    {
        public static SpanLineEnumerator EnumerateLines(ReadOnlySpan<char> text) => new SpanLineEnumerator(text.ToString());
        public static SpanSplitEnumerator<T> Split<T>(ReadOnlySpan<T> source, T separator) where T : IEquatable<T> =>
            new SpanSplitEnumerator<T>(source.ToArray(), new[] { separator });
        public static SpanSplitEnumerator<T> Split<T>(ReadOnlySpan<T> source, ReadOnlySpan<T> separator) where T : IEquatable<T> =>
            new SpanSplitEnumerator<T>(source.ToArray(), separator.ToArray());

        public struct SpanSplitEnumerator<T> : IDisposable where T : IEquatable<T>
        {
            readonly T[] source, separator;
            int start, end, next;

            internal SpanSplitEnumerator(T[] source, T[] separator) : this()
            {
                this.source = source;
                this.separator = separator;
            }

            public Range Current => new Range(start, end);
            public SpanSplitEnumerator<T> GetEnumerator() => this;
            public void Dispose() { }

            public bool MoveNext()
            {
                if (next > source.Length) return false;
                int length = separator.Length == 0 ? -1 : source.AsSpan(next).IndexOf(new ReadOnlySpan<T>(separator));
                start = next;
                end = length < 0 ? source.Length : start + length;
                next = end + (length < 0 ? 1 : separator.Length);
                return true;
            }
        }
    }
}
