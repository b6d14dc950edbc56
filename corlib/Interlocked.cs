// Atomic and volatile access to memory.
using System.Runtime.CompilerServices;

namespace System.Threading
{
    public static class Interlocked
    {
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern int Add(ref int location, int value);
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern long Add(ref long location, long value);
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern int Exchange(ref int location, int value);
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern long Exchange(ref long location, long value);
        [MethodImpl(MethodImplOptions.InternalCall)]
        static extern void Exchange(ref object location, ref object value, ref object result);
        [MethodImpl(MethodImplOptions.InternalCall)]
        public static extern int CompareExchange(ref int location, int value, int comparand);
        [MethodImpl(MethodImplOptions.InternalCall)]
        public static extern long CompareExchange(ref long location, long value, long comparand);
        [MethodImpl(MethodImplOptions.InternalCall)]
        static extern void CompareExchange(ref object location, ref object value, ref object comparand,
            ref object result);

        public static int Increment(ref int location) => Add(ref location, 1);
        public static long Increment(ref long location) => Add(ref location, 1);
        public static int Decrement(ref int location) => Add(ref location, -1);
        public static long Decrement(ref long location) => Add(ref location, -1);
        public static long Read(ref long location) => CompareExchange(ref location, 0, 0);
        public static void MemoryBarrier() => Thread.MemoryBarrier();

        public static object Exchange(ref object location, object value)
        {
            object result = null;
            Exchange(ref location, ref value, ref result);
            return result;
        }

        public static object CompareExchange(ref object location, object value, object comparand)
        {
            object result = null;
            CompareExchange(ref location, ref value, ref comparand, ref result);
            return result;
        }

        public static T Exchange<T>(ref T location, T value) where T : class
        {
            T seen;
            do seen = location; while (CompareExchange(ref location, value, seen) != seen);
            return seen;
        }

        // C# cannot turn a `ref T` into a `ref object`, so this points a typed reference to an object at the location.
        public static T CompareExchange<T>(ref T location, T value, T comparand) where T : class
        {
            object replacement = value;
            TypedReference typed = __makeref(location), untyped = __makeref(replacement);
            untyped.Value = typed.Value;
            return (T)CompareExchange(ref __refvalue(untyped, object), replacement, (object)comparand);
        }
    }

    public static unsafe class Volatile
    {
        struct Int32Cell { public volatile int Value; }
        struct BooleanCell { public volatile bool Value; }

        public static int Read(ref int location) { fixed (int* p = &location) return ((Int32Cell*)p)->Value; }
        public static bool Read(ref bool location) { fixed (bool* p = &location) return ((BooleanCell*)p)->Value; }
        public static long Read(ref long location) => Interlocked.Read(ref location);
        public static void Write(ref int location, int value)
        {
            fixed (int* p = &location) ((Int32Cell*)p)->Value = value;
        }
        public static void Write(ref bool location, bool value)
        {
            fixed (bool* p = &location) ((BooleanCell*)p)->Value = value;
        }
        public static void Write(ref long location, long value) => Interlocked.Exchange(ref location, value);

        public static T Read<T>(ref T location) where T : class
        {
            T value = location;
            Thread.MemoryBarrier();
            return value;
        }

        public static void Write<T>(ref T location, T value) where T : class
        {
            Thread.MemoryBarrier();
            location = value;
        }
    }
}
