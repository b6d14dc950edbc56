// A module's initialisers run once, before its entry point and before any static constructor that they do not need.
using System.Runtime.CompilerServices;

class Program {
    static Program() => Console.WriteLine("Program's static constructor");
    static void Main() => Console.WriteLine($"Main sees {string.Join(" and ", Registry.Names)}");
}

static class Registry {
    public static readonly List<string> Names = [];
    static Registry() => Console.WriteLine("Registry's static constructor");

    [ModuleInitializer] internal static void First() => Add<string>();
    [ModuleInitializer] internal static void Second() => Add<Uri>();

    static void Add<T>() {
        Console.WriteLine($"registering {typeof(T).Name}");
        Names.Add(typeof(T).Name);
    }
}
