// The standard streams wait for a pipe that does not block, go on after a short write or a signal, and throw when
// their device is full. .NET treats output so too, but cannot run this: its Console keeps a copy of each descriptor.
using System;
using System.IO;
using System.Runtime.InteropServices;
using System.Threading;

static class Program {
    [DllImport("libc")] static extern int pipe(int[] ends);
    [DllImport("libc")] static extern int open(string path, int flags);
    [DllImport("libc")] static extern int close(int descriptor);
    [DllImport("libc")] static extern int dup(int descriptor);
    [DllImport("libc")] static extern int dup2(int descriptor, int copy);
    [DllImport("libc")] static extern int fcntl(int descriptor, int command, int argument);
    [DllImport("libc")] static extern IntPtr read(int descriptor, byte[] buffer, IntPtr count);
    [DllImport("libc")] static extern IntPtr write(int descriptor, string text, IntPtr count);
    [DllImport("libc")] static extern IntPtr dlsym(IntPtr library, string name);
    [DllImport("libc")] static extern IntPtr signal(int number, IntPtr handler);
    [DllImport("libc")] static extern int siginterrupt(int number, int interrupts);
    [DllImport("libc")] static extern IntPtr pthread_self();
    [DllImport("libc")] static extern int pthread_kill(IntPtr thread, int number);

    const int WriteOnly = 1, SetFlags = 4, NonBlocking = 0x800, UserSignal = 12, Size = 300000;

    // Runs `work` with a standard stream on another descriptor, which is then closed.
    static string With(int standard, int descriptor, Action work) {
        int saved = dup(standard);
        dup2(descriptor, standard);
        close(descriptor);
        try { work(); return "done"; } catch (IOException) { return "IOException"; } finally { dup2(saved, standard); close(saved); }
    }

    static Stream Raw(int standard) { return standard == 1 ? Console.OpenStandardOutput() : Console.OpenStandardError(); }
    static TextWriter Text(int standard) { return standard == 1 ? Console.Out : Console.Error; }

    // One write that is several times as large as the pipe, whose reader signals the writer before each read.
    static void Pour(int standard, int flags) {
        var ends = new int[2];
        pipe(ends);
        fcntl(ends[1], SetFlags, flags);
        IntPtr writer = pthread_self();
        int right = 0;
        var reader = new Thread(() => {
            var part = new byte[5000];
            Thread.Sleep(20);
            for (int count = 1, done = 0; count > 0; done += count) {
                pthread_kill(writer, UserSignal);
                count = (int)read(ends[0], part, (IntPtr)part.Length);
                for (int i = 0; i < count; i++) if (part[i] == (done + i) % 251) right++;
            }
        });
        reader.Start();
        var bytes = new byte[Size];
        for (int i = 0; i < Size; i++) bytes[i] = (byte)(i % 251);
        string outcome = With(standard, ends[1], () => Raw(standard).Write(bytes, 0, Size));
        reader.Join();
        Console.WriteLine("stream {0} with flags {1}: {2}, {3} bytes", standard, flags, outcome, right);
    }

    static void Main() {
        // Any function of C that takes a number and does no harm will do as the handler.
        signal(UserSignal, dlsym(IntPtr.Zero, "abs"));
        siginterrupt(UserSignal, 1);
        foreach (int standard in new[] { 1, 2 }) {
            Pour(standard, 0);
            Pour(standard, NonBlocking);
        }
        foreach (int standard in new[] { 1, 2 }) {
            string text = With(standard, open("/dev/full", WriteOnly), () => Text(standard).WriteLine("lost"));
            Stream stream = Raw(standard);
            string raw = With(standard, open("/dev/full", WriteOnly), () => stream.WriteByte(1));
            // Its finaliser would try the byte again.
            GC.SuppressFinalize(stream);
            Console.WriteLine("stream {0} is full: {1}, {2}", standard, text, raw);
            var ends = new int[2];
            pipe(ends);
            close(ends[0]);
            Console.WriteLine("stream {0} has no reader: {1}", standard, With(standard, ends[1], () => Text(standard).WriteLine("unread")));
        }

        var input = new int[2];
        pipe(input);
        fcntl(input[0], SetFlags, NonBlocking);
        new Thread(() => { Thread.Sleep(20); write(input[1], "late\n", (IntPtr)5); }).Start();
        With(0, input[0], () => Console.WriteLine(Console.ReadLine()));
    }
}
