// Filling memory with objects that have finalisers is an OutOfMemoryException, and does not end the process.
// The expected output follows from docs/embedding.md.
// Before: ulimit -d 300000
using System;

class Node { public Node Next; ~Node() { } }

static class Program {
    static Node head;

    static void Main() {
        Console.WriteLine("filling");
        string caught = nameof(OutOfMemoryException);
        try { for (;;) head = new Node { Next = head }; }
        catch (OutOfMemoryException) { head = null; Console.WriteLine(caught); }
    }
}
