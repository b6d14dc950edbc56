// Workers that share a counter: Lock, tasks joined through params spans, timeouts and cancellation.
using System.Collections.Concurrent;

Lock gate = new();
int total = 0;
ConcurrentDictionary<int, int> seen = [];
await Task.WhenAll(Task.Run(() => Work(1)), Task.Run(() => Work(2)), Task.Run(() => Work(3)));
Task.WaitAll(Task.Run(() => Work(4)), Task.Run(() => Work(5)));
Parallel.For(6, 8, Work);
Console.WriteLine($"{total} {seen.Count} {gate.IsHeldByCurrentThread}");
lock (gate) {
    bool other = true;
    var thread = new Thread(() => other = gate.TryEnter());
    thread.Start();
    thread.Join();
    lock (gate) Console.WriteLine($"{gate.IsHeldByCurrentThread} {other}");
}
try { gate.Exit(); } catch (SynchronizationLockException) { Console.WriteLine("not held"); }

Console.WriteLine(string.Join(",", await Task.WhenAll(Square(2), Square(3))));
var never = new TaskCompletionSource();
Console.WriteLine(await Task.WhenAny(never.Task, Task.Delay(1)) != never.Task);
Console.WriteLine(await await Task.WhenAny(new TaskCompletionSource<int>().Task, Square(5)));
try { await never.Task.WaitAsync(TimeSpan.FromMilliseconds(5)); } catch (TimeoutException) { Console.WriteLine("timed out"); }
using var source = new CancellationTokenSource();
var waiting = never.Task.WaitAsync(source.Token);
await source.CancelAsync();
try { await waiting; } catch (OperationCanceledException e) { Console.WriteLine($"cancelled {e.CancellationToken == source.Token} {waiting.Status}"); }
never.SetResult();
Console.WriteLine($"{never.TrySetCanceled()} {await Square(4).WaitAsync(TimeSpan.FromMinutes(10))} {await ValueTask.FromResult(1)}");
await ValueTask.CompletedTask;
try { await Square(-1).WaitAsync(Timeout.InfiniteTimeSpan); } catch (InvalidOperationException e) { Console.WriteLine(e.Message); }

string file = Path.Join(Path.GetTempPath(), Path.GetRandomFileName());
await File.WriteAllLinesAsync(file, ["first", "second"]);
File.WriteAllText(file + ".old", "stale");
File.Move(file, file + ".old", overwrite: true);
Console.WriteLine($"{(await File.ReadAllLinesAsync(file + ".old"))[^1]} {Path.Exists(file)}");
File.Delete(file + ".old");

void Work(int id) {
    for (int i = 0; i < 1000; i++) lock (gate) total += id;
    seen[id] = id;
}
static async Task<int> Square(int n) {
    await Task.Delay(1).ConfigureAwait(false);
    return n >= 0 ? n * n : throw new InvalidOperationException("negative");
}
