// Three stacks run one copy of each method, and each still knows its own element type.
//
//     rgctx run --stats shared.json examples/shared-generics.exe
//     rgctx run --stats unshared.json --sharing off examples/shared-generics.exe
//
// Compare `methods_compiled` and `rgctx_slots_filled` in the two files.
using System;

class Stack<T>
{
    static int pushes; // One for each instantiation, found through a slot.

    T[] items = new T[3]; // A slot holds the class of the array.
    int count;

    public void Offer(object item)
    {
        if (!(item is T)) return; // A slot holds the class to test for.
        items[count++] = (T)item;
        pushes++;
    }

    public override string ToString() => $"Stack<{typeof(T).Name}> took {pushes} into a {items.GetType()}";
}

static class Program
{
    static readonly object[] offers = { "one", "two", new FormatException() };

    static void Fill<T>()
    {
        var stack = new Stack<T>();
        foreach (object offer in offers) stack.Offer(offer);
        Console.WriteLine(stack);
    }

    static void Main()
    {
        Fill<string>();
        Fill<Exception>();
        Fill<object>();
    }
}
