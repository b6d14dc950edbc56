// A program that uses tracing hears its own events, also from the thread pool.
using System.Diagnostics.Tracing;

using var listener = new Listener();
Orders.Log.Placed("tea", 3);
await Task.Run(() => Orders.Log.Placed("cake", 1));
Console.WriteLine($"{Orders.Log.IsEnabled()} {Orders.Log.ConstructionException}.");

[EventSource(Name = "Shop-Orders")]
class Orders : EventSource
{
    public static readonly Orders Log = new();
    public void Placed(string item, int count) => WriteEvent(1, item, count);
}

class Listener : EventListener
{
    protected override void OnEventSourceCreated(EventSource source)
    {
        if (source.Name == "Shop-Orders") EnableEvents(source, EventLevel.Verbose);
    }

    protected override void OnEventWritten(EventWrittenEventArgs e) => Console.WriteLine($"{e.EventName}: {string.Join(", ", e.Payload)}");
}
