// What the tests of a runtime's hold on its process call, on .NET's library.
using System.Diagnostics;
using System.Globalization;
using System.IO.Pipes;
using System.Net;
using System.Net.Sockets;
using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

public static class Busy
{
    static readonly List<object> kept = [];

    // Uses much, closes nothing, and leaves threads waiting.
    public static void UseEverything(string folder)
    {
        Console.Write("out");
        Console.Error.Write("error");
        var (client, server) = Waits.Connected();
        var reading = new NetworkStream(server).ReadExactlyAsync(new byte[2]).AsTask();
        client.Send([1, 2]);
        reading.Wait();

        var watcher = new FileSystemWatcher(folder) { EnableRaisingEvents = true };
        var seen = new TaskCompletionSource();
        watcher.Created += (_, _) => seen.TrySetResult();
        kept.AddRange(watcher, new Timer(_ => { }, null, 1, 1), File.Create(Path.Combine(folder, "file")));
        seen.Task.Wait();
        File.Delete(Path.Combine(folder, "file"));
        var entries = Directory.EnumerateFileSystemEntries("/").GetEnumerator();
        entries.MoveNext();
        kept.Add(entries);

        Process.Start("true").WaitForExit();
        foreach (string wait in Waits.Names()) new Thread(() => Waits.For(wait)) { IsBackground = true }.Start();
        // Until then the library holds the child's arguments in unmanaged memory, which a drop would leave.
        Waits.ChildStarted.Wait();
    }

    public static string MoveAndAsk(string folder)
    {
        Directory.SetCurrentDirectory(folder);
        Environment.SetEnvironmentVariable("OWN", "own");
        File.WriteAllText("note", "note");
        File.CreateSymbolicLink("link", "note");
        var start = new ProcessStartInfo("sh", ["-c", "echo $OWN $(cat link)"]) { RedirectStandardOutput = true };
        return $"{Process.Start(start)!.StandardOutput.ReadLine()} {File.ResolveLinkTarget("link", false)!.Name}";
    }

    public static int ExitCodeOfChild()
    {
        var child = Process.Start("sh", ["-c", "exit 3"]);
        child.WaitForExit();
        return child.ExitCode;
    }

    public static int Compare() => CultureInfo.GetCultureInfo("sv-SE").CompareInfo.Compare("ä", "z");
    public static int Hash() => System.Security.Cryptography.SHA256.HashData("a"u8)[0];
    public static void Load() => NativeLibrary.Load("libc.so.6");
    public static bool TryLoad() => NativeLibrary.TryLoad("libc.so.6", out _);
    public static void Export() => NativeLibrary.GetExport(NativeLibrary.GetMainProgramHandle(), "getpid");

    public static void Listen(bool cancels) =>
        kept.Add(PosixSignalRegistration.Create(PosixSignal.SIGINT, context => context.Cancel = cancels));
}

public static class Instance
{
    static Mutex? mutex;
    public static bool Open(string name) { mutex = new Mutex(true, name, out bool isNew); return isNew; }
    public static bool Exists(string name) { bool exists = Mutex.TryOpenExisting(name, out var found); found?.Dispose(); return exists; }
    public static bool Take() => mutex!.WaitOne(10);
    public static void Release() => mutex!.ReleaseMutex();
}

// None of these ends by itself.
public static class Waits
{
    public static readonly ManualResetEventSlim ChildStarted = new();

    public static string[] Names() =>
        ["Accept", "Receive", "ReceiveAsync", "Send", "Poll", "ReadPipe", "WritePipe", "ReadFile", "Child", "Delay"];

    static Socket Listener()
    {
        var listener = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
        listener.Bind(new IPEndPoint(IPAddress.Loopback, 0));
        listener.Listen();
        return listener;
    }

    public static (Socket, Socket) Connected()
    {
        using var listener = Listener();
        var client = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
        client.Connect(listener.LocalEndPoint!);
        return (client, listener.Accept());
    }

    public static void For(string name)
    {
        var (client, server) = Connected();
        var pipe = new AnonymousPipeServerStream(name == "WritePipe" ? PipeDirection.Out : PipeDirection.In);
        switch (name)
        {
            case "Accept": Listener().Accept(); break;
            case "Receive": server.Receive(new byte[1]); break;
            case "ReceiveAsync": server.ReceiveAsync(new byte[1]).Wait(); break;
            case "Send": for (var bytes = new byte[1 << 16]; ;) server.Send(bytes);
            case "Poll": server.Poll(-1, SelectMode.SelectRead); break;
            case "ReadPipe": pipe.ReadByte(); break;
            case "WritePipe": pipe.Write(new byte[1 << 18]); break;
            case "ReadFile": new FileStream(new SafeFileHandle(pipe.SafePipeHandle.DangerousGetHandle(), false), FileAccess.Read).ReadByte(); break;
            case "Child":
                var child = Process.Start(new ProcessStartInfo("cat") { RedirectStandardInput = true })!;
                ChildStarted.Set();
                child.WaitForExit();
                break;
            case "Delay": Task.Delay(int.MaxValue).Wait(); break;
        }
        GC.KeepAlive((client, pipe));
        throw new Exception($"{name} has ended");
    }
}

public static class Ambient
{
    static readonly AsyncLocal<string> local = new();
    static readonly Lock latch = new();
    static List<byte[]>? hoard;
    public static Action Started = () => { };
    class Context(string name) : SynchronizationContext { public override string ToString() => name; }

    public static void Set(string name)
    {
        local.Value = name;
        SynchronizationContext.SetSynchronizationContext(new Context(name));
        var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        culture.NumberFormat.CurrencySymbol = name;
        CultureInfo.CurrentCulture = culture;
    }

    public static string Get()
    {
        hoard?.Clear();
        bool isFree = Task.Run(() => { lock (latch) return true; }).Wait(60_000);
        return $"{local.Value} {SynchronizationContext.Current} {CultureInfo.CurrentCulture.NumberFormat.CurrencySymbol} {isFree}";
    }

    static int Recurse() => Recurse() + 1;
    public static void Spin() { lock (latch) { Set("lost"); for (Started(); ;) { } } }
    public static void Overflow() { lock (latch) { Set("lost"); Recurse(); } }
    public static void Fill() { lock (latch) { Set("lost"); for (hoard = []; ;) hoard.Add(new byte[10000]); } }
}
