// A box holds a copy of an exact type. Enums unbox as their integers, and a Nullable boxes as its value or as null.
using System;

enum Small : byte { One = 1 }
[Flags] enum Access { Read = 1, Write = 2 }
struct Person { public string name; public long age; public override string ToString() => name + age; }

static class Program
{
    static void Unbox<T>(params object[] boxes)
    {
        foreach (object box in boxes) {
            Console.Write(box is T ? "is:" : "");
            try { Console.Write("[" + (T)box + "] "); }
            catch (InvalidCastException) { Console.Write("cast "); }
            catch (NullReferenceException) { Console.Write("null "); }
        }
        Console.WriteLine();
    }

    static void Main()
    {
        var person = new Person { name = "a", age = 1 };
        object[] boxes = { null, 3, 3u, (byte)1, Small.One, Access.Read | Access.Write, person, "text" };
        person.age = 2;
        Unbox<int>(boxes);
        Unbox<byte>(boxes);
        Unbox<Access>(boxes);
        Unbox<long>(boxes);
        Unbox<Person>(boxes);
        Unbox<int?>(boxes);
        Unbox<Small?>(boxes);
        Unbox<Person?>(boxes);
        Unbox<ValueType>(boxes);
        Unbox<Enum>(boxes);
        Unbox<IComparable>(boxes);

        Person? some = person, none = null;
        Console.WriteLine(
            $"{((object)some).GetType()} {(object)none == null} {some.Equals(person)} {none.Equals(null)}");
        try { Console.WriteLine(none.Value); }
        catch (InvalidOperationException) { Console.WriteLine("no value"); }
        try { Console.WriteLine(none.GetType()); }
        catch (NullReferenceException) { Console.WriteLine("no type"); }

        var twin = new Person { name = new string('a', 1), age = 2 };
        Console.WriteLine(
            $"{person.Equals(twin)} {person.Equals(boxes[6])} {person.GetHashCode() == twin.GetHashCode()}");
        Console.WriteLine($"{ReferenceEquals(3, 3)} {Equals(3, 3)} {Equals(3, 3L)} {Equals(Small.One, (byte)1)}");
    }
}
