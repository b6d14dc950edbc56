// No use of a type that is too large to load does harm on a path that is not taken. Expected output from .NET and Mono.
// Flags: --stress optimize-at-once
using System;

class Pair<A, B> { public static int Count; public static void Touch() { Count++; } }

static class Program {
    static object sink;
    static void Generic<T>() { sink = typeof(T); }
    static void Leave(int turn) { if (turn == 0) throw new InvalidOperationException(); }

    static void Descend<T>(int depth, int choice) {
        if (depth > 0) { Descend<Pair<T, T>>(depth - 1, choice); return; }
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                switch (choice) {
                    case 1: sink = new Pair<Pair<T, T>, Pair<T, T>>(); break;
                    case 2: sink = new Pair<Pair<T, T>, Pair<T, T>>[1]; break;
                    case 3: sink = sink as Pair<Pair<T, T>, Pair<T, T>>; break;
                    case 4: Pair<Pair<T, T>, Pair<T, T>>.Count++; break;
                    case 5: Pair<Pair<T, T>, Pair<T, T>>.Touch(); break;
                    case 6: sink = new Action(Generic<Pair<Pair<T, T>, Pair<T, T>>>); break;
                    case 7: var local = new Pair<Pair<T, T>, Pair<T, T>>(); Leave(i); sink = local; GC.KeepAlive(local); break;
                }
        for (int i = 0; i < 3; i++) { Leave(i); sink = typeof(Pair<Pair<T, T>, Pair<T, T>>); }
    }

    static void Main(string[] args) {
        for (int depth = 13; depth <= 15; depth++)
            try { Descend<string>(depth, args.Length); }
            catch (Exception e) { Console.WriteLine(depth + " " + e.GetType().Name); }
    }
}
