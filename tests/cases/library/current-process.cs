// What a program can learn about its own process.
using System;
using System.Diagnostics;

static class Program
{
    static void Main()
    {
        using (var process = Process.GetCurrentProcess())
        {
            Console.WriteLine("id: {0}", process.Id == int.Parse(System.IO.File.ReadAllText("/proc/self/stat").Split(' ')[0]));
            Console.WriteLine("name: {0}", process.ProcessName.Length > 0);
            Console.WriteLine("threads: {0}", process.Threads.Count > 0);
            long resident = process.WorkingSet64;
            Console.WriteLine("memory: {0} {1}", resident > 1 << 20, process.VirtualMemorySize64 > resident);
            Console.WriteLine("peak: {0}", process.PeakWorkingSet64 > 1 << 20);
            Console.WriteLine("start: {0}", process.StartTime > DateTime.Now.AddDays(-1) && process.StartTime < DateTime.Now.AddDays(1));
            for (var before = process.TotalProcessorTime; process.TotalProcessorTime <= before;) { }
            Console.WriteLine("the processor time grows");
        }
        Console.WriteLine("host: {0}", System.Net.Dns.GetHostName() == Environment.MachineName);
    }
}
