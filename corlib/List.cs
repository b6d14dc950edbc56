// The collections that keep their items in order: List, Stack and Queue.
namespace System.Collections.Generic
{
    public class List<T> : IList<T>, IReadOnlyList<T>
    {
        T[] items;
        int count, version;

        public List() : this(0) { }
        public List(int capacity) { items = new T[Check.NotNegative(capacity, "capacity")]; }
        public List(IEnumerable<T> collection) : this(0) { AddRange(collection); }

        public int Count => count;
        public int Capacity => items.Length;
        bool ICollection<T>.IsReadOnly => false;

        public T this[int index]
        {
            get {
                Check.Index(index, count);
                return items[index];
            }
            set {
                Check.Index(index, count);
                items[index] = value;
                version++;
            }
        }

        public void Add(T item)
        {
            if (count == items.Length) Array.Resize(ref items, Math.Max(2 * count, 4));
            items[count++] = item;
            version++;
        }

        public void AddRange(IEnumerable<T> collection)
        {
            foreach (T item in collection == this ? ToArray() : Check.NotNull(collection, "collection")) Add(item);
        }

        public void Insert(int index, T item)
        {
            Check.Index(index, count + 1);
            Add(item);
            Array.Copy(items, index, items, index + 1, count - 1 - index);
            items[index] = item;
        }

        public bool Remove(T item)
        {
            int index = IndexOf(item);
            if (index >= 0) RemoveAt(index);
            return index >= 0;
        }

        public void RemoveAt(int index)
        {
            Check.Index(index, count);
            if (index < --count) Array.Copy(items, index + 1, items, index, count - index);
            items[count] = default(T);
            version++;
        }

        public void RemoveRange(int index, int length)
        {
            Check.Range(index, length, count);
            count -= length;
            Array.Copy(items, index + length, items, index, count - index);
            Array.Clear(items, count, length);
            version++;
        }

        public int RemoveAll(Predicate<T> match)
        {
            int kept = 0, before = count;
            for (int i = 0; i < count; i++)
                if (!match(items[i])) items[kept++] = items[i];
            RemoveRange(kept, count - kept);
            return before - kept;
        }

        public void Clear() => RemoveRange(0, count);
        public bool Contains(T item) => IndexOf(item) >= 0;
        public int IndexOf(T item) => Array.IndexOf(items, item, 0, count);
        public bool Exists(Predicate<T> match) => FindIndex(match) >= 0;
        public bool TrueForAll(Predicate<T> match) => !Exists(item => !match(item));
        public void CopyTo(T[] array) => CopyTo(array, 0);
        public void CopyTo(T[] array, int arrayIndex) => Array.Copy(items, 0, array, arrayIndex, count);
        public void Reverse() => Array.Reverse(items, 0, count);
        public void Sort() => Sort((IComparer<T>)null);
        public void Sort(Comparison<T> comparison) => Sort(Comparer<T>.Create(comparison));
        public void Sort(IComparer<T> comparer) => Array.Sort(items, 0, count, comparer);
        public Enumerator GetEnumerator() => new Enumerator(this);
        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        public int FindIndex(Predicate<T> match)
        {
            for (int i = 0; i < count; i++)
                if (match(items[i])) return i;
            return -1;
        }

        public T Find(Predicate<T> match)
        {
            int index = FindIndex(match);
            return index < 0 ? default(T) : items[index];
        }

        public List<T> FindAll(Predicate<T> match)
        {
            var found = new List<T>();
            foreach (T item in this)
                if (match(item)) found.Add(item);
            return found;
        }

        public List<TOutput> ConvertAll<TOutput>(Converter<T, TOutput> converter)
        {
            var converted = new List<TOutput>(count);
            foreach (T item in this) converted.Add(converter(item));
            return converted;
        }

        public void ForEach(Action<T> action)
        {
            foreach (T item in this) action(item);
        }

        public T[] ToArray()
        {
            var array = new T[count];
            CopyTo(array);
            return array;
        }

        public struct Enumerator : IEnumerator<T>
        {
            readonly List<T> list;
            readonly int version;
            int next;

            internal Enumerator(List<T> list) : this()
            {
                this.list = list;
                version = list.version;
            }

            public T Current { get; private set; }
            object IEnumerator.Current => Current;
            void IEnumerator.Reset() { next = 0; }
            public void Dispose() { }

            public bool MoveNext()
            {
                Check.Version(version, list.version);
                bool more = next < list.count;
                Current = more ? list.items[next++] : default(T);
                return more;
            }
        }
    }

    public class Stack<T> : IReadOnlyCollection<T>
    {
        readonly List<T> items = new List<T>();

        public int Count => items.Count;
        public void Push(T item) => items.Add(item);
        public void Clear() => items.Clear();
        public bool Contains(T item) => items.Contains(item);
        public T[] ToArray() => TopFirst().ToArray();
        public Enumerator GetEnumerator() => new Enumerator { inner = TopFirst().GetEnumerator() };
        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        public T Peek()
        {
            if (Count == 0) throw new InvalidOperationException("Stack empty.");
            return items[Count - 1];
        }

        public T Pop()
        {
            T top = Peek();
            items.RemoveAt(Count - 1);
            return top;
        }

        List<T> TopFirst()
        {
            var copy = new List<T>(items);
            copy.Reverse();
            return copy;
        }

        public struct Enumerator : IEnumerator<T>
        {
            internal List<T>.Enumerator inner;

            public T Current => inner.Current;
            object IEnumerator.Current => Current;
            public bool MoveNext() => inner.MoveNext();
            void IEnumerator.Reset() { throw new NotSupportedException(); }
            public void Dispose() { }
        }
    }

    public class Queue<T> : IReadOnlyCollection<T>
    {
        // The items before `head` have left. They are dropped when they make up half of the list.
        readonly List<T> items = new List<T>();
        int head;

        public int Count => items.Count - head;
        public void Enqueue(T item) => items.Add(item);
        public bool Contains(T item) => Compacted().Contains(item);
        public void Clear() => Compacted().Clear();
        public T[] ToArray() => Compacted().ToArray();
        public Enumerator GetEnumerator() => new Enumerator { inner = Compacted().GetEnumerator() };
        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        public T Peek()
        {
            if (Count == 0) throw new InvalidOperationException("Queue empty.");
            return items[head];
        }

        public T Dequeue()
        {
            T first = Peek();
            items[head++] = default(T);
            if (head > Count) Compacted();
            return first;
        }

        List<T> Compacted()
        {
            if (head > 0) items.RemoveRange(0, head);
            head = 0;
            return items;
        }

        public struct Enumerator : IEnumerator<T>
        {
            internal List<T>.Enumerator inner;

            public T Current => inner.Current;
            object IEnumerator.Current => Current;
            public bool MoveNext() => inner.MoveNext();
            void IEnumerator.Reset() { throw new NotSupportedException(); }
            public void Dispose() { }
        }
    }
}
