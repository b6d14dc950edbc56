// Files, clocks, types and the platform.
using System;
using System.Diagnostics;
using System.IO;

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

    public static class StopwatchMembers
    {
        public static TimeSpan GetElapsedTime(long start) => GetElapsedTime(start, Stopwatch.GetTimestamp());
        public static TimeSpan GetElapsedTime(long start, long end) => new TimeSpan((long)((end - start) * ((double)TimeSpan.TicksPerSecond / Stopwatch.Frequency)));
    }

    public static class EnvironmentMembers
    {
        public static long get_TickCount64() => StopwatchMembers.GetElapsedTime(0).Ticks / TimeSpan.TicksPerMillisecond;
    }

    // rgctx runs on Linux alone.
    public static class OperatingSystemMembers
    {
        public static bool IsLinux() => true;
        public static bool IsMacOS() => false;
        public static bool IsWindows() => false;
    }

    public static class TypeMembers
    {
        public static bool IsAssignableTo(Type self, Type target) => target != null && target.IsAssignableFrom(self);
    }
}
