// Exceptions take two passes: every filter runs before any finally. Handlers see the locals as they were at the throw.
using System;
using System.Runtime.CompilerServices;

class Fault<T> : Exception { }

static class Program
{
    static bool Say(string text, bool answer = true)
    {
        Console.Write(text + "; ");
        return answer;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static bool Throw(Exception e) { throw e; }

    static void Descend(int depth)
    {
        try {
            if (depth == 0) Throw(new FormatException());
            Descend(depth - 1);
        } catch (Exception) when (Say("filter " + depth, depth == 2)) {
            Say("catch " + depth);
        } finally {
            Say("finally " + depth);
        }
    }

    static void ThrowingFilter()
    {
        try { Throw(new FormatException()); }
        catch (Exception) when (Throw(new OverflowException())) { Say("wrong"); }
        catch (Exception e) when (Catches<OverflowException>(new OverflowException())) { Say(e.GetType().Name); }
    }

    static void Rethrow()
    {
        try {
            Throw(new FormatException());
        } catch (Exception e) {
            e = null;
            Say("inner caught " + Catches<Exception>(new OverflowException()));
            throw;
        }
    }

    static void FinallyReplaces()
    {
        try { Throw(new FormatException()); }
        finally { Throw(new OverflowException()); }
    }

    static void FinallyCatchesItsOwn()
    {
        try { Throw(new FormatException()); }
        finally { Say("inner caught " + Catches<Exception>(new OverflowException())); }
    }

    static void Locals()
    {
        int count = 0;
        double real = 0.5;
        long wide = 1;
        for (int i = 0; i < 5; i++) {
            try {
                count++;
                real *= 2;
                if (i == 1) continue;
                if (i == 4) break;
                wide <<= 10;
                if (i != 2) Throw(new FormatException());
                count += 100;
            } catch (FormatException) when (++count > 0) {
                Say($"{count} {real} {wide}");
            } finally {
                count += 10;
            }
        }
        Say($"{count} {real} {wide}");
    }

    static int ResultBeforeFinally(int x)
    {
        try { return x; }
        finally { x++; Say("finally " + x); }
    }

    static bool Catches<T>(Exception e) where T : Exception
    {
        try { return Throw(e); }
        catch (T) { return true; }
        catch (Exception) { return false; }
    }

    static int Deep(int depth) => depth == 0 ? (Throw(new FormatException()) ? 1 : 0) : Deep(depth - 1) + 1;

    static void Run(Action action)
    {
        try { action(); Console.WriteLine("returned"); }
        catch (Exception e) { Console.WriteLine("threw " + e.GetType().Name); }
    }

    static void Main()
    {
        Run(() => Descend(3));
        Run(ThrowingFilter);
        Run(Rethrow);
        Run(FinallyReplaces);
        Run(FinallyCatchesItsOwn);
        Run(Locals);
        Run(() => Say("result " + ResultBeforeFinally(1)));
        Run(() => Say(Catches<Fault<string>>(new Fault<string>()) + " " + Catches<Fault<object>>(new Fault<string>())));
        Run(() => Deep(2000));
        Run(() => Array.Sort(new[] { 2, 1 }, (a, b) => Catches<Exception>(new Exception()) ? a - b : 0));
    }
}
