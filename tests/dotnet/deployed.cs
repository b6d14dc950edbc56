// Reports what its `.deps.json` and its `.runtimeconfig.json` have given it, and starts itself again.
using System.Diagnostics;
using System.Globalization;
using System.Reflection;
using System.Runtime.InteropServices;

if (args is ["child", var how])
{
    Console.WriteLine($"started {how}");
    return;
}
string Place(Assembly assembly) => Path.GetRelativePath(AppContext.BaseDirectory, assembly.Location);
var greeting = Assembly.Load("Greeting");
Console.WriteLine(Place(greeting));
Console.WriteLine(Place(greeting.GetSatelliteAssembly(new CultureInfo("de"))));
try { Assembly.Load("Unlisted"); } catch (FileNotFoundException) { Console.WriteLine("unlisted"); }
Console.WriteLine($"{Answer()} {AppContext.GetData("Colour")} {AppContext.GetData("Size")} {typeof(Enumerable).Assembly.GetName().Version}");
Console.WriteLine(Path.GetFileName(((string)AppContext.GetData("APP_CONTEXT_DEPS_FILES")!).Split(';')[0]));

string own = Assembly.GetEntryAssembly()!.Location, host = Environment.ProcessPath!;
Process.Start(host, [own, "child", "by path"]).WaitForExit();
Process.Start(host, ["exec", own, "child", "by exec"]).WaitForExit();
Process.Start(host, Path.GetFileName(host) == "dotnet" ? [own, "child", "as itself"] : ["child", "as itself"]).WaitForExit();

[DllImport("answer", EntryPoint = "answer")] static extern int Answer();
