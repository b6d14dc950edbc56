// The exit code is what Main returns, and the process waits for foreground threads but not for background ones.
// Exit code: 42
using System;
using System.Threading;

static class Program
{
    static int Main(string[] args)
    {
        Console.WriteLine(args.Length + " arguments");
        new Thread(() => Thread.Sleep(Timeout.Infinite)) { IsBackground = true }.Start();
        new Thread(() => { Thread.Sleep(50); Console.WriteLine("after Main"); }).Start();
        return 42;
    }
}
