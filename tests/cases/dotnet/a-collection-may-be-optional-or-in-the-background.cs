// `GC.Collect` heeds its mode, and whether it may block. Expected output from .NET.
using System.Runtime.CompilerServices;

var kept = new object[100];
for (int i = 0; i < kept.Length; i++) kept[i] = new byte[200_000];
var watch = Watched(kept);
GC.Collect();

int before = GC.CollectionCount(2);
for (int i = 0; i < 100; i++) GC.Collect(2, GCCollectionMode.Optimized);
Console.WriteLine($"optional ones are passed over: {GC.CollectionCount(2) - before < 50}");

kept[0] = kept;
GC.Collect(2, GCCollectionMode.Forced, blocking: false);
for (int i = 0; i < 10_000 && watch.IsAlive; i++) {
    Thread.Sleep(1);
    GC.Collect(0);
}
Console.WriteLine($"in the background: {watch.IsAlive}");
GC.KeepAlive(kept);

[MethodImpl(MethodImplOptions.NoInlining)]
static WeakReference Watched(object[] kept) => new(kept[0]);
