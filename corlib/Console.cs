// Standard output and standard error. Nothing is buffered: each call is one write of UTF-8.
using System.IO;
using System.Runtime.CompilerServices;
using System.Threading;

namespace System
{
    public static class Console
    {
        public static TextWriter Out => ConsoleWriter.Out;
        public static TextWriter Error => ConsoleWriter.Error;

        public static void Write(string value) => MonoIO.WriteText(MonoIO.ConsoleOutput, value, false);
        public static void WriteLine(string value) => MonoIO.WriteText(MonoIO.ConsoleOutput, value, true);
        public static void WriteLine() => WriteLine("");

        public static void Write(object value) => Write(value?.ToString());
        public static void Write(bool value) => Write(value.ToString());
        public static void Write(char value) => Write(value.ToString());
        public static void Write(int value) => Write(value.ToString());
        public static void Write(uint value) => Write(value.ToString());
        public static void Write(long value) => Write(value.ToString());
        public static void Write(ulong value) => Write(value.ToString());
        public static void Write(float value) => Write(value.ToString());
        public static void Write(double value) => Write(value.ToString());
        public static void Write(char[] buffer) => Write(new string(buffer));
        public static void Write(string format, object a) => Write(string.Format(format, a));
        public static void Write(string format, object a, object b) => Write(string.Format(format, a, b));
        public static void Write(string format, object a, object b, object c) => Write(string.Format(format, a, b, c));
        public static void Write(string format, params object[] args) => Write(string.Format(format, args));

        public static void WriteLine(object value) => WriteLine(value?.ToString());
        public static void WriteLine(bool value) => WriteLine(value.ToString());
        public static void WriteLine(char value) => WriteLine(value.ToString());
        public static void WriteLine(int value) => WriteLine(value.ToString());
        public static void WriteLine(uint value) => WriteLine(value.ToString());
        public static void WriteLine(long value) => WriteLine(value.ToString());
        public static void WriteLine(ulong value) => WriteLine(value.ToString());
        public static void WriteLine(float value) => WriteLine(value.ToString());
        public static void WriteLine(double value) => WriteLine(value.ToString());
        public static void WriteLine(char[] buffer) => WriteLine(new string(buffer));
        public static void WriteLine(string format, object a) => WriteLine(string.Format(format, a));
        public static void WriteLine(string format, object a, object b) => WriteLine(string.Format(format, a, b));
        public static void WriteLine(string format, object a, object b, object c) =>
            WriteLine(string.Format(format, a, b, c));
        public static void WriteLine(string format, params object[] args) => WriteLine(string.Format(format, args));
    }
}

namespace System.IO
{
    public abstract class TextWriter : MarshalByRefObject, IDisposable
    {
        public virtual void Flush() { }
        public void Dispose() => Flush();

        public abstract void Write(string value);
        public virtual void WriteLine(string value) => Write(value + "\n");
        public virtual void WriteLine() => WriteLine("");

        public virtual void Write(object value) => Write(value?.ToString());
        public virtual void Write(bool value) => Write(value.ToString());
        public virtual void Write(char value) => Write(value.ToString());
        public virtual void Write(int value) => Write(value.ToString());
        public virtual void Write(uint value) => Write(value.ToString());
        public virtual void Write(long value) => Write(value.ToString());
        public virtual void Write(ulong value) => Write(value.ToString());
        public virtual void Write(float value) => Write(value.ToString());
        public virtual void Write(double value) => Write(value.ToString());
        public virtual void Write(char[] buffer) => Write(new string(buffer));
        public virtual void Write(string format, object a) => Write(string.Format(format, a));
        public virtual void Write(string format, object a, object b) => Write(string.Format(format, a, b));
        public virtual void Write(string format, object a, object b, object c) => Write(string.Format(format, a, b, c));
        public virtual void Write(string format, params object[] args) => Write(string.Format(format, args));

        public virtual void WriteLine(object value) => WriteLine(value?.ToString());
        public virtual void WriteLine(bool value) => WriteLine(value.ToString());
        public virtual void WriteLine(char value) => WriteLine(value.ToString());
        public virtual void WriteLine(int value) => WriteLine(value.ToString());
        public virtual void WriteLine(uint value) => WriteLine(value.ToString());
        public virtual void WriteLine(long value) => WriteLine(value.ToString());
        public virtual void WriteLine(ulong value) => WriteLine(value.ToString());
        public virtual void WriteLine(float value) => WriteLine(value.ToString());
        public virtual void WriteLine(double value) => WriteLine(value.ToString());
        public virtual void WriteLine(char[] buffer) => WriteLine(new string(buffer));
        public virtual void WriteLine(string format, object a) => WriteLine(string.Format(format, a));
        public virtual void WriteLine(string format, object a, object b) => WriteLine(string.Format(format, a, b));
        public virtual void WriteLine(string format, object a, object b, object c) =>
            WriteLine(string.Format(format, a, b, c));
        public virtual void WriteLine(string format, params object[] args) => WriteLine(string.Format(format, args));
    }

    sealed class ConsoleWriter : TextWriter
    {
        public static readonly TextWriter Out = new ConsoleWriter(MonoIO.ConsoleOutput);
        public static readonly TextWriter Error = new ConsoleWriter(MonoIO.ConsoleError);
        readonly IntPtr handle;

        ConsoleWriter(IntPtr handle) { this.handle = handle; }

        public override void Write(string value) => MonoIO.WriteText(handle, value, false);
    }

    enum MonoIOError { ERROR_SUCCESS }

    static class MonoIO
    {
        public static extern IntPtr ConsoleOutput { [MethodImpl(MethodImplOptions.InternalCall)] get; }
        public static extern IntPtr ConsoleError { [MethodImpl(MethodImplOptions.InternalCall)] get; }
        [MethodImpl(MethodImplOptions.InternalCall)]
        static extern int Write(IntPtr handle, byte[] src, int src_offset, int count, out MonoIOError error);

        // The runtime throws if the text cannot be written.
        public static void WriteText(IntPtr handle, string text, bool endLine)
        {
            text = text ?? "";
            var bytes = new byte[checked(3 * text.Length + 1)];
            int count = Encode(text, bytes);
            if (endLine) bytes[count++] = (byte)'\n';

            // A type's object serves as the lock, so that the first line of output waits for no static constructor.
            Monitor.Enter(typeof(MonoIO));
            try {
                MonoIOError error;
                for (int done = 0, written = 1; done < count && written > 0; done += written)
                    written = Write(handle, bytes, done, count - done, out error);
            } finally {
                Monitor.Exit(typeof(MonoIO));
            }
        }

        static int Encode(string text, byte[] bytes)
        {
            int count = 0;
            for (int i = 0; i < text.Length; i++) {
                if (text[i] < 0x80) bytes[count++] = (byte)text[i];
                else count = EncodeWide(text, ref i, bytes, count);
            }
            return count;
        }

        static int EncodeWide(string text, ref int i, byte[] bytes, int count)
        {
            int point = text[i];
            if (char.IsHighSurrogate(text[i]) && i + 1 < text.Length && char.IsLowSurrogate(text[i + 1]))
                point = 0x10000 + ((point & 0x3ff) << 10) + (text[++i] & 0x3ff);
            else if (point >= 0xd800 && point <= 0xdfff) point = 0xfffd;
            int trailing = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
            bytes[count++] = (byte)((0xff80 >> trailing) | (point >> (6 * trailing)));
            while (trailing-- > 0) bytes[count++] = (byte)(0x80 | ((point >> (6 * trailing)) & 0x3f));
            return count;
        }
    }
}
