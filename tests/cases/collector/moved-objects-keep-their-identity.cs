// Objects move, unless something pins them. Pointers into them, hash codes, monitors and handles must not notice.
// Expected output from .NET and Mono.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Cell { public long Before = 1, Value, After = 2; public int Twice() => (int)Value * 2; }
struct Pair { public int A, B; public int Sum() => A + B; }

static unsafe class Program {
    const int Count = 200;
    static object scrap;

    // Leaves a dead neighbour beside each object, so that a compacting collector has a reason to move it.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static T[] Many<T>(Func<int, T> make) => Enumerable.Range(0, Count).Select(i => { scrap = new byte[500]; return make(i); }).ToArray();

    // Collects, and writes over the memory that the objects were born in.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Churn() {
        for (int round = 0; round < 3; round++) {
            GC.Collect(round == 0 ? 0 : GC.MaxGeneration);
            for (int i = 0; i < 100; i++) scrap = new string('x', 2000);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long[] Addresses(int[][] arrays) => arrays.Select(array => { fixed (int* p = array) return ~(long)p; }).ToArray();

    static void Report(string what, Func<int, bool> holds) => Console.WriteLine(what + ": " + Enumerable.Range(0, Count).All(holds));

    static void Pinning() {
        int[][] free = Many(i => new[] { i }), pinned = Many(i => new[] { i });
        long[] before = Addresses(free);
        GCHandle[] handles = pinned.Select(array => GCHandle.Alloc(array, GCHandleType.Pinned)).ToArray();
        long[] addresses = handles.Select(handle => ~(long)handle.AddrOfPinnedObject()).ToArray();
        Churn();
        Console.WriteLine("others move: " + !before.SequenceEqual(Addresses(free)));
        for (int i = 0; i < Count; i++) *(int*)~addresses[i] += 1000;
        Report("pinned handles", i => pinned[i][0] == 1000 + i && free[i][0] == i);
        foreach (GCHandle handle in handles) handle.Free();
    }

    static long hidden;
    [MethodImpl(MethodImplOptions.NoInlining)] static void WriteHidden() { Churn(); *(int*)~hidden = 7; }

    static void Fixed() {
        int[][] arrays = Many(i => new int[3]);
        fixed (int* p = &arrays[5][2]) { hidden = ~(long)p; WriteHidden(); }
        Console.WriteLine("fixed: " + arrays[5][2]);
    }

    [MethodImpl(MethodImplOptions.NoInlining)] static void AddLater(ref long field, ref Pair element) { Churn(); field += 5; element.B += 6; }
    [MethodImpl(MethodImplOptions.NoInlining)] static ref long Orphan() => ref new Cell { Value = 30 }.Value;

    static void InteriorPointers() {
        Cell[] cells = Many(i => new Cell { Value = i });
        Pair[][] pairs = Many(i => new Pair[9]);
        ref long orphan = ref Orphan();
        AddLater(ref cells[7].Value, ref pairs[7][8]);
        Console.WriteLine("interior pointers: " + cells[7].Value + " " + pairs[7][8].B + " " + orphan);
    }

    static void Delegates() {
        Func<int>[] onObjects = Many<Func<int>>(i => new Cell { Value = i }.Twice), onValues = Many<Func<int>>(i => new Pair { A = i, B = 1 }.Sum);
        Churn();
        Report("delegates", i => onObjects[i]() == 2 * i && onValues[i]() == i + 1);
    }

    static void HashCodes() {
        object[] objects = Many(i => i % 2 == 0 ? new object() : new byte[i]);
        int[] hashes = objects.Select(RuntimeHelpers.GetHashCode).ToArray();
        var set = new HashSet<object>(objects);
        Churn();
        Report("hash codes", i => RuntimeHelpers.GetHashCode(objects[i]) == hashes[i] && set.Contains(objects[i]));
    }

    static void Monitors() {
        object[] held = Many(i => new object()), free = Many(i => new object());
        foreach (object gate in held) Monitor.Enter(gate);
        object signal = Many(i => new object())[3];
        bool isWaiting = false, isSet = false;
        var waiter = new Thread(() => { lock (signal) for (isWaiting = true; !isSet;) Monitor.Wait(signal); });
        waiter.Start();
        for (bool waits = false; !waits; Thread.Yield()) lock (signal) waits = isWaiting;
        Churn();
        object[] later = Many(i => new object());
        var other = new Thread(() => Report("monitors, for another thread", i => !Monitor.TryEnter(held[i]) && Takes(free[i]) && Takes(later[i])));
        other.Start(); other.Join();
        Report("monitors, for their owner", i => Monitor.IsEntered(held[i]) && !Monitor.IsEntered(later[i]));
        foreach (object gate in held) Monitor.Exit(gate);
        lock (signal) { isSet = true; Monitor.Pulse(signal); }
        waiter.Join();
    }

    static bool Takes(object gate) { if (!Monitor.TryEnter(gate)) return false; Monitor.Exit(gate); return true; }

    static void Handles() {
        Cell[] cells = Many(i => new Cell { Value = i });
        WeakReference[] weak = cells.Select((cell, i) => new WeakReference(cell, i % 2 == 0)).ToArray();
        GCHandle[] strong = Many(i => GCHandle.Alloc(new Cell { Value = -i }));
        var table = new ConditionalWeakTable<Cell, Cell>();
        foreach (Cell cell in cells) table.Add(cell, new Cell { Value = cell.Value + 1 });
        Churn();
        Report("weak handles", i => weak[i].Target == cells[i]);
        Report("strong handles", i => ((Cell)strong[i].Target).Value == -i);
        Report("dependent handles", i => table.GetValue(cells[i], _ => new Cell()).Value == i + 1);
    }

    static void Interned() {
        string[] interned = Many(i => string.Intern("moved " + i));
        Churn();
        Report("interned strings", i => ReferenceEquals(string.IsInterned("moved " + i), interned[i]));
    }

    static void Main() { Pinning(); Fixed(); InteriorPointers(); Delegates(); HashCodes(); Monitors(); Handles(); Interned(); }
}
