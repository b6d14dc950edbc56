// An array of native integers is also one of the integers of that size, as on Mono.
using System;

static class Program
{
    static bool Is<T>(object array) => array is T[];

    static void Main()
    {
        bool isWide = IntPtr.Size == 8;
        object same = isWide ? (object)new ulong[] { 7 } : new uint[] { 7 };
        object other = isWide ? (object)new int[1] : new long[1];
        Console.WriteLine(same is IntPtr[] && Is<UIntPtr>(same));
        Console.WriteLine(other is IntPtr[] || Is<UIntPtr>(other) || Is<IntPtr>(new double[1]) || Is<IntPtr>(new float[1]));
        Console.WriteLine(Is<long>(new IntPtr[1]) == isWide && Is<int>(new UIntPtr[1]) != isWide);
        Console.WriteLine((long)((IntPtr[])same)[0]);
    }
}
