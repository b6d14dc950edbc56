using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;

int zero = args.Length;

EventHandler<FirstChanceExceptionEventArgs> announce = (_, e) => Console.WriteLine($"thrown {e.Exception.GetType().Name}");
AppDomain.CurrentDomain.FirstChanceException += announce;
Show(() => 1 / zero);
Show(() => { try { throw new IOException("twice"); } catch { throw; } });
Show(() => Broken.Value);
AppDomain.CurrentDomain.FirstChanceException -= announce;

Show(() => new Func<int, int>(x => x).BeginInvoke(1, null, null));
Show(() => new byte[int.MaxValue - zero]);
Show(() => new int[100_000 + zero, 100_000]);
try { new string('a', int.MaxValue); } catch (OutOfMemoryException e) { Console.WriteLine($"{e.HResult:X}"); }
Show(() => (int?)(object)args);
Show(() => Comparer<Narrow>.Default.Compare(Narrow.High, Narrow.Low));
Show(() => { var cell = new Cell(); return Interlocked.Exchange(ref cell, cell); });
try { new InlineArray2<int>().GetHashCode(); } catch (NotSupportedException) { Console.WriteLine("no hash code"); }

Show(() => GC.TryStartNoGCRegion(20_000_000));
Show(() => GCSettings.LatencyMode);
for (int i = 0; i < 150; i++)
    GC.KeepAlive(new byte[80_000]);
Show(() => { GC.EndNoGCRegion(); return GCSettings.LatencyMode; });

int handled = 0;
ExceptionHandling.SetUnhandledExceptionHandler(_ => ++handled > 0);
Show(() => Enumerable.Range(0, 20).Select(_ => new WeakReference(new Failing())).ToList().Count);
GC.Collect();
GC.WaitForPendingFinalizers();
Show(() => handled > 0);
Show(() => GC.GetTotalPauseDuration() > TimeSpan.Zero);

static void Show(Func<object> action)
{
    try { Console.WriteLine(action()); }
    catch (Exception e) { Console.WriteLine($"{e.GetType().Name}: {e.Message}"); }
}

enum Narrow : sbyte { Low = -3, High = 1 }

class Failing { ~Failing() => throw new IOException(); }

record struct Cell(int Value);

static class Broken
{
    public static int Value;
    static Broken() => throw new FormatException();
}
