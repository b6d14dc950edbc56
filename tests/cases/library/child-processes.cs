// Starting, feeding, reading, awaiting and killing other processes. Expected output from Mono.
using System;
using System.ComponentModel;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Threading;

static class Program {
    static void Show(string what, Func<object> get) {
        try { Console.WriteLine(what + ": " + get()); }
        catch (Win32Exception e) { Console.WriteLine(what + ": error " + e.NativeErrorCode); }
        catch (Exception e) { Console.WriteLine(what + ": " + e.GetType().Name); }
    }

    static Process Start(string file, string arguments, Action<ProcessStartInfo> adjust = null) {
        var info = new ProcessStartInfo(file, arguments) {
            UseShellExecute = false, RedirectStandardInput = true, RedirectStandardOutput = true, RedirectStandardError = true
        };
        adjust?.Invoke(info);
        return Process.Start(info);
    }

    static string Run(string file, string arguments, Action<ProcessStartInfo> adjust = null) {
        using (Process process = Start(file, arguments, adjust)) {
            process.StandardInput.Close();
            string text = process.StandardOutput.ReadToEnd() + process.StandardError.ReadToEnd();
            process.WaitForExit();
            return text.Trim().Replace('\n', '|') + " -> " + process.ExitCode;
        }
    }

    static int Main(string[] args) {
        if (args.Length > 0) {
            Console.Write(string.Join("+", args));
            return 7;
        }
        Show("quotes", () => Run("printf", @"[%s] a ""b c"" 'd ""e' f""g h""i """" \""j ""k\l\\\"""" 'm\n' $HOME * #o"));
        Show("streams", () => Run("sh", "-c 'echo out; echo err >&2; exit 3'"));
        Show("signal", () => Run("sh", "-c 'kill -TERM $$'"));
        Show("missing", () => Run("no-such-program", ""));
        Show("folder", () => Run("/", ""));
        File.WriteAllText("plain", "text");
        Show("not executable", () => Run(Path.GetFullPath("plain"), ""));
        Show("managed", () => Run(typeof(Program).Assembly.Location, "--help \"a b\""));

        Environment.SetEnvironmentVariable("COLOUR", "red");
        Show("inherited", () => Run("sh", "-c 'echo $COLOUR'"));
        Show("changed", () => Run("sh", "-c 'echo $COLOUR$SIZE'", it => { it.Environment.Remove("COLOUR"); it.Environment["SIZE"] = "a=b"; }));
        Show("own path", () => Run("echo", "found", it => it.Environment["PATH"] = "/nowhere"));
        Directory.CreateDirectory("outer/inner");
        Directory.SetCurrentDirectory("outer");
        Show("directory", () => Path.GetFileName(Run("pwd", "")));
        Show("given directory", () => Path.GetFileName(Run("pwd", "", it => it.WorkingDirectory = "inner")));

        Show("more than a pipe holds", () => {
            using (Process cat = Start("cat", "")) {
                var reading = cat.StandardOutput.ReadToEndAsync();
                cat.StandardInput.Write(new string('x', 300000));
                cat.StandardInput.Close();
                return reading.Result.Length;
            }
        });
        Show("events", () => {
            using (Process process = Start("sh", "-c 'read line; echo $line; echo two; echo three >&2'")) {
                string output = "", errors = "";
                var exited = new ManualResetEvent(false);
                process.OutputDataReceived += (_, e) => output += (e.Data ?? "end") + " ";
                process.ErrorDataReceived += (_, e) => errors += (e.Data ?? "end") + " ";
                process.Exited += (_, e) => exited.Set();
                process.EnableRaisingEvents = true;
                process.BeginOutputReadLine();
                process.BeginErrorReadLine();
                process.StandardInput.WriteLine("one");
                exited.WaitOne();
                process.WaitForExit();
                return output + errors + process.ExitCode;
            }
        });
        using (Process cat = Start("cat", "")) {
            cat.StandardInput.WriteLine("ready");
            cat.StandardOutput.ReadLine();
            Show("running", () => cat.WaitForExit(10) + " " + cat.HasExited + " " + cat.ProcessName);
            Show("no code yet", () => cat.ExitCode);
            Show("by id", () => Process.GetProcessById(cat.Id).ProcessName);
            Show("listed", () => Process.GetProcesses().Any(it => it.Id == cat.Id));
            Show("priority", () => { cat.PriorityClass = ProcessPriorityClass.Idle; cat.Refresh(); return cat.PriorityClass; });
            cat.Kill();
            cat.WaitForExit();
            Show("killed", () => cat.ExitCode + " " + cat.HasExited + " " + (cat.ExitTime >= cat.StartTime));
            Show("killed again", () => { cat.Kill(); return 0; });
            Show("gone", () => Process.GetProcessById(int.MaxValue));
        }
        Show("disposed of while reading", () => {
            Process cat = Start("cat", "");
            StreamWriter input = cat.StandardInput;
            cat.BeginOutputReadLine();
            cat.Dispose();
            input.Close();
            return "yes";
        });
        Show("shell", () => { using (Process it = Process.Start("sh", "-c 'echo inherited stream; exit 4'")) { it.WaitForExit(); return it.ExitCode; } });
        Show("own", () => Process.GetCurrentProcess().HasExited + " " + Process.GetCurrentProcess().WaitForExit(0));
        return 0;
    }
}
