// Which second opener of a file is let in, for each access and sharing of the first. Expected output from Mono.
// .NET lets more in, and refuses none that is let in here.
// Before: echo data > file && ln file hard && ln -s file soft
using System;
using System.IO;

static class Program {
    static readonly FileAccess[] Accesses = { FileAccess.Read, FileAccess.Write, FileAccess.ReadWrite };

    static FileStream Open(FileAccess access, int share, string name = "file", FileMode mode = FileMode.Open) {
        return new FileStream(name, mode, access, (FileShare)share);
    }

    static char Try(Func<FileStream> open) {
        try { open().Dispose(); return '+'; } catch (IOException) { return '.'; }
    }

    static void Row(string title) {
        Console.Write("{0,-28}", title);
        foreach (var access in Accesses) {
            Console.Write(' ');
            for (int share = 0; share < 8; share++) Console.Write(Try(() => Open(access, share)));
        }
        Console.WriteLine();
    }

    static void Main() {
        foreach (var access in Accesses)
            for (int share = 0; share < 8; share++) using (Open(access, share)) Row(access + ", " + (FileShare)share);
        Row("nobody");
        using (Open(FileAccess.Read, 1 | 16)) Row("inheritable");

        var first = Open(FileAccess.Write, 3);
        using (Open(FileAccess.Read, 1)) {
            Row("a log and its reader");
            first.Dispose();
            Row("the reader alone");
        }
        using (Open(FileAccess.Read, 0))
            Console.WriteLine("other names: {0}{1}", Try(() => Open(FileAccess.Read, 3, "hard")), Try(() => Open(FileAccess.Read, 3, "soft")));
        using (Open(FileAccess.Write, 1)) {
            File.Copy("file", "copy");
            File.Move("hard", "moved");
            File.Delete("moved");
            Console.Write("copied while written: " + File.ReadAllText("copy"));
        }
    }
}
