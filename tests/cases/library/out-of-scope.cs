// A feature that the runtime lacks throws an exception that names the missing call. The output is rgctx's own.
using System;
using System.Globalization;
using System.IO.MemoryMappedFiles;
using System.IO.Pipes;
using System.Net.Sockets;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.InteropServices;
using System.Runtime.Remoting.Messaging;
using System.Runtime.Remoting.Proxies;
using System.Threading;

#pragma warning disable 618

static class Program
{
    class Remote : MarshalByRefObject { }

    class Proxy : RealProxy
    {
        public Proxy() : base(typeof(Remote)) { }
        public override IMessage Invoke(IMessage message) { return message; }
    }

    static void Try(string feature, Action use)
    {
        try { use(); Console.WriteLine("{0}: works", feature); }
        catch (Exception e)
        {
            e = e.GetBaseException();
            // Mono 6.12 has renamed the calls for sockets.
            string message = e.Message.Split('\n')[0].Replace("Socket_icall", "Socket_internal");
            Console.WriteLine("{0}: {1}: {2}", feature, e.GetType().Name, message);
        }
    }

    static void Main()
    {
        Try("remoting", () => new Proxy().GetTransparentProxy());
        Try("domains", () => AppDomain.CreateDomain("second"));
        Try("COM", () => Marshal.GetIUnknownForObject(new object()));
        Try("sockets", () => new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp));
        Try("TypeBuilder", () => AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("made"), AssemblyBuilderAccess.Run)
            .DefineDynamicModule("made").DefineType("Made").CreateType());
        Try("numbers of a culture", () => 1.5.ToString(new CultureInfo("de-DE")));
        Try("times of a culture", () => DateTime.MinValue.ToString("T", new CultureInfo("de-DE")));
        Try("Abort", () => new Thread(() => { }).Abort());
        Try("Suspend", () => new Thread(() => { }).Suspend());
        Try("Normalize", () => "e\u0301".Normalize());
        Try("pipes", () => new AnonymousPipeServerStream());
        Try("mapped files", () => MemoryMappedFile.CreateNew(null, 4096));
    }
}
