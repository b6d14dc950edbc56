// Files, hashes, clocks, types and the platform.
using System;
using System.Diagnostics;
using System.IO;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Security.Cryptography;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Rgctx
{
    public static class PathMembers
    {
        public static bool Exists(string path) => File.Exists(path) || Directory.Exists(path);
        public static string Combine(ReadOnlySpan<string> paths) => Path.Combine(paths.ToArray());
        public static string Join(string a, string b) => Path.Join(a.AsSpan(), b.AsSpan());
        public static string Join(string a, string b, string c) => Join(Join(a, b), c);
        public static string Join(string a, string b, string c, string d) => Join(Join(a, b, c), d);

        public static string Join(ReadOnlySpan<string> paths)
        {
            string joined = "";
            for (int i = 0; i < paths.Length; i++) joined = Join(joined, paths[i]);
            return joined;
        }
    }

    public static class FileMembers
    {
        public static void Move(string source, string destination, bool overwrite)
        {
            if (!overwrite || !File.Exists(source) || !File.Exists(destination)) File.Move(source, destination);
            else if (Path.GetFullPath(source) != Path.GetFullPath(destination)) File.Replace(source, destination, null);
        }
    }

    public static class StreamMembers
    {
        public static void ReadExactly(Stream self, byte[] buffer, int offset, int count) => ReadExactly(self, new Span<byte>(buffer, offset, count));

        public static void ReadExactly(Stream self, Span<byte> buffer)
        {
            for (int read; !buffer.IsEmpty; buffer = buffer.Slice(read))
                if ((read = self.Read(buffer)) == 0) throw new EndOfStreamException();
        }
    }

    // The library has these constructors, but not the defaults that `leaveOpen: true` alone passes for the rest.
    public static class StreamReaderMembers
    {
        public static void Constructor(StreamReader self, Stream stream, Encoding encoding, bool detectEncoding, int bufferSize, bool leaveOpen) =>
            Original.Construct<StreamReader>(self, new[] { typeof(Stream), typeof(Encoding), typeof(bool), typeof(int), typeof(bool) },
                stream, encoding ?? Encoding.UTF8, detectEncoding, bufferSize == -1 ? 1024 : bufferSize, leaveOpen);
    }

    public static class StreamWriterMembers
    {
        public static void Constructor(StreamWriter self, Stream stream, Encoding encoding, int bufferSize, bool leaveOpen) =>
            Original.Construct<StreamWriter>(self, new[] { typeof(Stream), typeof(Encoding), typeof(int), typeof(bool) },
                stream, encoding ?? new UTF8Encoding(false, true), bufferSize == -1 ? 1024 : bufferSize, leaveOpen);
    }

    static class Original
    {
        // C# has no other way to run a constructor on an object that exists.
        public static void Construct<T>(T self, Type[] types, params object[] arguments) =>
            typeof(T).GetConstructor(types).Invoke(self, BindingFlags.DoNotWrapExceptions, null, arguments, null);
    }

    // A read that has begun is not cancelled.
    public static class TextReaderMembers
    {
        public static ValueTask<string> ReadLineAsync(TextReader self, CancellationToken token) =>
            new ValueTask<string>(token.IsCancellationRequested ? Task.FromCanceled<string>(token) : self.ReadLineAsync());
        public static Task<string> ReadToEndAsync(TextReader self, CancellationToken token) =>
            token.IsCancellationRequested ? Task.FromCanceled<string>(token) : self.ReadToEndAsync();
    }

    public static class SHA256Members
    {
        public static byte[] HashData(ReadOnlySpan<byte> source) => HashData(source.ToArray());

        public static byte[] HashData(byte[] source)
        {
            using (var hash = new SHA256Managed()) return hash.ComputeHash(source);
        }
    }

    public static class MD5Members
    {
        public static byte[] HashData(ReadOnlySpan<byte> source) => HashData(source.ToArray());

        public static byte[] HashData(byte[] source)
        {
            using (var hash = new MD5CryptoServiceProvider()) return hash.ComputeHash(source);
        }
    }

    public static class RandomNumberGeneratorMembers
    {
        public static byte[] GetBytes(int count)
        {
            ArgumentOutOfRangeExceptionMembers.ThrowIfNegative(count, nameof(count));
            var bytes = new byte[count];
            using (var generator = new RNGCryptoServiceProvider()) generator.GetBytes(bytes);
            return bytes;
        }
    }

    public static class StopwatchMembers
    {
        public static TimeSpan GetElapsedTime(long start) => GetElapsedTime(start, Stopwatch.GetTimestamp());
        public static TimeSpan GetElapsedTime(long start, long end) => new TimeSpan((long)((end - start) * ((double)TimeSpan.TicksPerSecond / Stopwatch.Frequency)));
    }

    public static class EnvironmentMembers
    {
        public static long get_TickCount64() => StopwatchMembers.GetElapsedTime(0).Ticks / TimeSpan.TicksPerMillisecond;
        public static int get_ProcessId() => getpid();

        [DllImport("libc")]
        static extern int getpid();
    }

    // rgctx runs on Linux alone.
    public static class OperatingSystemMembers
    {
        public static bool IsLinux() => true;
        public static bool IsMacOS() => false;
        public static bool IsWindows() => false;
    }

    public static class MethodInfoMembers
    {
        public static T CreateDelegate<T>(MethodInfo self) => (T)(object)self.CreateDelegate(typeof(T));
        public static T CreateDelegate<T>(MethodInfo self, object target) => (T)(object)self.CreateDelegate(typeof(T), target);
    }

    public static class TypeMembers
    {
        public static bool IsAssignableTo(Type self, Type target) => target != null && target.IsAssignableFrom(self);
    }
}
