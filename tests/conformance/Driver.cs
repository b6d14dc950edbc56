// The part of the conformance suite that is not under test: sample values, and the words that answers are put in.
// It finds types by reflection, so that it does not lean on the code that the probes exercise.
using System;

// Every sample carries a number, to show that its contents survive.
public interface ITagged { int Tag { get; set; } }

// The base of the classes that hold the probes, for their generic virtual method.
public abstract class Host { public abstract object ProbeGenericVirtual<U>(object argument); }
public interface IHost { object ProbeGenericVirtual<U>(object argument); }

public abstract class Fruit : ITagged { public int Tag { get; set; } }
public class Apple : Fruit, IEquatable<Apple> { public bool Equals(Apple other) => Tag == other.Tag; }
public class Pear : Fruit { }
public class Basket<T> : Fruit, IEquatable<Basket<T>> { public bool Equals(Basket<T> other) => Tag == other.Tag; }
public class Rotten<T> { public Rotten() { throw new InvalidOperationException(); } }

public struct Pair<T> : ITagged, IEquatable<Pair<T>>
{
    public T Item;
    public int Tag { get; set; }
    public bool Equals(Pair<T> other) => Tag == other.Tag;
}

// It has the layout of an int.
public struct Count : ITagged, IEquatable<Count>
{
    public int Tag { get; set; }
    public bool Equals(Count other) => Tag == other.Tag;
}

// The type argument that a probe must not pick up.
public class Decoy { }

public static class Driver
{
    const int SampleTag = 7;

    static readonly IntPtr[] handles = new IntPtr[8];
    static readonly Type[] owners = new Type[8];
    static int remembered, right, wrong, concluded, passed;
    static string running, instantiation, expected;

    // With no arguments the program lists its cases. Otherwise it runs those that they name.
    public static bool Selects(string[] args, string name)
    {
        Conclude();
        if (args.Length == 0) Console.WriteLine(name);
        foreach (string arg in args)
            if (arg == name) running = name;
        return running != null;
    }

    static void Conclude()
    {
        if (running == null) return;
        if (right > 0 && wrong == 0) passed++;
        else Console.Error.WriteLine("failed: " + running);
        running = null;
        remembered = right = wrong = 0;
        concluded++;
    }

    public static int ExitCode(string[] args)
    {
        Conclude();
        if (concluded < args.Length) Console.Error.WriteLine("an argument names no case");
        bool hasPassed = passed == args.Length;
        concluded = passed = 0;
        return hasPassed ? 0 : 1;
    }

    public static void Expect(string typeArgument, string with32Bits, string with64Bits)
    {
        instantiation = typeArgument;
        expected = IntPtr.Size == 4 ? with32Bits : with64Bits;
    }

    public static void Check(string host, object answer)
    {
        string words = Describe(answer), line = host + " at " + instantiation + ": " + words;
        if (words == expected) right++;
        else wrong++;
        Console.WriteLine(words == expected ? line : line + ", but the right answer is " + expected);
    }

    public static object Sample(RuntimeTypeHandle handle)
    {
        Type type = Type.GetTypeFromHandle(handle);
        if (type == typeof(string)) return SampleTag.ToString();
        if (type == typeof(int) || type == typeof(int?)) return SampleTag;
        if (type.IsArray) return Array.CreateInstance(type.GetElementType(), 1);
        object sample = Activator.CreateInstance(type);
        if (sample is ITagged) ((ITagged)sample).Tag = SampleTag;
        return sample;
    }

    public static object TypeOf(RuntimeTypeHandle handle) => Type.GetTypeFromHandle(handle);
    public static object Who<T>() => typeof(T);

    // What a static constructor calls in order to fail for one instantiation.
    public static void FailForBasket(RuntimeTypeHandle argument)
    {
        if (Type.GetTypeFromHandle(argument) == typeof(Basket<Apple>)) throw new InvalidOperationException();
    }

    // Handles are opaque, so unshared code says whose each one is and a probe asks.
    public static void Remember(RuntimeMethodHandle handle, RuntimeTypeHandle owner) => Remember(handle.Value, owner);
    public static void Remember(RuntimeFieldHandle handle, RuntimeTypeHandle owner) => Remember(handle.Value, owner);
    public static object Recall(RuntimeMethodHandle handle) => Recall(handle.Value);
    public static object Recall(RuntimeFieldHandle handle) => Recall(handle.Value);

    static void Remember(IntPtr handle, RuntimeTypeHandle owner)
    {
        handles[remembered] = handle;
        owners[remembered++] = Type.GetTypeFromHandle(owner);
    }

    static object Recall(IntPtr handle)
    {
        for (int i = 0; i < remembered; i++)
            if (handles[i] == handle) return owners[i];
        return null;
    }

    static string Describe(object answer)
    {
        if (answer == null) return "null";
        if (answer is Type) return "typeof(" + Name((Type)answer) + ")";
        if (answer is Exception) return "throws " + answer.GetType().Name;
        string type = Name(answer.GetType());
        if (answer is Array) return type + " of " + ((Array)answer).Length.ToString();
        return type + " " + (answer is ITagged ? ((ITagged)answer).Tag.ToString() : answer.ToString());
    }

    static string Name(Type type)
    {
        if (type.IsArray) return Name(type.GetElementType()) + "[]";
        if (!type.IsGenericType) return type.Name;
        return type.Name.Substring(0, type.Name.IndexOf('`')) + "<" + Name(type.GetGenericArguments()[0]) + ">";
    }
}
