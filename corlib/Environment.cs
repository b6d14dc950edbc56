// The process and its clock.
using System.Runtime.CompilerServices;

namespace System
{
    public static class Environment
    {
        public static extern int ExitCode
        {
            [MethodImpl(MethodImplOptions.InternalCall)] get;
            [MethodImpl(MethodImplOptions.InternalCall)] set;
        }

        public static extern int ProcessorCount { [MethodImpl(MethodImplOptions.InternalCall)] get; }
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern void Exit(int exitCode);

        public static int TickCount => (int)(Diagnostics.Stopwatch.GetTimestamp() / TimeSpan.TicksPerMillisecond);
        public static string NewLine => "\n";
        public static bool Is64BitProcess => IntPtr.Size == 8;
        public static int CurrentManagedThreadId => Threading.Thread.CurrentThread.ManagedThreadId;
    }

    public struct TimeSpan
    {
        public const long TicksPerMillisecond = 10000, TicksPerSecond = 1000 * TicksPerMillisecond;

        public TimeSpan(long ticks) { Ticks = ticks; }

        public long Ticks { get; }
        public double TotalMilliseconds => (double)Ticks / TicksPerMillisecond;
        public double TotalSeconds => (double)Ticks / TicksPerSecond;
        public static TimeSpan FromMilliseconds(double value) =>
            new TimeSpan(checked((long)Math.Round(value) * TicksPerMillisecond));
        public static TimeSpan FromSeconds(double value) => FromMilliseconds(value * 1000);

        internal int AsTimeout => checked((int)(Ticks / TicksPerMillisecond));
    }
}

namespace System.Diagnostics
{
    public class Stopwatch
    {
        public static readonly long Frequency = TimeSpan.TicksPerSecond;
        public static readonly bool IsHighResolution = true;
        long started, banked;

        [MethodImpl(MethodImplOptions.InternalCall)] public static extern long GetTimestamp();

        public bool IsRunning { get; private set; }
        public long ElapsedTicks => IsRunning ? banked + (GetTimestamp() - started) : banked;
        public long ElapsedMilliseconds => ElapsedTicks / TimeSpan.TicksPerMillisecond;
        public TimeSpan Elapsed => new TimeSpan(ElapsedTicks);

        public void Start() => Set(ElapsedTicks, true);
        public void Stop() => Set(ElapsedTicks, false);
        public void Reset() => Set(0, false);
        public void Restart() => Set(0, true);

        public static Stopwatch StartNew()
        {
            var watch = new Stopwatch();
            watch.Start();
            return watch;
        }

        void Set(long elapsed, bool running)
        {
            banked = elapsed;
            started = GetTimestamp();
            IsRunning = running;
        }
    }
}
