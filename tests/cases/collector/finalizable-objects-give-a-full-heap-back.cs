// The memory of objects with finalisers comes back after an OutOfMemoryException, however many they are.
// The expected output follows from docs/embedding.md.
// Before: ulimit -d 200000
using System;
using System.Runtime.CompilerServices;

class Node { public Node Next; ~Node() { } }

static class Program {
    static Node head;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Fill() {
        int count = 0;
        try { for (;; count++) head = new Node { Next = head }; }
        catch (OutOfMemoryException) { head = null; }
        return count;
    }

    static void Main() {
        Console.WriteLine("filling");
        int first = Fill(), second = Fill();
        Console.WriteLine(second > first / 2);
    }
}
