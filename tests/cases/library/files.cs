// Files and directories: modes, sharing, times, attributes, listings and the exceptions of each failure.
using System;
using System.IO;

static class Program {
    static void Try(string what, Action action) {
        try { action(); Console.WriteLine(what + ": done"); } catch (Exception e) { Console.WriteLine(what + ": " + e.GetType().Name); }
    }

    static void Streams(string file) {
        using (var stream = new FileStream(file, FileMode.CreateNew, FileAccess.ReadWrite, FileShare.Read)) {
            stream.Write(new byte[] { 1, 2, 3, 4, 5 }, 0, 5);
            stream.Flush(true);
            stream.SetLength(4);
            stream.Seek(-1, SeekOrigin.End);
            Console.WriteLine($"{stream.Length} {stream.ReadByte()} {stream.ReadByte()}");
            stream.Lock(0, 2);
            stream.Unlock(0, 2);
            Try("second writer", () => File.Open(file, FileMode.Open, FileAccess.Write).Dispose());
            Try("reader", () => File.Open(file, FileMode.Open, FileAccess.Read, FileShare.ReadWrite).Dispose());
        }
        Try("create again", () => File.Open(file, FileMode.CreateNew).Dispose());
        File.AppendAllText(file, "xy");
        Console.WriteLine(new FileInfo(file).Length);
        File.WriteAllText(file, "né");
        Console.WriteLine(File.ReadAllText(file));
        File.Create(file + ".tmp", 16, FileOptions.DeleteOnClose).Dispose();
        Console.WriteLine(File.Exists(file + ".tmp"));
    }

    static void Main() {
        string root = Path.Combine(Path.GetTempPath(), Path.GetRandomFileName()), file = Path.Combine(root, "ä b.txt");
        Directory.CreateDirectory(Path.Combine(root, "one", "two"));
        Streams(file);

        var time = new DateTime(2001, 2, 3, 4, 5, 6, DateTimeKind.Utc);
        File.SetLastWriteTimeUtc(file, time);
        Directory.SetCurrentDirectory(root);
        File.Copy(file, "copy");
        File.Move("copy", "one/two/.moved");
        Console.WriteLine($"{File.GetLastWriteTimeUtc(file) == time} {File.ReadAllText("one/two/.moved")}");
        Console.WriteLine($"{(int)File.GetAttributes("one/two/.moved")} {(int)File.GetAttributes("one")}");
        string[] entries = Directory.GetFileSystemEntries(".", "*", SearchOption.AllDirectories);
        Array.Sort(entries, StringComparer.Ordinal);
        Console.WriteLine(string.Join(" | ", entries));

        Try("missing file", () => File.OpenRead("absent"));
        Try("missing directory", () => File.OpenRead("absent/file"));
        Try("open a directory", () => File.OpenRead("one"));
        Try("list a missing directory", () => Directory.GetFiles("absent"));
        Try("delete a full directory", () => Directory.Delete("one"));
        Try("copy over a file", () => File.Copy(file, "one/two/.moved"));
        Directory.SetCurrentDirectory("/");
        Directory.Delete(root, true);
        Console.WriteLine(Directory.Exists(root));
    }
}
