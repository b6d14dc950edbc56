// Argument checks that many types share. Each throw is a call, which keeps the check small enough to inline.
namespace System
{
    static class Check
    {
        public static T NotNull<T>(T value, string name)
        {
            if (value == null) ThrowNull(name);
            return value;
        }

        public static int NotNegative(int value, string name)
        {
            if (value < 0) throw new ArgumentOutOfRangeException(name, "Non-negative number required.");
            return value;
        }

        public static void Index(int index, int count)
        {
            if ((uint)index >= (uint)count) ThrowIndex("index");
        }

        // `start` and `length` must pick out a part of something that has `count` items.
        public static void Range(int start, int length, int count)
        {
            if ((uint)start > (uint)count) ThrowIndex("startIndex");
            if ((uint)length > (uint)(count - start)) ThrowIndex("length");
        }

        public static int Timeout(int milliseconds)
        {
            if (milliseconds < -1) throw new ArgumentOutOfRangeException("millisecondsTimeout");
            return milliseconds;
        }

        // An enumerator's collection must be as it was when the enumerator was made.
        public static void Version(int then, int now)
        {
            if (then != now) ThrowModified();
        }

        public static T Is<T>(object value)
        {
            if (value is T) return (T)value;
            throw new ArgumentException("Object must be of type " + typeof(T).Name + ".");
        }

        static void ThrowNull(string name) { throw new ArgumentNullException(name); }

        static void ThrowIndex(string name)
        {
            throw new ArgumentOutOfRangeException(
                name, "Index was out of range. Must be non-negative and less than the size of the collection.");
        }

        static void ThrowModified()
        {
            throw new InvalidOperationException("Collection was modified; enumeration operation may not execute.");
        }
    }
}
