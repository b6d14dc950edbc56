// The newer operators of LINQ.
using System;
using System.Collections.Generic;
using System.Linq;
using static Rgctx.Guard;

namespace Rgctx
{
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
        public static T ElementAtOrDefault<T>(IEnumerable<T> source, Index index) =>
            index.IsFromEnd ? source.Reverse().ElementAtOrDefault(index.Value - 1) : source.ElementAtOrDefault(index.Value);

        public static IEnumerable<T> Take<T>(IEnumerable<T> source, Range range)
        {
            int start = range.Start.Value, end = range.End.Value;
            if (range.Start.IsFromEnd && !range.End.IsFromEnd) return Index(source).TakeLast(start).TakeWhile(pair => pair.Item1 < end).Select(pair => pair.Item2);
            if (!range.End.IsFromEnd) return source.Take(end).Skip(start);
            return (range.Start.IsFromEnd ? source.TakeLast(start) : source.Skip(start)).SkipLast(end);
        }

        public static IEnumerable<(int, T)> Index<T>(IEnumerable<T> source) => source.Select((item, index) => (index, item));
        public static IEnumerable<(A, B)> Zip<A, B>(IEnumerable<A> first, IEnumerable<B> second) => first.Zip(second, (a, b) => (a, b));
        public static IEnumerable<(A, B, C)> Zip<A, B, C>(IEnumerable<A> first, IEnumerable<B> second, IEnumerable<C> third) =>
            Zip(first, second).Zip(third, (pair, c) => (pair.Item1, pair.Item2, c));

        public static Dictionary<K, V> ToDictionary<K, V>(IEnumerable<KeyValuePair<K, V>> source) => source.ToDictionary(pair => pair.Key, pair => pair.Value);
        public static Dictionary<K, V> ToDictionary<K, V>(IEnumerable<(K, V)> source) => source.ToDictionary(pair => pair.Item1, pair => pair.Item2);

        public static IEnumerable<KeyValuePair<K, int>> CountBy<T, K>(IEnumerable<T> source, Func<T, K> keySelector, IEqualityComparer<K> comparer) =>
            source.GroupBy(keySelector, comparer).Select(group => new KeyValuePair<K, int>(group.Key, group.Count()));

        public static IEnumerable<T> DistinctBy<T, K>(IEnumerable<T> source, Func<T, K> keySelector) => DistinctBy(source, keySelector, null);
        public static IEnumerable<T> DistinctBy<T, K>(IEnumerable<T> source, Func<T, K> keySelector, IEqualityComparer<K> comparer) =>
            ExceptBy(NotNull(source, nameof(source)), Array.Empty<K>(), keySelector, comparer);

        public static IEnumerable<T[]> Chunk<T>(IEnumerable<T> source, int size)
        {
            ArgumentOutOfRangeExceptionMembers.ThrowIfNegativeOrZero(size, nameof(size));
            return Chunks(NotNull(source, nameof(source)), size);
        }

        public static T MinBy<T, K>(IEnumerable<T> source, Func<T, K> keySelector) => Extreme(source, keySelector, null, -1);
        public static T MinBy<T, K>(IEnumerable<T> source, Func<T, K> keySelector, IComparer<K> comparer) => Extreme(source, keySelector, comparer, -1);
        public static T MaxBy<T, K>(IEnumerable<T> source, Func<T, K> keySelector) => Extreme(source, keySelector, null, 1);
        public static T MaxBy<T, K>(IEnumerable<T> source, Func<T, K> keySelector, IComparer<K> comparer) => Extreme(source, keySelector, comparer, 1);

        public static T Min<T>(IEnumerable<T> source, IComparer<T> comparer) => Extreme(source, item => item, comparer, -1);
        public static T Max<T>(IEnumerable<T> source, IComparer<T> comparer) => Extreme(source, item => item, comparer, 1);

        public static IEnumerable<T> UnionBy<T, K>(IEnumerable<T> first, IEnumerable<T> second, Func<T, K> keySelector) => UnionBy(first, second, keySelector, null);
        public static IEnumerable<T> UnionBy<T, K>(IEnumerable<T> first, IEnumerable<T> second, Func<T, K> keySelector, IEqualityComparer<K> comparer) =>
            DistinctBy(first.Concat(second), keySelector, comparer);
        public static IEnumerable<T> ExceptBy<T, K>(IEnumerable<T> first, IEnumerable<K> second, Func<T, K> keySelector) => ExceptBy(first, second, keySelector, null);
        public static IEnumerable<T> ExceptBy<T, K>(IEnumerable<T> first, IEnumerable<K> second, Func<T, K> keySelector, IEqualityComparer<K> comparer) =>
            Sift(NotNull(first, nameof(first)), NotNull(second, nameof(second)), NotNull(keySelector, nameof(keySelector)), comparer, (keys, key) => keys.Add(key));
        public static IEnumerable<T> IntersectBy<T, K>(IEnumerable<T> first, IEnumerable<K> second, Func<T, K> keySelector) => IntersectBy(first, second, keySelector, null);
        public static IEnumerable<T> IntersectBy<T, K>(IEnumerable<T> first, IEnumerable<K> second, Func<T, K> keySelector, IEqualityComparer<K> comparer) =>
            Sift(NotNull(first, nameof(first)), NotNull(second, nameof(second)), NotNull(keySelector, nameof(keySelector)), comparer, (keys, key) => keys.Remove(key));

        public static IEnumerable<R> LeftJoin<A, B, K, R>(IEnumerable<A> outer, IEnumerable<B> inner, Func<A, K> outerKey, Func<B, K> innerKey, Func<A, B, R> result) =>
            outer.GroupJoin(inner, outerKey, innerKey, (a, matches) => matches.DefaultIfEmpty().Select(b => result(a, b))).SelectMany(rows => rows);

        public static IEnumerable<KeyValuePair<K, A>> AggregateBy<T, K, A>(
            IEnumerable<T> source, Func<T, K> keySelector, A seed, Func<A, T, A> func, IEqualityComparer<K> comparer) =>
            source.GroupBy(keySelector, comparer).Select(group => new KeyValuePair<K, A>(group.Key, group.Aggregate(seed, func)));

        public static IEnumerable<T> Shuffle<T>(IEnumerable<T> source) => source.OrderBy(_ => RandomMembers.get_Shared().NextDouble());

        public static bool TryGetNonEnumeratedCount<T>(IEnumerable<T> source, out int count)
        {
            int? known = (NotNull(source, nameof(source)) as ICollection<T>)?.Count ?? (source as System.Collections.ICollection)?.Count;
            count = known ?? 0;
            return known.HasValue;
        }

        // The items whose keys pass a test that may change the set, which starts out as `keys`.
        static IEnumerable<T> Sift<T, K>(
            IEnumerable<T> source, IEnumerable<K> keys, Func<T, K> keySelector, IEqualityComparer<K> comparer, Func<HashSet<K>, K, bool> passes)
        {
            var set = new HashSet<K>(keys, comparer);
            foreach (T item in source)
                if (passes(set, keySelector(item))) yield return item;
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
