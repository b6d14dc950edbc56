// Which methods a stack walk finds from filters and handlers, and which an exception's trace keeps.
// Expected output from .NET.
using System;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;

static class Program {
    const MethodImplOptions Kept = MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization;

    static string Names(StackTrace trace) {
        var own = trace.GetFrames().Select(frame => frame.GetMethod()).Where(method => method.DeclaringType == typeof(Program));
        return string.Join(" ", own.Select(method => method.Name));
    }
    static bool Print(string label, string text, bool verdict = true) { Console.WriteLine(label + ": " + text); return verdict; }
    [MethodImpl(Kept)] static bool Walk(string label) { return Print(label, Names(new StackTrace())); }
    [MethodImpl(Kept)] static string Caller() { return new StackFrame(1).GetMethod().Name; }
    [MethodImpl(Kept)] static void Throw() { throw new InvalidOperationException(); }
    [MethodImpl(Kept)] static bool Fail() { throw new FormatException(); }
    [MethodImpl(Kept)] static void Middle() { try { Throw(); } finally { Print("finally", Caller()); } }

    [MethodImpl(Kept)] static void Filter() { try { Middle(); } catch when (Walk("filter")) { Walk("catch"); } }
    [MethodImpl(Kept)] static void Direct() { try { Throw(); } catch when (Print("direct", Names(new StackTrace()))) { } }
    [MethodImpl(Kept)] static void Generic<T>() { try { Throw(); } catch when (Print("generic", Caller() + " " + typeof(T).Name)) { } }
    [MethodImpl(Kept)] static bool Inner() { try { Throw(); } catch when (Walk("nested")) { } return true; }
    [MethodImpl(Kept)] static void Outer() { try { Throw(); } catch when (Inner()) { } }
    [MethodImpl(Kept)] static void Failing() {
        try {
            try { Throw(); } catch when (Fail()) { Print("failing", "taken"); }
        } catch (Exception e) { Print("failing", e.GetType().Name + " " + Names(new StackTrace(e))); }
    }
    [MethodImpl(Kept)] static void Declines() { try { Throw(); } catch (Exception e) when (Print("so far", Names(new StackTrace(e)), false)) { } }
    [MethodImpl(Kept)] static void Rethrows() { try { Throw(); } catch { throw; } }
    [MethodImpl(Kept)] static void ThrowsAgain() { try { Throw(); } catch (Exception e) { throw e; } }
    [MethodImpl(Kept)] static void Dispatches() { try { Throw(); } catch (Exception e) { ExceptionDispatchInfo.Capture(e).Throw(); } }
    [MethodImpl(Kept)] static void Recurs(int depth) { try { if (depth == 0) Throw(); else Recurs(depth - 1); } catch { throw; } }
    [MethodImpl(Kept)] static void Recursion() { Recurs(2); }
    [MethodImpl(Kept)] static void Declining(int depth) { try { if (depth == 0) Throw(); else Declining(depth - 1); } catch when (depth < 0) { } }
    [MethodImpl(Kept)] static void Filters() { Declining(2); }
    [MethodImpl(Kept)] static void Trace(Action action) {
        try { action(); } catch (Exception e) { Print(action.Method.Name, Names(new StackTrace(e))); }
    }

    static void Main() {
        Filter(); Direct(); Generic<string>(); Generic<int>(); Outer(); Failing();
        foreach (var action in new Action[] { Declines, Rethrows, ThrowsAgain, Dispatches, Recursion, Filters }) Trace(action);
    }
}
