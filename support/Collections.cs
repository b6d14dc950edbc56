// Arrays and collections.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Collections.ObjectModel;
using System.Runtime.InteropServices;
using static Rgctx.Guard;

namespace Rgctx
{
    public static class ArrayMembers
    {
        public static void Clear(Array array) =>
            Array.Clear(NotNull(array, nameof(array)), array.GetLowerBound(0), array.Length);
        public static int get_MaxLength() => 0x7FFFFFC7;
    }

    public static class ListMembers<T>
    {
        public static List<T> Slice(List<T> self, int start, int length) => self.GetRange(start, length);

        public static int EnsureCapacity(List<T> self, int capacity)
        {
            ArgumentOutOfRangeExceptionMembers.ThrowIfNegative(capacity, nameof(capacity));
            if (capacity > self.Capacity) self.Capacity = Math.Max(capacity, 2 * self.Capacity);
            return self.Capacity;
        }
    }

    public static class CollectionExtensionsMembers
    {
        public static void AddRange<T>(List<T> list, ReadOnlySpan<T> source) => NotNull(list, nameof(list)).AddRange(source.ToArray());
        public static void InsertRange<T>(List<T> list, int index, ReadOnlySpan<T> source) => NotNull(list, nameof(list)).InsertRange(index, source.ToArray());
        public static void CopyTo<T>(List<T> list, Span<T> destination) => CollectionsMarshal.AsSpan(NotNull(list, nameof(list))).CopyTo(destination);
        public static ReadOnlyCollection<T> AsReadOnly<T>(IList<T> list) => new ReadOnlyCollection<T>(list);
        public static ReadOnlyDictionary<K, V> AsReadOnly<K, V>(IDictionary<K, V> dictionary) => new ReadOnlyDictionary<K, V>(dictionary);
    }

    // keys.Contains(x) went to LINQ before this was public.
    public static class KeyCollectionMembers<K, V>
    {
        public static bool Contains(Dictionary<K, V>.KeyCollection self, K key) => ((ICollection<K>)self).Contains(key);
    }

    public static class SortedKeyCollectionMembers<K, V>
    {
        public static bool Contains(SortedDictionary<K, V>.KeyCollection self, K key) => ((ICollection<K>)self).Contains(key);
    }

    public static class SortedListMembers<K, V>
    {
        public static K GetKeyAtIndex(SortedList<K, V> self, int index) => self.Keys[index];
        public static V GetValueAtIndex(SortedList<K, V> self, int index) => self.Values[index];
    }

    public static class ConcurrentDictionaryMembers<K, V>
    {
        public static bool TryRemove(ConcurrentDictionary<K, V> self, KeyValuePair<K, V> item) => ((ICollection<KeyValuePair<K, V>>)self).Remove(item);
    }

    public static class ReadOnlyCollectionMembers<T>
    {
        static readonly ReadOnlyCollection<T> empty = new ReadOnlyCollection<T>(Array.Empty<T>());

        public static ReadOnlyCollection<T> get_Empty() => empty;
    }

    public static class EqualityComparerMembers<T>
    {
        public static EqualityComparer<T> Create(Func<T, T, bool> equals, Func<T, int> getHashCode) =>
            new Delegated { equals = NotNull(equals, nameof(equals)), hash = getHashCode ?? (_ => throw new NotSupportedException()) };

        sealed class Delegated : EqualityComparer<T>
        {
            public Func<T, T, bool> equals;
            public Func<T, int> hash;

            public override bool Equals(T a, T b) => equals(a, b);
            public override int GetHashCode(T item) => hash(item);
        }
    }
}
