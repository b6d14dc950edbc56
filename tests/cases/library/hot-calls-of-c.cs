// A call of C from optimised code does all that the first one did. Expected output from Mono.
using System;
using System.Runtime.InteropServices;
using System.Threading;

static unsafe class Program {
    delegate int Order(int* left, int* right);
    enum Code : short { Low = -5 }

    [DllImport("libc")] static extern int abs(int value);
    [DllImport("libc", EntryPoint = "abs")] static extern byte LowByte(Code value);
    [DllImport("libc")] static extern int memcmp(byte[] left, byte[] right, int count);
    [DllImport("libc")] static extern IntPtr memchr(byte[] bytes, int value, int count);
    [DllImport("libc")] static extern IntPtr memset(ref long target, int value, int count);
    [DllImport("libm.so.6")] static extern double frexp(double value, out int exponent);
    [DllImport("libm.so.6")] static extern float fmaf(float a, float b, float c);
    [DllImport("libc")] static extern void qsort(int[] items, int count, int size, IntPtr order);
    [DllImport("libc")] static extern int usleep(int microseconds);

    class Holder { public long Value; }

    static long Values(int i) {
        byte[] low = { 1, 2, (byte)i }, high = { 1, 2, 128 };
        var holder = new Holder();
        memset(ref holder.Value, i & 1, 8);
        int exponent;
        long sum = abs(i - 500) + LowByte((Code)(-i % 1000)) + Math.Sign(memcmp(low, high, 3)) + holder.Value % 7;
        sum += (long)(frexp(i + 0.5, out exponent) * 64) + exponent + (long)fmaf(i % 100, 2, 0.5f);
        return sum + (memchr(null, 0, 0) == IntPtr.Zero ? 1 : 0) + (memchr(low, 2, 3) != IntPtr.Zero ? 1 : 0);
    }

    static int collections;
    static readonly Order Collecting = (left, right) => {
        if (++collections % 20000 == 0) GC.Collect();
        return *left - *right;
    };
    static readonly IntPtr Function = Marshal.GetFunctionPointerForDelegate(Collecting);

    // Only C knows where the array is, while its callback collects.
    static int Sort(int i) {
        int[] items = { 3, i % 10, 1 };
        qsort(items, 3, 4, Function);
        return items[0] + 10 * items[1] + 100 * items[2];
    }

    static void Main() {
        long sum = 0;
        for (int i = 0; i < 40000; i++) sum += Values(i);
        Console.WriteLine(sum);

        sum = 0;
        for (int i = 0; i < 40000; i++) sum += Sort(i);
        Console.WriteLine(sum);

        // Collections pass a thread that is in C, and wait for none that comes back.
        bool isDone = false;
        long beside = 0;
        var thread = new Thread(() => {
            for (int i = 0; i < 40000; i++) {
                beside += Values(i);
                if (i % 4000 == 0) usleep(2000);
            }
            Volatile.Write(ref isDone, true);
        });
        thread.Start();
        while (!Volatile.Read(ref isDone)) { GC.Collect(0); Thread.Yield(); }
        thread.Join();
        Console.WriteLine(beside);
    }
}
