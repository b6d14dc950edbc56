// Work in parallel, with limits and files.
using System.Collections.Concurrent;
using System.Diagnostics;
using System.Security.Cryptography;
using System.Text;

var sizes = new ConcurrentDictionary<int, int>();
await Parallel.ForEachAsync(Enumerable.Range(1, 8), new ParallelOptions { MaxDegreeOfParallelism = 3 }, async (id, token) =>
{
    await Task.Delay(1, token);
    sizes[id] = id * id;
});
Console.WriteLine(sizes.Values.Sum());
try { await Parallel.ForEachAsync([1, 2, 3], (id, _) => id == 2 ? throw new IOException("lost") : ValueTask.CompletedTask); }
catch (IOException e) { Console.WriteLine(e.Message); }

using var gate = new SemaphoreSlim(2);
var total = 0;
List<Task<int>> fetches = [.. Enumerable.Range(1, 4).Select(Fetch)];
Task.WaitAll(fetches);
foreach (var done in fetches) total += await done;
Console.WriteLine($"{total} {sizes.TryRemove(KeyValuePair.Create(2, 5))} {sizes.TryRemove(KeyValuePair.Create(2, 4))}");

var folder = Directory.CreateDirectory(Path.Join(Path.GetTempPath(), Path.GetRandomFileName()));
var path = Path.Combine(folder.FullName, "log.txt");
await File.WriteAllLinesAsync(path, ["one", "two"]);
await using (var writer = new StreamWriter(path, append: true)) await writer.WriteLineAsync("three");
foreach (var line in await File.ReadAllLinesAsync(path)) Console.Write($"{line} ");
using (var reader = new StreamReader(path)) Console.WriteLine($"{await reader.ReadLineAsync(CancellationToken.None)} {(await reader.ReadToEndAsync(CancellationToken.None)).Length}");
await using (var stream = File.OpenRead(path))
{
    var head = new byte[3];
    stream.ReadExactly(head);
    Console.WriteLine(Encoding.Latin1.GetString(head));
}
Console.WriteLine(Convert.ToHexString(SHA256.HashData(await File.ReadAllBytesAsync(path)))[..16]);
using var memory = new MemoryStream();
using (var writer = new StreamWriter(memory, leaveOpen: true)) writer.Write("né");
memory.Position = 0;
using (var reader = new StreamReader(memory, leaveOpen: true)) Console.WriteLine($"{reader.ReadToEnd()} {memory.Length}");
try { _ = new StreamReader((Stream)null!, leaveOpen: true); } catch (ArgumentNullException e) { Console.WriteLine(e.ParamName); }
folder.Delete(recursive: true);
Console.WriteLine($"{Environment.ProcessId > 0} {Stopwatch.StartNew().Elapsed.TotalSeconds < 1000} {Guid.NewGuid().ToString().Length} {new Random(42).Next(100)} {Random.Shared.GetItems([7], 2).Sum()}");
var abandoned = new TaskCompletionSource<int>();
abandoned.SetCanceled(CancellationToken.None);
Console.WriteLine(abandoned.Task.Status);
try { await ValueTask.FromException<int>(new TimeoutException("late")); } catch (TimeoutException e) { Console.WriteLine(e.Message); }

async Task<int> Fetch(int id)
{
    await gate.WaitAsync();
    try { await Task.Yield(); return id * 10; }
    finally { gate.Release(); }
}
