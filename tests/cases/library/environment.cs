// Variables, the machine, clocks, time zones and random bytes.
using System;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Security.Cryptography;
using System.Threading;

static class Program
{
    static void Variables()
    {
        Environment.SetEnvironmentVariable("GRÜSSE", "für dich");
        Console.WriteLine(Environment.ExpandEnvironmentVariables("%GRÜSSE%") == "für dich");
        Console.WriteLine(Environment.GetEnvironmentVariables().Contains("GRÜSSE"));
        Environment.SetEnvironmentVariable("GRÜSSE", "");
        Console.WriteLine(Environment.GetEnvironmentVariable("GRÜSSE") ?? "removed");
    }

    static void Machine()
    {
        Console.WriteLine(Path.GetExtension(Environment.GetCommandLineArgs().Single()));
        Console.WriteLine(Environment.OSVersion.Platform + " " + RuntimeInformation.IsOSPlatform(OSPlatform.Linux));
        Console.WriteLine(RuntimeInformation.ProcessArchitecture == (IntPtr.Size == 8 ? Architecture.X64 : Architecture.X86));
        Console.WriteLine(Environment.MachineName == File.ReadAllText("/proc/sys/kernel/hostname").Trim());
        Console.WriteLine(Environment.UserName.Length > 0 && Environment.SystemPageSize >= 4096);
        Console.WriteLine("debugger " + Debugger.IsAttached);
    }

    static void Time()
    {
        Stopwatch watch = Stopwatch.StartNew();
        int ticks = Environment.TickCount;
        Thread.Sleep(20);
        Console.WriteLine(watch.ElapsedMilliseconds >= 19 && Environment.TickCount - ticks >= 10);
        Console.WriteLine(DateTime.UtcNow.Year > 2020 && DateTime.Now.Kind == DateTimeKind.Local);

        var summer = new DateTime(2020, 7, 1, 12, 0, 0, DateTimeKind.Utc);
        TimeZoneInfo berlin = TimeZoneInfo.FindSystemTimeZoneById("Europe/Berlin");
        Console.WriteLine(TimeZoneInfo.ConvertTimeFromUtc(summer, berlin).ToString("F", CultureInfo.InvariantCulture));
    }

    static void Randomness()
    {
        byte[] first = new byte[32], second = new byte[32];
        using (var generator = new RNGCryptoServiceProvider()) {
            generator.GetBytes(first);
            generator.GetBytes(second);
        }
        Console.WriteLine(!first.SequenceEqual(second) && Guid.NewGuid() != Guid.NewGuid());
    }

    static void Main()
    {
        Variables();
        Machine();
        Time();
        Randomness();
    }
}
