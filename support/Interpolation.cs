// The handlers that interpolated strings are compiled to. All of them write to a StringBuilder.
#define DEBUG
using System;
using System.Runtime.CompilerServices;
using System.Text;

namespace System.Runtime.CompilerServices
{
    public struct DefaultInterpolatedStringHandler
    {
        const int GuessedLengthOfValue = 11;

        readonly StringBuilder text;
        readonly IFormatProvider provider;
        readonly ICustomFormatter formatter;

        public DefaultInterpolatedStringHandler(int literalLength, int formattedCount)
        {
            text = new StringBuilder(literalLength + formattedCount * GuessedLengthOfValue);
            provider = null;
            formatter = null;
        }

        public DefaultInterpolatedStringHandler(int literalLength, int formattedCount, IFormatProvider provider)
            : this(new StringBuilder(literalLength + formattedCount * GuessedLengthOfValue), provider) { }

        public DefaultInterpolatedStringHandler(int literalLength, int formattedCount, IFormatProvider provider, Span<char> initialBuffer)
            : this(literalLength, formattedCount, provider) { }

        internal DefaultInterpolatedStringHandler(StringBuilder text, IFormatProvider provider)
        {
            this.text = text;
            this.provider = provider;
            formatter = provider?.GetFormat(typeof(ICustomFormatter)) as ICustomFormatter;
        }

        public void AppendLiteral(string value) => text.Append(value);
        public void AppendFormatted(string value) => AppendFormatted<string>(value, 0, null);
        public void AppendFormatted(string value, int alignment, string format) => AppendFormatted<string>(value, alignment, format);
        public void AppendFormatted(object value, int alignment, string format) => AppendFormatted<object>(value, alignment, format);
        public void AppendFormatted(ReadOnlySpan<char> value) => text.Append(value);
        public void AppendFormatted(ReadOnlySpan<char> value, int alignment, string format) => Align(value.ToString(), alignment);
        public void AppendFormatted<T>(T value) => AppendFormatted<T>(value, 0, null);
        public void AppendFormatted<T>(T value, string format) => AppendFormatted<T>(value, 0, format);
        public void AppendFormatted<T>(T value, int alignment) => AppendFormatted<T>(value, alignment, null);
        public void AppendFormatted<T>(T value, int alignment, string format) => Align(Format(value, format) ?? "", alignment);

        public override string ToString() => text == null ? "" : text.ToString();

        public string ToStringAndClear()
        {
            string result = ToString();
            this = default(DefaultInterpolatedStringHandler);
            return result;
        }

        string Format(object value, string format)
        {
            if (formatter != null) return formatter.Format(format, value, provider);
            return value is IFormattable formattable ? formattable.ToString(format, provider) : value?.ToString();
        }

        void Align(string value, int width)
        {
            if (width > value.Length) text.Append(' ', width - value.Length);
            text.Append(value);
            if (-width > value.Length) text.Append(' ', -width - value.Length);
        }
    }
}

namespace Rgctx
{
    public static partial class StringMembers
    {
        public static string Create(IFormatProvider provider, ref DefaultInterpolatedStringHandler handler) => handler.ToStringAndClear();
        public static string Create(IFormatProvider provider, Span<char> buffer, ref DefaultInterpolatedStringHandler handler) => handler.ToStringAndClear();
    }

    public static partial class StringBuilderMembers
    {
        // The handler has appended the text by the time that these are called.
        public static StringBuilder Append(StringBuilder self, ref AppendInterpolatedStringHandler handler) => self;
        public static StringBuilder Append(StringBuilder self, IFormatProvider provider, ref AppendInterpolatedStringHandler handler) => self;
        public static StringBuilder AppendLine(StringBuilder self, ref AppendInterpolatedStringHandler handler) => self.AppendLine();
        public static StringBuilder AppendLine(StringBuilder self, IFormatProvider provider, ref AppendInterpolatedStringHandler handler) => self.AppendLine();

        public struct AppendInterpolatedStringHandler
        {
            DefaultInterpolatedStringHandler inner;

            public AppendInterpolatedStringHandler(int literalLength, int formattedCount, StringBuilder builder)
                : this(literalLength, formattedCount, builder, null) { }

            public AppendInterpolatedStringHandler(int literalLength, int formattedCount, StringBuilder builder, IFormatProvider provider)
            {
                inner = new DefaultInterpolatedStringHandler(builder, provider);
            }

            public void AppendLiteral(string value) => inner.AppendLiteral(value);
            public void AppendFormatted(string value) => inner.AppendFormatted(value);
            public void AppendFormatted(string value, int alignment, string format) => inner.AppendFormatted(value, alignment, format);
            public void AppendFormatted(object value, int alignment, string format) => inner.AppendFormatted(value, alignment, format);
            public void AppendFormatted(ReadOnlySpan<char> value) => inner.AppendFormatted(value);
            public void AppendFormatted(ReadOnlySpan<char> value, int alignment, string format) => inner.AppendFormatted(value, alignment, format);
            public void AppendFormatted<T>(T value) => inner.AppendFormatted(value);
            public void AppendFormatted<T>(T value, string format) => inner.AppendFormatted(value, format);
            public void AppendFormatted<T>(T value, int alignment) => inner.AppendFormatted(value, alignment);
            public void AppendFormatted<T>(T value, int alignment, string format) => inner.AppendFormatted<T>(value, alignment, format);
        }
    }

    public static class DebugMembers
    {
        public static void Assert(bool condition, ref AssertInterpolatedStringHandler message) =>
            System.Diagnostics.Debug.Assert(condition, message.inner.ToStringAndClear());

        public struct AssertInterpolatedStringHandler
        {
            internal DefaultInterpolatedStringHandler inner;

            public AssertInterpolatedStringHandler(int literalLength, int formattedCount, bool condition, out bool shouldAppend)
            {
                shouldAppend = !condition;
                inner = condition ? default(DefaultInterpolatedStringHandler) : new DefaultInterpolatedStringHandler(literalLength, formattedCount);
            }

            public void AppendLiteral(string value) => inner.AppendLiteral(value);
            public void AppendFormatted(string value) => inner.AppendFormatted(value);
            public void AppendFormatted(string value, int alignment, string format) => inner.AppendFormatted(value, alignment, format);
            public void AppendFormatted(object value, int alignment, string format) => inner.AppendFormatted(value, alignment, format);
            public void AppendFormatted(ReadOnlySpan<char> value) => inner.AppendFormatted(value);
            public void AppendFormatted(ReadOnlySpan<char> value, int alignment, string format) => inner.AppendFormatted(value, alignment, format);
            public void AppendFormatted<T>(T value) => inner.AppendFormatted(value);
            public void AppendFormatted<T>(T value, string format) => inner.AppendFormatted(value, format);
            public void AppendFormatted<T>(T value, int alignment) => inner.AppendFormatted(value, alignment);
            public void AppendFormatted<T>(T value, int alignment, string format) => inner.AppendFormatted<T>(value, alignment, format);
        }
    }
}
