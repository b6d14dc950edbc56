// The counters of the collector, as a service reads them. Expected output from .NET.
using System.Runtime.InteropServices;

var kept = Enumerable.Range(0, 10_000).Select(_ => new byte[1000]).ToArray();
var pins = kept.Take(50).Select(array => GCHandle.Alloc(array, GCHandleType.Pinned)).ToArray();
int[] before = [GC.CollectionCount(0), GC.CollectionCount(1), GC.CollectionCount(2)];
TimeSpan paused = GC.GetTotalPauseDuration();
GC.Collect();
var full = GC.GetGCMemoryInfo(GCKind.FullBlocking);

Console.WriteLine($"counted: {before.Select((count, generation) => GC.CollectionCount(generation) > count).All(more => more)}");
Console.WriteLine($"generation {full.Generation}, concurrent: {full.Concurrent}");
Console.WriteLine($"index: {full.Index > before[0] && full.Index <= GC.CollectionCount(0)}");
Console.WriteLine($"size: {full.HeapSizeBytes - full.FragmentedBytes is > 10_000_000 and < 15_000_000}");
Console.WriteLine($"promoted: {full.PromotedBytes is > 10_000_000 and < 15_000_000}");
Console.WriteLine($"committed: {full.TotalCommittedBytes >= full.HeapSizeBytes}");
Console.WriteLine($"generations: {full.GenerationInfo.ToArray().Sum(info => info.SizeAfterBytes) == full.HeapSizeBytes}");
Console.WriteLine($"pinned: {full.PinnedObjectsCount >= pins.Length}");
Console.WriteLine($"pause: {full.PauseDurations[0] > TimeSpan.Zero && full.PauseDurations[1] == TimeSpan.Zero}");
Console.WriteLine($"total pause: {GC.GetTotalPauseDuration() >= paused + full.PauseDurations[0]}");
Console.WriteLine($"share: {full.PauseTimePercentage is >= 0 and <= 100}");
Console.WriteLine($"any: {GC.GetGCMemoryInfo().Index >= full.Index}");

byte[] buffer = GC.AllocateArray<byte>(100, pinned: true);
long address = ~Marshal.UnsafeAddrOfPinnedArrayElement(buffer, 0);
var holder = new List<byte[]> { buffer };
buffer = [];
GC.Collect();
Console.WriteLine($"a pinned array stays: {~Marshal.UnsafeAddrOfPinnedArrayElement(holder[0], 0) == address}");
GC.KeepAlive(kept);
