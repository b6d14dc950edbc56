// A region without collections has none, and ends in an error if it had one. Expected output from .NET.
using System;
using System.Runtime;

static class Program {
    static object scrap;

    static void Try(string what, Action action) {
        try { action(); Console.WriteLine(what + ": done"); }
        catch (Exception e) { Console.WriteLine(what + ": " + e.GetType().Name); }
    }

    static void Main() {
        Console.WriteLine(GCSettings.LatencyMode);
        foreach (var mode in new[] { GCLatencyMode.Batch, GCLatencyMode.LowLatency, GCLatencyMode.SustainedLowLatency, GCLatencyMode.Interactive }) {
            GCSettings.LatencyMode = mode;
            Console.WriteLine(GCSettings.LatencyMode);
        }
        Try("the mode of a region", () => GCSettings.LatencyMode = GCLatencyMode.NoGCRegion);
        Try("an end without a start", GC.EndNoGCRegion);
        Try("no size", () => GC.TryStartNoGCRegion(0));
        Try("a part above the whole", () => GC.TryStartNoGCRegion(1000, 2000));
        Try("a negative part", () => GC.TryStartNoGCRegion(1000, -5));
        Try("no pressure", () => GC.AddMemoryPressure(0));

        Console.WriteLine(GC.TryStartNoGCRegion(40 << 20));
        int before = GC.CollectionCount(0);
        for (int i = 0; i < 20000; i++) scrap = new byte[1000];
        Console.WriteLine(GCSettings.LatencyMode + ", collections: " + (GC.CollectionCount(0) - before));
        Try("another mode", () => GCSettings.LatencyMode = GCLatencyMode.Batch);
        Try("the end", GC.EndNoGCRegion);
        Console.WriteLine(GCSettings.LatencyMode);

        GC.TryStartNoGCRegion(1 << 20);
        GC.Collect();
        Try("the end after a collection", GC.EndNoGCRegion);

        GC.TryStartNoGCRegion(1 << 20);
        Try("a second start", () => GC.TryStartNoGCRegion(1 << 20));
    }
}
