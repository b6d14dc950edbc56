// Declarations of private parts of Mono's mscorlib. No body here ever runs.
namespace System.Runtime.CompilerServices
{
    public static unsafe class Unsafe
    {
        public static ref T Add<T>(ref T source, IntPtr elementOffset) => throw null;
        public static ref TTo As<TFrom, TTo>(ref TFrom source) => throw null;
        public static void* AsPointer<T>(ref T value) => throw null;
        public static ref T AsRef<T>(void* source) => throw null;
        public static int SizeOf<T>() => throw null;
    }
}

namespace System.Collections.Generic
{
    public class Dictionary<TKey, TValue>
    {
        public struct Entry { public TValue value; }

        public Entry[] _entries;
        public int _version;
        public int FindEntry(TKey key) => throw null;
    }

    public class HashSet<T>
    {
        public int _version;
    }

    public class List<T>
    {
        public T[] _items;
        public int _size, _version;
    }
}
