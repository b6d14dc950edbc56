// Times, lengths and locks beyond 32 bits, and the modes that a copy gets. Expected output from .NET.
// Before: for mode in 2755 1644 6711 400; do echo data > $mode && chmod $mode $mode; done
// Before: echo old > marked && chmod 4777 marked && touch -d '2100-01-02 UTC' future
using System;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;

static class Program {
    [DllImport("libc")] static extern int system(string command);

    static void Times() {
        File.WriteAllText("file", "");
        Directory.CreateDirectory("folder");
        foreach (int year in new[] { 1950, 1969, 2037, 2039, 2107, 2300 }) {
            var time = new DateTime(year, 12, 31, 23, 59, 59, 250, DateTimeKind.Utc);
            File.SetLastWriteTimeUtc("file", time);
            File.SetLastAccessTimeUtc("file", time.AddDays(-1));
            Directory.SetLastWriteTimeUtc("folder", time);
            Console.Write("{0}: {1} ", year, File.GetLastAccessTimeUtc("file") == time.AddDays(-1));
            File.Copy("file", "copy", true);
            Console.WriteLine(string.Join(" ", new[] { "file", "copy", "folder" }.Select(name => File.GetLastWriteTimeUtc(name) == time)));
        }
        Console.WriteLine(new DirectoryInfo(".").GetFiles("future").Single().LastWriteTimeUtc.Year);
    }

    static void Offsets() {
        const long Far = 5L << 30;
        using (var stream = File.Create("large")) {
            stream.SetLength(Far + 10);
            stream.Position = Far;
            stream.WriteByte(7);
            stream.Seek(-10, SeekOrigin.End);
            Console.WriteLine("{0} {1} {2} {3}", stream.Position, stream.ReadByte(), stream.Length, new FileInfo("large").Length);
            stream.Lock(Far, Far);
            string locks = "grep -c '" + Far + " " + (2 * Far - 1) + "$' /proc/$PPID/fdinfo/" + stream.SafeFileHandle.DangerousGetHandle();
            system(locks);
            stream.Unlock(Far, Far);
            system(locks);
        }
        using (var stream = File.OpenRead("large")) {
            stream.Lock(Far, 1);
            Console.WriteLine("a reader may lock");
        }
    }

    static void Modes() {
        foreach (string name in new[] { "2755", "1644", "6711", "400" }) File.Copy(name, "copy-of-" + name);
        File.Copy("1644", "marked", true);
        system("stat -c '%n %a' copy-of-* marked");
    }

    static void Main() {
        Times();
        Offsets();
        Modes();
    }
}
