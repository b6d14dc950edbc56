// Threads, monitors, locks and wait handles: their states, their results and their errors.
static void Show(string what, Func<object?> work)
{
    try { Console.WriteLine($"{what}: {work()}"); }
    catch (Exception error) { Console.WriteLine($"{what}: {error.GetType().Name}"); }
}
static void Try(string what, Action work) => Show(what, () => { work(); return "done"; });
static T Elsewhere<T>(Func<T> work)
{
    T result = default!;
    var thread = new Thread(() => result = work());
    thread.Start();
    thread.Join();
    return result;
}

var main = Thread.CurrentThread;
Show("main", () => (main.ThreadState, main.Priority, main.IsThreadPoolThread, main.ManagedThreadId == Environment.CurrentManagedThreadId));

var sleeper = new Thread(() => Try("sleep", () => Thread.Sleep(-1))) { Name = "sleeper", IsBackground = true, Priority = ThreadPriority.Lowest };
Show("new", () => (sleeper.ThreadState, sleeper.IsAlive, sleeper.Priority));
Try("join too soon", sleeper.Join);
Try("no such priority", () => sleeper.Priority = (ThreadPriority)9);
sleeper.Start();
SpinWait.SpinUntil(() => sleeper.ThreadState.HasFlag(ThreadState.WaitSleepJoin));
Show("asleep", () => (sleeper.ThreadState, sleeper.Join(5)));
sleeper.Interrupt();
sleeper.Join();
Show("ended", () => (sleeper.ThreadState, sleeper.IsAlive, sleeper.Name));
Try("again", sleeper.Start);
Show("background of the dead", () => sleeper.IsBackground);
var early = new Thread(() => Try("interrupted before the start", () => Thread.Sleep(-1)), 256 << 10);
early.Interrupt();
early.Start();
early.Join();
Show("pool", () => Task.Run(async () => { await Task.Delay(1); return (Thread.CurrentThread.IsThreadPoolThread, Thread.CurrentThread.IsBackground); }).Result);

object gate = new();
Try("exit unowned", () => Monitor.Exit(gate));
Try("pulse unowned", () => Monitor.Pulse(gate));
lock (gate) Show("monitor", () => (Monitor.IsEntered(gate), Elsewhere(() => Monitor.TryEnter(gate)), Elsewhere(() => Monitor.TryEnter(gate, 5)), Monitor.Wait(gate, 1)));

Lock latch = new();
Try("lock unowned", latch.Exit);
lock (latch) lock (latch) Show("lock", () => (latch.IsHeldByCurrentThread, Elsewhere(() => latch.TryEnter(5)), Elsewhere(() => latch.IsHeldByCurrentThread)));
#pragma warning disable CS9216
lock ((object)latch) Show("its monitor is another", () => latch.IsHeldByCurrentThread);
int count = 0, other = 0;
Parallel.For(0, 20_000, _ => { lock (latch) count++; lock (gate) other++; });
Show("counts", () => (count, other));

using var auto = new AutoResetEvent(true);
using var manual = new ManualResetEvent(true);
using var semaphore = new Semaphore(1, 2);
Show("events", () => (auto.WaitOne(0), auto.WaitOne(1), WaitHandle.WaitAny([auto, manual]), WaitHandle.WaitAll([auto, manual], 1)));
Show("twice", () => WaitHandle.WaitAll([manual, manual], 0));
Show("release", () => semaphore.Release());
Show("full", () => semaphore.Release());
Show("signal a full one", () => WaitHandle.SignalAndWait(semaphore, manual));
Show("signal and wait", () => (WaitHandle.SignalAndWait(auto, semaphore), auto.WaitOne(0)));

string name = $"rgctx-case-{Environment.ProcessId}";
using (var mutex = new Mutex(false, name, out bool isNew))
{
    using var same = Mutex.OpenExisting(name);
    Show("named", () => (isNew, Mutex.TryOpenExisting(name + "-not", out _), mutex.WaitOne(), Elsewhere(() => same.WaitOne(1))));
    mutex.ReleaseMutex();
    Try("release unowned", mutex.ReleaseMutex);
}
using var abandoned = new Mutex();
Elsewhere(abandoned.WaitOne);
Show("abandoned", () => abandoned.WaitOne());

var fired = new TaskCompletionSource<bool>();
var registered = ThreadPool.RegisterWaitForSingleObject(auto, (_, timedOut) => fired.SetResult(timedOut), null, -1, true);
auto.Set();
Show("registered wait", () => fired.Task.Result);

Environment.SetEnvironmentVariable("CASE_LONG", new string('é', 300));
Environment.SetEnvironmentVariable("CASE_EMPTY", "");
Show("variables", () => (Environment.GetEnvironmentVariable("CASE_LONG")!.Length, Environment.GetEnvironmentVariable("CASE_EMPTY") == "", Environment.GetEnvironmentVariables()["CASE_LONG"] is string));
Environment.SetEnvironmentVariable("CASE_LONG", null);
Show("removed", () => Environment.GetEnvironmentVariable("CASE_LONG") == null);

new Thread(() => { Thread.Sleep(20); Console.WriteLine("a foreground thread outlasts Main"); }).Start();
