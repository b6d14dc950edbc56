// mcs casts a pointer without an instruction, so a managed pointer to a byte may be used as one to anything plain.
using System;

struct Header { public int Tag, Length; }

static unsafe class Program {
    static int Sum(ref Header header) { return header.Tag + header.Length; }

    static void Main() {
        var bytes = new byte[16];
        fixed (byte* start = bytes) {
            *(long*)start = 0x200000001;
            Console.WriteLine(((Header*)start)->Length);
            Console.WriteLine(Sum(ref *(Header*)start));
        }
        fixed (void* start = &bytes[4]) Console.WriteLine(*(int*)start);
        var header = new Header { Tag = 5, Length = 6 };
        Console.WriteLine(Sum(ref *(Header*)&header.Tag));
    }
}
