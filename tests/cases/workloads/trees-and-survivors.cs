// Threads build and drop about a gigabyte, in objects of every size, while a long list and an old table
// survive. Fresh memory must be zero and every survivor intact.
using System;
using System.Threading;

class Node
{
    public Node left, right;

    public static Node Tree(int depth) =>
        depth == 0 ? new Node() : new Node { left = Tree(depth - 1), right = Tree(depth - 1) };
    public int Count() => left == null ? 1 : 1 + left.Count() + right.Count();
}

struct Slot { public int serial; public Node tree; public byte[] bytes; }

static class Program
{
    const int Rounds = 3000;

    static long Churn(uint seed)
    {
        var table = new Slot[64];
        long sum = 0;
        for (int serial = 1; serial <= Rounds; serial++) {
            seed = seed * 1664525 + 1013904223;
            int at = (int)(seed >> 26);
            Slot old = table[at];
            if (old.bytes != null) {
                if (old.bytes[old.bytes.Length - 1] != (byte)old.serial) throw new Exception("a survivor changed");
                sum += old.tree.Count() + old.bytes.Length;
            }
            var bytes = new byte[1 + (seed >> 4) % (1 << serial % 22)];
            for (int i = bytes.Length - 1; i >= 0; i -= 509) {
                if (bytes[i] != 0) throw new Exception("fresh memory is not zero");
                bytes[i] = (byte)serial;
            }
            table[at] = new Slot { serial = serial, tree = Node.Tree(serial % 11), bytes = bytes };
        }
        return sum;
    }

    static void Main()
    {
        // Too deep for a collector that marks by recursion.
        Node chain = null;
        for (int i = 0; i < 500000; i++) chain = new Node { left = chain };

        var sums = new long[3];
        var threads = new Thread[sums.Length];
        for (int i = 0; i < threads.Length; i++) {
            threads[i] = new Thread(index => sums[(int)index] = Churn((uint)(int)index));
            threads[i].Start(i);
        }
        foreach (Thread thread in threads) thread.Join();

        int length = 0;
        for (; chain != null; chain = chain.left) length++;
        Console.WriteLine($"{length} {sums[0]} {sums[1]} {sums[2]}");
        Console.WriteLine("collected: " + (GC.CollectionCount(0) > 0));
        Console.WriteLine("freed: " + (GC.GetTotalMemory(true) < 200 << 20));
    }
}
