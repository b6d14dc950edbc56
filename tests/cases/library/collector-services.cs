// Handles, ephemerons, resurrection and the collector's counters.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Phoenix
{
    public static Phoenix Risen;
    ~Phoenix() { Risen = this; }
}

static class Program
{
    // The stack of a thread that has ended keeps nothing alive, even for a conservative collector.
    static void Elsewhere(ThreadStart action)
    {
        var thread = new Thread(action);
        thread.Start();
        thread.Join();
    }

    static void Collect()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }

    static unsafe void Handles()
    {
        GCHandle pinned = GCHandle.Alloc(new[] { 5, 6 }, GCHandleType.Pinned);
        GCHandle text = GCHandle.Alloc("hi", GCHandleType.Pinned);
        GCHandle strong = GCHandle.Alloc(null);
        Elsewhere(() => strong.Target = new string('x', 3));
        Collect();
        Console.WriteLine(((int*)pinned.AddrOfPinnedObject())[1] + " " + *(char*)text.AddrOfPinnedObject());
        Console.WriteLine(GCHandle.FromIntPtr(GCHandle.ToIntPtr(strong)).Target);
        try { strong.AddrOfPinnedObject(); }
        catch (InvalidOperationException) { Console.WriteLine("not pinned"); }
        strong.Free();
    }

    static void Ephemerons()
    {
        var table = new ConditionalWeakTable<object, object[]>();
        var kept = new object();
        WeakReference ofKept = null, ofDropped = null;
        Elsewhere(() => {
            ofKept = new WeakReference(table.GetValue(kept, key => new[] { key }));
            ofDropped = new WeakReference(table.GetValue(new object(), key => new[] { key }));
        });
        Collect();
        Console.WriteLine("value of a live key " + ofKept.IsAlive + ", of a dead one " + ofDropped.IsAlive);
        GC.KeepAlive(kept);
        GC.KeepAlive(table);
    }

    static void Resurrection()
    {
        WeakReference brief = null, tracking = null;
        Elsewhere(() => {
            var phoenix = new Phoenix();
            brief = new WeakReference(phoenix);
            tracking = new WeakReference(phoenix, true);
        });
        Collect();
        Console.WriteLine("risen " + (Phoenix.Risen != null) + ", short " + brief.IsAlive + ", long " + tracking.IsAlive);
    }

    static void Counters()
    {
        long before = GC.GetAllocatedBytesForCurrentThread();
        int collections = GC.CollectionCount(GC.MaxGeneration);
        var block = new byte[1000];
        Collect();
        Console.WriteLine("allocated " + (GC.GetAllocatedBytesForCurrentThread() - before >= block.Length));
        Console.WriteLine("counted " + (GC.CollectionCount(GC.MaxGeneration) > collections));
        Console.WriteLine("in use " + (GC.GetTotalMemory(true) >= block.Length));
        GC.KeepAlive(block);
    }

    static void Main()
    {
        Handles();
        Ephemerons();
        Resurrection();
        Counters();
    }
}
