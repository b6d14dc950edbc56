// A FileStream over a descriptor from C seeks if it can, and closes only what its handle owns. No file takes the
// place of a standard stream that has been closed. Expected output from .NET.
using System;
using System.IO;
using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

#pragma warning disable 618

static class Program {
    [DllImport("libc")] static extern int open(string path, int flags);
    [DllImport("libc", EntryPoint = "open")] static extern SafeFileHandle OpenHandle(string path, int flags);
    [DllImport("libc")] static extern int fcntl(int descriptor, int command, int argument);
    [DllImport("libc")] static extern int close(int descriptor);
    [DllImport("libc")] static extern int dup(int descriptor);
    [DllImport("libc")] static extern int dup2(int descriptor, int copy);
    [DllImport("libc")] static extern IntPtr write(int descriptor, string text, IntPtr count);

    const int ReadWrite = 2, GetDescriptorFlags = 1, GetFlags = 3, Sync = 0x101000;

    static bool IsOpen(int descriptor) { return fcntl(descriptor, GetDescriptorFlags, 0) >= 0; }
    static int Number(FileStream stream) { return (int)stream.SafeFileHandle.DangerousGetHandle(); }

    static void Use(string title, Func<IntPtr, FileStream> over) {
        File.WriteAllText("file", "0123456789");
        int descriptor = open("file", ReadWrite);
        write(descriptor, "ab", (IntPtr)2);
        var stream = over((IntPtr)descriptor);
        Console.Write("{0}: {1} {2} {3} ", title, stream.CanSeek, stream.Position, stream.Length);
        stream.Seek(-2, SeekOrigin.End);
        stream.WriteByte((byte)'x');
        stream.Flush(true);
        stream.SetLength(9);
        stream.Dispose();
        stream.Dispose();
        Console.WriteLine("still open: {0}, {1}", IsOpen(descriptor), File.ReadAllText("file"));
    }

    static void Main() {
        Use("owning handle", number => new FileStream(new SafeFileHandle(number, true), FileAccess.ReadWrite));
        Use("borrowing handle", number => new FileStream(new SafeFileHandle(number, false), FileAccess.ReadWrite));
        Use("owned number", number => new FileStream(number, FileAccess.ReadWrite, true));
        Use("borrowed number", number => new FileStream(number, FileAccess.ReadWrite, false));

        int descriptor;
        using (var handle = OpenHandle("file", ReadWrite)) descriptor = (int)handle.DangerousGetHandle();
        Console.WriteLine("a handle alone is still open: " + IsOpen(descriptor));
        using (var handle = OpenHandle("file", ReadWrite)) {
            using (var reader = new StreamReader(new FileStream(handle, FileAccess.Read))) Console.WriteLine(reader.ReadToEnd());
            Console.WriteLine("closed with its stream: " + handle.IsClosed);
        }
        try { new FileStream(new SafeFileHandle((IntPtr)900, false), FileAccess.Read).ReadByte(); }
        catch (Exception e) when (e is IOException || e is UnauthorizedAccessException) { Console.WriteLine("no such descriptor"); }

        foreach (var options in new[] { FileOptions.None, FileOptions.WriteThrough })
            using (var stream = File.Create("file", 16, options))
                Console.WriteLine("{0} is synchronous: {1}", options, (fcntl(Number(stream), GetFlags, 0) & Sync) == Sync);

        for (int standard = 0; standard < 3; standard++) {
            int saved = dup(standard);
            close(standard);
            File.WriteAllText("file", "on " + standard);
            string text;
            using (var reader = File.OpenText("file")) text = reader.BaseStream.Length + " " + reader.ReadToEnd();
            dup2(saved, standard);
            Console.WriteLine(text);
        }
    }
}
