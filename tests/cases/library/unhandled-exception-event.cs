// An exception that ends any thread is shown to the handlers of UnhandledException, and ends the program.
// Exit code: 1
using System;
using System.Threading;

static class Program
{
    static void Main()
    {
        AppDomain.CurrentDomain.UnhandledException += (sender, e) =>
            Console.WriteLine(((Exception)e.ExceptionObject).Message + ", terminating " + e.IsTerminating);
        ThreadPool.QueueUserWorkItem(_ => { throw new FormatException("from the pool"); });
        Thread.Sleep(Timeout.Infinite);
    }
}
