// Optimised code checks a pointer for null where it began, if that gives the same answer.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static unsafe class Program {
    const MethodImplOptions No = MethodImplOptions.NoInlining;

    [DllImport("libc")] static extern byte* mmap(IntPtr address, IntPtr size, int protection, int flags, int file, IntPtr offset);

    [MethodImpl(No)] static int FromBefore(int* start, int back, int count) {
        int* at = start - back;
        int sum = 0;
        for (int i = 0; i < count; i++) sum += *++at;
        return sum;
    }

    [MethodImpl(No)] static int Next(int* start, int back) { return (start - back)[1]; }
    [MethodImpl(No)] static int Biased(long bias, uint address) { return *(byte*)(bias + address); }

    static string Outcome(Func<int> read) {
        try { return read().ToString(); } catch (NullReferenceException) { return "null"; }
    }

    static void Main() {
        const int ReadWrite = 3, PrivateAnonymousLow = 0x62;
        byte* low = mmap(IntPtr.Zero, (IntPtr)4096, ReadWrite, PrivateAnonymousLow, -1, IntPtr.Zero);
        *low = 7;
        for (int round = 0; round < 2; round++) {
            Console.WriteLine(Outcome(() => FromBefore(null, 1, 2)));
            Console.WriteLine(Outcome(() => Next(null, 1)));
            Console.WriteLine(Biased(0, (uint)low));
            int sum = 0;
            for (int i = 0; i < 30000; i++) sum += FromBefore((int*)low, 1, 2) + Next((int*)low, 1) + Biased(0, (uint)low);
            Console.WriteLine(sum);
        }
    }
}
