// Lists, arrays and the newer operators of LINQ.
using System;
using System.Collections.Generic;
using System.Collections.ObjectModel;
using System.Linq;
using System.Runtime.InteropServices;
using static Rgctx.Guard;

namespace Rgctx
{
    public static class ArrayMembers
    {
        public static void Clear(Array array) =>
            Array.Clear(NotNull(array, nameof(array)), array.GetLowerBound(0), array.Length);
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

    public static class EnumerableMembers
    {
        public static IEnumerable<T> Reverse<T>(T[] source) => Enumerable.Reverse(source);

        public static IOrderedEnumerable<T> Order<T>(IEnumerable<T> source) => Order(source, null);
        public static IOrderedEnumerable<T> Order<T>(IEnumerable<T> source, IComparer<T> comparer) => source.OrderBy(item => item, comparer);
        public static IOrderedEnumerable<T> OrderDescending<T>(IEnumerable<T> source) => OrderDescending(source, null);
        public static IOrderedEnumerable<T> OrderDescending<T>(IEnumerable<T> source, IComparer<T> comparer) => source.OrderByDescending(item => item, comparer);

        public static T FirstOrDefault<T>(IEnumerable<T> source, T fallback) => source.DefaultIfEmpty(fallback).First();
        public static T FirstOrDefault<T>(IEnumerable<T> source, Func<T, bool> predicate, T fallback) => FirstOrDefault(source.Where(predicate), fallback);
        public static T LastOrDefault<T>(IEnumerable<T> source, T fallback) => source.DefaultIfEmpty(fallback).Last();
        public static T LastOrDefault<T>(IEnumerable<T> source, Func<T, bool> predicate, T fallback) => LastOrDefault(source.Where(predicate), fallback);
        public static T SingleOrDefault<T>(IEnumerable<T> source, T fallback) => source.DefaultIfEmpty(fallback).Single();
        public static T SingleOrDefault<T>(IEnumerable<T> source, Func<T, bool> predicate, T fallback) => SingleOrDefault(source.Where(predicate), fallback);

        public static T ElementAt<T>(IEnumerable<T> source, Index index) =>
            index.IsFromEnd ? source.Reverse().ElementAt(index.Value - 1) : source.ElementAt(index.Value);

        public static IEnumerable<T> Take<T>(IEnumerable<T> source, Range range)
        {
            int start = range.Start.Value, end = range.End.Value;
            if (range.Start.IsFromEnd && !range.End.IsFromEnd) return Index(source).TakeLast(start).TakeWhile(pair => pair.Item1 < end).Select(pair => pair.Item2);
            if (!range.End.IsFromEnd) return source.Take(end).Skip(start);
            return (range.Start.IsFromEnd ? source.TakeLast(start) : source.Skip(start)).SkipLast(end);
        }

        public static IEnumerable<(int, T)> Index<T>(IEnumerable<T> source) => source.Select((item, index) => (index, item));
        public static IEnumerable<(A, B)> Zip<A, B>(IEnumerable<A> first, IEnumerable<B> second) => first.Zip(second, (a, b) => (a, b));

        public static Dictionary<K, V> ToDictionary<K, V>(IEnumerable<KeyValuePair<K, V>> source) => source.ToDictionary(pair => pair.Key, pair => pair.Value);
        public static Dictionary<K, V> ToDictionary<K, V>(IEnumerable<(K, V)> source) => source.ToDictionary(pair => pair.Item1, pair => pair.Item2);

        public static IEnumerable<KeyValuePair<K, int>> CountBy<T, K>(IEnumerable<T> source, Func<T, K> keySelector, IEqualityComparer<K> comparer) =>
            source.GroupBy(keySelector, comparer).Select(group => new KeyValuePair<K, int>(group.Key, group.Count()));

        public static IEnumerable<T> DistinctBy<T, K>(IEnumerable<T> source, Func<T, K> keySelector) => DistinctBy(source, keySelector, null);
        public static IEnumerable<T> DistinctBy<T, K>(IEnumerable<T> source, Func<T, K> keySelector, IEqualityComparer<K> comparer) =>
            FirstOfEachKey(NotNull(source, nameof(source)), NotNull(keySelector, nameof(keySelector)), comparer);

        public static IEnumerable<T[]> Chunk<T>(IEnumerable<T> source, int size)
        {
            ArgumentOutOfRangeExceptionMembers.ThrowIfNegativeOrZero(size, nameof(size));
            return Chunks(NotNull(source, nameof(source)), size);
        }

        public static T MinBy<T, K>(IEnumerable<T> source, Func<T, K> keySelector) => Extreme(source, keySelector, null, -1);
        public static T MinBy<T, K>(IEnumerable<T> source, Func<T, K> keySelector, IComparer<K> comparer) => Extreme(source, keySelector, comparer, -1);
        public static T MaxBy<T, K>(IEnumerable<T> source, Func<T, K> keySelector) => Extreme(source, keySelector, null, 1);
        public static T MaxBy<T, K>(IEnumerable<T> source, Func<T, K> keySelector, IComparer<K> comparer) => Extreme(source, keySelector, comparer, 1);

        static IEnumerable<T> FirstOfEachKey<T, K>(IEnumerable<T> source, Func<T, K> keySelector, IEqualityComparer<K> comparer)
        {
            var seen = new HashSet<K>(comparer);
            foreach (T item in source)
                if (seen.Add(keySelector(item))) yield return item;
        }

        static IEnumerable<T[]> Chunks<T>(IEnumerable<T> source, int size)
        {
            var chunk = new List<T>();
            foreach (T item in source)
            {
                chunk.Add(item);
                if (chunk.Count < size) continue;
                yield return chunk.ToArray();
                chunk.Clear();
            }
            if (chunk.Count > 0) yield return chunk.ToArray();
        }

        // The first item whose key lies furthest in the direction of `sign`. Null keys lose to all others.
        static T Extreme<T, K>(IEnumerable<T> source, Func<T, K> keySelector, IComparer<K> comparer, int sign)
        {
            NotNull(keySelector, nameof(keySelector));
            comparer = comparer ?? Comparer<K>.Default;
            using (var items = NotNull(source, nameof(source)).GetEnumerator())
            {
                if (!items.MoveNext()) return default(T) == null ? default(T) : throw new InvalidOperationException("Sequence contains no elements");
                T best = items.Current;
                K bestKey = keySelector(best);
                while (items.MoveNext())
                {
                    T item = items.Current;
                    K key = keySelector(item);
                    if (key == null || bestKey != null && Math.Sign(comparer.Compare(key, bestKey)) != sign) continue;
                    best = item;
                    bestKey = key;
                }
                return best;
            }
        }
    }
}
