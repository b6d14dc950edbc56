// The hashed collections. Like Mono's, they enumerate in the order of insertion and reuse the latest gap first.
namespace System.Collections.Generic
{
    public struct KeyValuePair<TKey, TValue>
    {
        public KeyValuePair(TKey key, TValue value)
        {
            Key = key;
            Value = value;
        }

        public TKey Key { get; }
        public TValue Value { get; }
        public override string ToString() => "[" + Key + ", " + Value + "]";
    }

    public class Dictionary<TKey, TValue> : IDictionary<TKey, TValue>, IReadOnlyCollection<KeyValuePair<TKey, TValue>>
    {
        const int Vacant = -1, None = -1;

        struct Entry
        {
            public int Hash, Next;
            public TKey Key;
            public TValue Value;
        }

        readonly IEqualityComparer<TKey> comparer;
        // Each bucket holds its first entry's index plus one. The length is a power of two.
        int[] buckets = new int[4];
        Entry[] entries = new Entry[4];
        int used, count, firstVacant = None, version;

        public Dictionary() : this(null) { }
        public Dictionary(int capacity) : this(null) { Check.NotNegative(capacity, "capacity"); }
        public Dictionary(IEqualityComparer<TKey> comparer)
        {
            this.comparer = comparer ?? EqualityComparer<TKey>.Default;
        }

        public int Count => count;
        public KeyCollection Keys => new KeyCollection { dictionary = this };
        public ValueCollection Values => new ValueCollection { dictionary = this };

        public TValue this[TKey key]
        {
            get {
                int index = Find(key);
                if (index == None)
                    throw new KeyNotFoundException("The given key '" + key + "' was not present in the dictionary.");
                return entries[index].Value;
            }
            set { Put(key, value, true); }
        }

        public bool ContainsKey(TKey key) => Find(key) != None;
        public bool ContainsValue(TValue value) => new List<TValue>(Values).Contains(value);
        public bool TryAdd(TKey key, TValue value) => Put(key, value, false);
        public Enumerator GetEnumerator() => new Enumerator(this);

        public void Add(TKey key, TValue value)
        {
            if (!TryAdd(key, value))
                throw new ArgumentException("An item with the same key has already been added. Key: " + key);
        }

        public bool TryGetValue(TKey key, out TValue value)
        {
            int index = Find(key);
            value = index == None ? default(TValue) : entries[index].Value;
            return index != None;
        }

        public bool Remove(TKey key)
        {
            int index = Find(key);
            if (index == None) return false;
            int bucket = Bucket(entries[index].Hash), before = buckets[bucket] - 1;
            if (before == index) buckets[bucket] = entries[index].Next + 1;
            else {
                while (entries[before].Next != index) before = entries[before].Next;
                entries[before].Next = entries[index].Next;
            }
            entries[index] = new Entry { Hash = Vacant, Next = firstVacant };
            firstVacant = index;
            count--;
            version++;
            return true;
        }

        public void Clear()
        {
            Array.Clear(buckets, 0, buckets.Length);
            Array.Clear(entries, 0, used);
            used = count = 0;
            firstVacant = None;
            version++;
        }

        int Hash(TKey key) => comparer.GetHashCode(Check.NotNull(key, "key")) & int.MaxValue;
        int Bucket(int hash) => (int)((ulong)hash * 0x9e3779b97f4a7c15 >> 32) & (buckets.Length - 1);
        int Find(TKey key) => Find(key, Hash(key));

        int Find(TKey key, int hash)
        {
            int index = buckets[Bucket(hash)] - 1;
            while (index != None && !(entries[index].Hash == hash && comparer.Equals(entries[index].Key, key)))
                index = entries[index].Next;
            return index;
        }

        // Whether the key is new.
        bool Put(TKey key, TValue value, bool overwrite)
        {
            int hash = Hash(key), index = Find(key, hash);
            if (index != None) {
                if (overwrite) entries[index].Value = value;
                return false;
            }
            if (count == entries.Length) Grow();
            index = firstVacant == None ? used++ : firstVacant;
            if (index == firstVacant) firstVacant = entries[index].Next;
            entries[index] = new Entry { Hash = hash, Key = key, Value = value };
            Link(index);
            count++;
            version++;
            return true;
        }

        void Grow()
        {
            Array.Resize(ref entries, 2 * count);
            buckets = new int[entries.Length];
            for (int index = 0; index < used; index++) Link(index);
        }

        void Link(int index)
        {
            int bucket = Bucket(entries[index].Hash);
            entries[index].Next = buckets[bucket] - 1;
            buckets[bucket] = index + 1;
        }

        ICollection<TKey> IDictionary<TKey, TValue>.Keys => Keys;
        ICollection<TValue> IDictionary<TKey, TValue>.Values => Values;
        bool ICollection<KeyValuePair<TKey, TValue>>.IsReadOnly => false;
        void ICollection<KeyValuePair<TKey, TValue>>.Add(KeyValuePair<TKey, TValue> item) => Add(item.Key, item.Value);
        bool ICollection<KeyValuePair<TKey, TValue>>.Contains(KeyValuePair<TKey, TValue> item) => Has(item);
        bool ICollection<KeyValuePair<TKey, TValue>>.Remove(KeyValuePair<TKey, TValue> item) =>
            Has(item) && Remove(item.Key);
        void ICollection<KeyValuePair<TKey, TValue>>.CopyTo(KeyValuePair<TKey, TValue>[] array, int index) =>
            new List<KeyValuePair<TKey, TValue>>(this).CopyTo(array, index);
        IEnumerator<KeyValuePair<TKey, TValue>> IEnumerable<KeyValuePair<TKey, TValue>>.GetEnumerator() =>
            GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        bool Has(KeyValuePair<TKey, TValue> item) =>
            ContainsKey(item.Key) && EqualityComparer<TValue>.Default.Equals(this[item.Key], item.Value);

        public struct Enumerator : IEnumerator<KeyValuePair<TKey, TValue>>
        {
            readonly Dictionary<TKey, TValue> dictionary;
            readonly int version;
            int next;

            internal Enumerator(Dictionary<TKey, TValue> dictionary) : this()
            {
                this.dictionary = dictionary;
                version = dictionary.version;
            }

            public KeyValuePair<TKey, TValue> Current { get; private set; }
            object IEnumerator.Current => Current;
            void IEnumerator.Reset() { next = 0; }
            public void Dispose() { }

            public bool MoveNext()
            {
                Check.Version(version, dictionary.version);
                while (next < dictionary.used) {
                    Entry entry = dictionary.entries[next++];
                    if (entry.Hash == Vacant) continue;
                    Current = new KeyValuePair<TKey, TValue>(entry.Key, entry.Value);
                    return true;
                }
                return false;
            }
        }

        public sealed class KeyCollection : ICollection<TKey>, IReadOnlyCollection<TKey>
        {
            internal Dictionary<TKey, TValue> dictionary;

            public int Count => dictionary.Count;
            public void CopyTo(TKey[] array, int index) => new List<TKey>(this).CopyTo(array, index);
            public Enumerator GetEnumerator() => new Enumerator { inner = dictionary.GetEnumerator() };
            bool ICollection<TKey>.IsReadOnly => true;
            bool ICollection<TKey>.Contains(TKey item) => dictionary.ContainsKey(item);
            void ICollection<TKey>.Add(TKey item) { throw new NotSupportedException(); }
            bool ICollection<TKey>.Remove(TKey item) { throw new NotSupportedException(); }
            void ICollection<TKey>.Clear() { throw new NotSupportedException(); }
            IEnumerator<TKey> IEnumerable<TKey>.GetEnumerator() => GetEnumerator();
            IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

            public struct Enumerator : IEnumerator<TKey>
            {
                internal Dictionary<TKey, TValue>.Enumerator inner;

                public TKey Current => inner.Current.Key;
                object IEnumerator.Current => Current;
                public bool MoveNext() => inner.MoveNext();
                void IEnumerator.Reset() { throw new NotSupportedException(); }
                public void Dispose() { }
            }
        }

        public sealed class ValueCollection : ICollection<TValue>, IReadOnlyCollection<TValue>
        {
            internal Dictionary<TKey, TValue> dictionary;

            public int Count => dictionary.Count;
            public void CopyTo(TValue[] array, int index) => new List<TValue>(this).CopyTo(array, index);
            public Enumerator GetEnumerator() => new Enumerator { inner = dictionary.GetEnumerator() };
            bool ICollection<TValue>.IsReadOnly => true;
            bool ICollection<TValue>.Contains(TValue item) => dictionary.ContainsValue(item);
            void ICollection<TValue>.Add(TValue item) { throw new NotSupportedException(); }
            bool ICollection<TValue>.Remove(TValue item) { throw new NotSupportedException(); }
            void ICollection<TValue>.Clear() { throw new NotSupportedException(); }
            IEnumerator<TValue> IEnumerable<TValue>.GetEnumerator() => GetEnumerator();
            IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

            public struct Enumerator : IEnumerator<TValue>
            {
                internal Dictionary<TKey, TValue>.Enumerator inner;

                public TValue Current => inner.Current.Value;
                object IEnumerator.Current => Current;
                public bool MoveNext() => inner.MoveNext();
                void IEnumerator.Reset() { throw new NotSupportedException(); }
                public void Dispose() { }
            }
        }
    }

    public class HashSet<T> : ICollection<T>, IReadOnlyCollection<T>
    {
        // A struct around the item, because a set may hold null and a dictionary's key may not be.
        internal struct Item { public T Value; }

        sealed class ItemComparer : IEqualityComparer<Item>
        {
            public IEqualityComparer<T> Values;

            public bool Equals(Item x, Item y) => Values.Equals(x.Value, y.Value);
            public int GetHashCode(Item item) => item.Value == null ? 0 : Values.GetHashCode(item.Value);
        }

        readonly Dictionary<Item, bool> items;

        public HashSet() : this((IEqualityComparer<T>)null) { }
        public HashSet(IEnumerable<T> collection) : this() { UnionWith(collection); }

        public HashSet(IEqualityComparer<T> comparer)
        {
            items = new Dictionary<Item, bool>(new ItemComparer { Values = comparer ?? EqualityComparer<T>.Default });
        }

        public int Count => items.Count;
        public bool Add(T item) => items.TryAdd(new Item { Value = item }, true);
        public bool Contains(T item) => items.ContainsKey(new Item { Value = item });
        public bool Remove(T item) => items.Remove(new Item { Value = item });
        public void Clear() => items.Clear();
        public void CopyTo(T[] array, int arrayIndex) => new List<T>(this).CopyTo(array, arrayIndex);
        public Enumerator GetEnumerator() => new Enumerator { inner = items.GetEnumerator() };
        bool ICollection<T>.IsReadOnly => false;
        void ICollection<T>.Add(T item) => Add(item);
        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        public void UnionWith(IEnumerable<T> other)
        {
            foreach (T item in Check.NotNull(other, "other")) Add(item);
        }

        public struct Enumerator : IEnumerator<T>
        {
            internal Dictionary<Item, bool>.Enumerator inner;

            public T Current => inner.Current.Key.Value;
            object IEnumerator.Current => Current;
            public bool MoveNext() => inner.MoveNext();
            void IEnumerator.Reset() { throw new NotSupportedException(); }
            public void Dispose() { }
        }
    }
}
