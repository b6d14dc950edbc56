// The checks that instructions make by themselves hold even where the result is unused, and keep their place among
// the side effects.
using System;

interface IThing { void Act(); }
unsafe struct Far { public fixed byte gap[100000]; public int last; }
class Thing : IThing { public int field; public Far far; public void Act() { } public virtual void Virtual() { } }

static class Program
{
    static Thing nothing = null;
    static int[] noArray = null, three = new int[3];
    static int zero = 0, progress;

    static void Ignore<T>(T value) { }
    static void Address(ref int location) { }

    static void Run(string what, Action action)
    {
        progress = 0;
        try { action(); Console.WriteLine(what + ": nothing"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name} at {progress}"); }
    }

    static void Main()
    {
        Run("load", () => Ignore(nothing.field));
        Run("store", () => nothing.field = ++progress);
        Run("address", () => Address(ref nothing.field));
        Run("distant field", () => Ignore(nothing.far.last));
        Run("empty method", () => nothing.Act());
        Run("virtual method", () => nothing.Virtual());
        Run("interface method", () => ((IThing)nothing).Act());
        Run("length", () => Ignore(noArray.Length));
        Run("element of null", () => Ignore(noArray[0]));
        Run("past the end", () => Ignore(three[3]));
        Run("before the start", () => three[zero - 1] = 1);
        Run("long index", () => Ignore(three[zero + 0x7FFFFFFFL]));
        Run("character", () => Ignore("abc"[zero + 3]));
        Run("one trip too many", () => { for (int i = 0; i <= three.Length; i++) three[i] = progress++; });
        Run("downwards", () => { for (int i = three.Length - 1; ; i--) progress += three[i]; });
        Run("array changes", () => { int[] a = three; for (int i = 0; i < 3; i++, a = new int[1]) a[i] = progress++; });
        Run("invariant in a loop", () => { for (int i = 0; i < 3; i++) { progress++; progress += nothing.field; } });
        Run("invariant, no trips", () => { for (int i = 0; i < zero; i++) progress += nothing.field / zero; });
        Run("remainder", () => Ignore(++progress % zero));
        Run("cast", () => Ignore((string)(object)three));
        Run("unbox", () => Ignore((long)(object)zero));
        Run("negative length", () => Ignore(new int[zero - 1].Length));
    }
}
