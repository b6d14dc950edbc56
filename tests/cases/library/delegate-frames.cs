// The Invoke method of a delegate is no frame of a stack trace, whoever calls it.
using System;
using System.Diagnostics;
using System.Linq;
using System.Threading;

static class Program
{
    static void Look(object who)
    {
        var classes = new StackTrace().GetFrames().Select(frame => frame.GetMethod().DeclaringType);
        Console.WriteLine("{0}: {1}", who, classes.Count(type => type.IsSubclassOf(typeof(Delegate))));
    }

    static void Main()
    {
        Action<object> look = Look;
        look("a call");
        var thread = new Thread(Look);
        thread.Start("a thread");
        thread.Join();
        look.GetType().GetMethod("Invoke").Invoke(look, new object[] { "reflection" });
    }
}
