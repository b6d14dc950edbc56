// The calls that wait for the other side, with their timeouts and errors; files, children and signals.
using System.Diagnostics;
using System.IO.MemoryMappedFiles;
using System.IO.Pipes;
using System.Net;
using System.Net.Sockets;
using System.Runtime.InteropServices;

static void Show(string what, Func<object?> work)
{
    try { Console.WriteLine($"{what}: {work()}"); }
    catch (SocketException error) { Console.WriteLine($"{what}: {error.SocketErrorCode}"); }
    catch (Exception error) { Console.WriteLine($"{what}: {error.GetType().Name}"); }
}
static Socket Tcp() => new(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
static long Drain(Func<byte[], int> read)
{
    long total = 0;
    for (var buffer = new byte[8192]; read(buffer) is > 0 and int count;) total += count;
    return total;
}

string folder = Directory.CreateTempSubdirectory().FullName;
Directory.SetCurrentDirectory(folder);
File.WriteAllBytes("big", new byte[3_000_000]);
File.CreateSymbolicLink("link", "big");
Show("files", () => (Directory.GetFiles(".").Length, File.ResolveLinkTarget("link", true)!.Name, Path.GetFileName(Environment.CurrentDirectory) == Path.GetFileName(folder)));
Show("no such folder", () => Environment.CurrentDirectory = "absent");
using (File.Open("big", FileMode.Open, FileAccess.Read, FileShare.None)) Show("in use", () => File.OpenRead("big"));
using (var map = MemoryMappedFile.CreateNew(null, 4096)) Show("mapped", () => map.CreateViewAccessor().ReadInt64(8));

using var listener = Tcp();
listener.Bind(new IPEndPoint(IPAddress.Loopback, 0));
Show("nobody listens", () => { Tcp().Connect(listener.LocalEndPoint!); return "connected"; });
listener.Listen();
var accepting = Task.Run(listener.Accept);
using var client = Tcp();
client.Connect(listener.LocalEndPoint!);
using var server = accepting.Result;
server.ReceiveTimeout = 20;
Show("silence", () => server.Receive(new byte[1]));
Show("poll", () => (server.Poll(1000, SelectMode.SelectRead), server.Poll(1000, SelectMode.SelectWrite)));
server.ReceiveTimeout = 0;
var received = Task.Run(() => Drain(buffer => server.Receive(buffer)));
Show("sent", () => client.Send(new byte[8_000_000]));
client.SendFile("big");
client.Shutdown(SocketShutdown.Send);
Show("received", () => received.Result);
server.SendTimeout = 20;
Show("nobody reads", () => { while (true) server.Send(new byte[1 << 20]); });
var waiting = Task.Run(() => { try { listener.Accept(); return false; } catch (Exception e) when (e is SocketException or ObjectDisposedException) { return true; } });
Thread.Sleep(50);
listener.Dispose();
Show("closing ends an accept", () => waiting.Result);

using var udp = new UdpClient(new IPEndPoint(IPAddress.Loopback, 0));
var datagram = udp.ReceiveAsync();
udp.Send([1, 2, 3], (IPEndPoint)udp.Client.LocalEndPoint!);
Show("datagram", () => datagram.Result.Buffer.Length);

var writer = new AnonymousPipeServerStream(PipeDirection.Out);
using var reader = new AnonymousPipeClientStream(PipeDirection.In, writer.ClientSafePipeHandle);
var piped = Task.Run(() => Drain(buffer => reader.Read(buffer)));
using (writer) writer.Write(new byte[500_000]);
Show("pipe", () => piped.Result);
using var named = new NamedPipeServerStream(Path.Combine(folder, "pipe"));
using var caller = new NamedPipeClientStream(Path.Combine(folder, "pipe"));
caller.Connect();
named.WaitForConnection();
caller.WriteByte(7);
Show("named pipe", () => named.ReadByte());

Environment.SetEnvironmentVariable("GREETING", "hello");
var start = new ProcessStartInfo("sh", ["-c", "read name; echo $GREETING $name $(ls big); exit 3"]) { RedirectStandardInput = true, RedirectStandardOutput = true };
using var child = Process.Start(start)!;
child.StandardInput.WriteLine("child");
Show("child", () => (child.StandardOutput.ReadToEnd().Trim(), child.WaitForExit(-1), child.ExitCode));
using var sleeper = Process.Start("sleep", "600");
Show("running", () => sleeper.WaitForExit(10));
sleeper.Kill();
await sleeper.WaitForExitAsync();
Show("killed", () => sleeper.ExitCode);
Show("no such program", () => Process.Start("/no/such/program"));

var heard = new TaskCompletionSource<PosixSignal>();
using var registration = PosixSignalRegistration.Create(PosixSignal.SIGTERM, context => { context.Cancel = true; heard.SetResult(context.Signal); });
Process.Start("sh", ["-c", $"kill -TERM {Environment.ProcessId}"]).WaitForExit();
Show("signal", () => heard.Task.Result);
Show("no handler for this", () => PosixSignalRegistration.Create((PosixSignal)9, _ => { }));

Directory.SetCurrentDirectory("/");
Directory.Delete(folder, true);
