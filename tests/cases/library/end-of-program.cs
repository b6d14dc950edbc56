// ProcessExit is raised once, when the foreground threads have ended or one of them calls Exit.
// Exit code: 3
using System;
using System.Threading;

static class Program
{
    static int Main()
    {
        AppDomain.CurrentDomain.ProcessExit += (sender, e) => Console.WriteLine("exiting");
        new Thread(() => {
            Thread.Sleep(50);
            Console.WriteLine("last thread");
            try { Environment.Exit(3); }
            finally { Console.WriteLine("never"); }
        }).Start();
        return 1;
    }
}
