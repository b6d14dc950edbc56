// What embed.c and plugin-host.rs load. To change it: mcs -target:library examples/plugin/plugin.cs
using System;
using System.Runtime.CompilerServices;

public static class Plugin
{
    public static int Requests;

    // The host supplies the body.
    [MethodImpl(MethodImplOptions.InternalCall)]
    static extern void Log(string message);

    public static string Handle(string request)
    {
        Log("request " + ++Requests);
        if (request == "spin") while (true) { }
        if (request == "") throw new ArgumentException("The request is empty.");
        return "Hello, " + request + "!";
    }

    public static int Add(int a, int b) => a + b;

    public static T Twice<T>(Func<T, T> step, T start) => step(step(start));
}

public class Pair<T>
{
    public T First, Second;

    public Pair(T first, T second) { First = first; Second = second; }

    public T[] ToArray() => new[] { First, Second };
}
