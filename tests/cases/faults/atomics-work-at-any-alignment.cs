// Each Volatile and Interlocked form moves all 64 bits and no others, on and off their natural boundary.
// Expected output from .NET.
using System;
using System.Threading;

static unsafe class Program {
    static string Try(byte* at) {
        long* whole = (long*)at; double* real = (double*)at; ulong* natural = (ulong*)at;
        var seen = new System.Collections.Generic.List<object>();
        Volatile.Write(ref *whole, 0x100000002); seen.Add(Volatile.Read(ref *whole)); seen.Add(Interlocked.Read(ref *whole));
        Volatile.Write(ref *whole, 0); seen.Add(Volatile.Read(ref *whole)); seen.Add(Interlocked.Read(ref *whole));
        Volatile.Write(ref *natural, ulong.MaxValue); seen.Add(Volatile.Read(ref *natural));
        Thread.VolatileWrite(ref *whole, uint.MaxValue); seen.Add(Interlocked.Increment(ref *whole)); seen.Add(Thread.VolatileRead(ref *whole));
        seen.Add(Interlocked.Exchange(ref *whole, -5)); seen.Add(Interlocked.CompareExchange(ref *whole, 1, -5)); seen.Add(Interlocked.Add(ref *whole, -2));
        Volatile.Write(ref *real, 1e10); seen.Add((long)Volatile.Read(ref *real));
        Thread.VolatileWrite(ref *real, -3); seen.Add((long)Interlocked.Exchange(ref *real, 4)); seen.Add((long)Thread.VolatileRead(ref *real));
        return string.Join(" ", seen) + " between " + at[-1] + " and " + at[8];
    }

    static void Main() {
        byte* memory = stackalloc byte[192];
        byte* line = (byte*)((ulong)(memory + 63) & ~63UL);
        foreach (int offset in new[] { 8, 12, 17 }) {
            for (int i = 0; i < 64; i++) line[i] = 7;
            Console.WriteLine(offset + ": " + Try(line + offset));
        }
    }
}
