// Arrays. A position counts the elements of all dimensions from zero; an index starts at its dimension's lower bound.
using System.Collections;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace System
{
    public abstract class Array : ICloneable, IList
    {
        Array() { }

        [MethodImpl(MethodImplOptions.InternalCall)] extern int GetRank();
        [MethodImpl(MethodImplOptions.InternalCall)] public extern int GetLength(int dimension);
        [MethodImpl(MethodImplOptions.InternalCall)] public extern int GetLowerBound(int dimension);
        [MethodImpl(MethodImplOptions.InternalCall)] extern object GetValueImpl(int pos);
        [MethodImpl(MethodImplOptions.InternalCall)] extern void SetValueImpl(object value, int pos);
        [MethodImpl(MethodImplOptions.InternalCall)] internal extern void GetGenericValueImpl<T>(int pos, out T value);
        [MethodImpl(MethodImplOptions.InternalCall)] extern void SetGenericValueImpl<T>(int pos, ref T value);
        [MethodImpl(MethodImplOptions.InternalCall)] static extern void ClearInternal(Array a, int index, int count);
        [MethodImpl(MethodImplOptions.InternalCall)]
        static extern Array CreateInstanceImpl(Type elementType, int[] lengths, int[] bounds);
        // False, with nothing copied, if the elements need a cast or a conversion.
        [MethodImpl(MethodImplOptions.InternalCall)]
        static extern bool FastCopy(Array source, int source_idx, Array dest, int dest_idx, int length);

        public int Length
        {
            get {
                int length = 1;
                for (int dimension = 0; dimension < Rank; dimension++) length *= GetLength(dimension);
                return length;
            }
        }

        public long LongLength => Length;
        public int Rank => GetRank();
        public int GetUpperBound(int dimension) => GetLowerBound(dimension) + GetLength(dimension) - 1;
        public object Clone() => MemberwiseClone();
        public object GetValue(int index) => GetValue(new[] { index });
        public object GetValue(int index1, int index2) => GetValue(new[] { index1, index2 });
        public object GetValue(int index1, int index2, int index3) => GetValue(new[] { index1, index2, index3 });
        public object GetValue(params int[] indices) => GetValueImpl(Position(indices));
        public void SetValue(object value, int index) => SetValue(value, new[] { index });
        public void SetValue(object value, int index1, int index2) => SetValue(value, new[] { index1, index2 });
        public void SetValue(object value, int index1, int index2, int index3) =>
            SetValue(value, new[] { index1, index2, index3 });
        public void SetValue(object value, params int[] indices) => SetValueImpl(value, Position(indices));
        public void CopyTo(Array array, int index) => Copy(this, GetLowerBound(0), array, index, Length);

        public IEnumerator GetEnumerator()
        {
            for (int position = 0; position < Length; position++) yield return GetValueImpl(position);
        }

        int Position(int[] indices)
        {
            if (Check.NotNull(indices, "indices").Length != Rank)
                throw new ArgumentException("Indices length does not match the array rank.");
            int position = 0;
            for (int dimension = 0; dimension < indices.Length; dimension++) {
                int offset = indices[dimension] - GetLowerBound(dimension), length = GetLength(dimension);
                if ((uint)offset >= (uint)length) throw new IndexOutOfRangeException();
                position = position * length + offset;
            }
            return position;
        }

        // Making, copying and clearing

        public static T[] Empty<T>() => EmptyArray<T>.Value;
        public static Array CreateInstance(Type elementType, int length) =>
            CreateInstance(elementType, new[] { length });
        public static Array CreateInstance(Type elementType, int length1, int length2) =>
            CreateInstance(elementType, new[] { length1, length2 });
        public static Array CreateInstance(Type elementType, params int[] lengths) =>
            Create(elementType, lengths, null);
        public static Array CreateInstance(Type elementType, int[] lengths, int[] lowerBounds) =>
            Create(elementType, lengths, Check.NotNull(lowerBounds, "lowerBounds"));

        static Array Create(Type elementType, int[] lengths, int[] bounds)
        {
            if (Check.NotNull(lengths, "lengths").Length == 0 || (bounds != null && bounds.Length != lengths.Length))
                throw new ArgumentException("An array needs one length and one lower bound for each dimension.");
            foreach (int length in lengths) Check.NotNegative(length, "lengths");
            return CreateInstanceImpl(Check.NotNull(elementType, "elementType"), lengths, bounds);
        }

        public static void Resize<T>(ref T[] array, int newSize)
        {
            if (array != null && array.Length == newSize) return;
            var resized = new T[Check.NotNegative(newSize, "newSize")];
            if (array != null) Copy(array, 0, resized, 0, Math.Min(array.Length, newSize));
            array = resized;
        }

        public static void Clear(Array array, int index, int length)
        {
            int position = index - Check.NotNull(array, "array").GetLowerBound(0);
            if (position < 0 || length < 0 || length > array.Length - position) throw new IndexOutOfRangeException();
            ClearInternal(array, position, length);
        }

        public static void Copy(Array source, Array destination, int length) =>
            Copy(source, source?.GetLowerBound(0) ?? 0, destination, destination?.GetLowerBound(0) ?? 0, length);

        public static void Copy(Array source, int sourceIndex, Array destination, int destinationIndex, int length)
        {
            if (Check.NotNull(source, "sourceArray").Rank != Check.NotNull(destination, "destinationArray").Rank)
                throw new RankException("Only single dimension arrays are supported here.");
            int from = Check.NotNegative(sourceIndex - source.GetLowerBound(0), "sourceIndex");
            int to = Check.NotNegative(destinationIndex - destination.GetLowerBound(0), "destinationIndex");
            if (Check.NotNegative(length, "length") > source.Length - from || length > destination.Length - to)
                throw new ArgumentException("An array was not long enough. Check the indices and the length.");
            if (!FastCopy(source, from, destination, to, length)) CopyBoxed(source, from, destination, to, length);
        }

        static void CopyBoxed(Array source, int from, Array destination, int to, int length)
        {
            Type a = source.GetType().GetElementType(), b = destination.GetType().GetElementType();
            bool related = a.IsAssignableFrom(b) || b.IsAssignableFrom(a) || a.IsInterface || b.IsInterface;
            if (!related && !(a.IsPrimitive && b.IsPrimitive)) throw new ArrayTypeMismatchException();
            for (int done = 0; done < length; done++) {
                int i = source == destination && from < to ? length - 1 - done : done;
                destination.SetValueImpl(source.GetValueImpl(from + i), to + i);
            }
        }

        // Searching and ordering

        public static int IndexOf<T>(T[] array, T value) =>
            IndexOf(array, value, 0, Check.NotNull(array, "array").Length);
        public static bool Exists<T>(T[] array, Predicate<T> match) => FindIndex(array, match) >= 0;
        public static bool TrueForAll<T>(T[] array, Predicate<T> match) => !Exists(array, item => !match(item));
        public static T Find<T>(T[] array, Predicate<T> match) => new List<T>(array).Find(match);
        public static T[] FindAll<T>(T[] array, Predicate<T> match) => new List<T>(array).FindAll(match).ToArray();
        public static int FindIndex<T>(T[] array, Predicate<T> match) => new List<T>(array).FindIndex(match);
        public static void ForEach<T>(T[] array, Action<T> action) => new List<T>(array).ForEach(action);
        public static TOutput[] ConvertAll<TInput, TOutput>(TInput[] array, Converter<TInput, TOutput> converter) =>
            new List<TInput>(array).ConvertAll(converter).ToArray();
        public static void Reverse<T>(T[] array) => Reverse(array, 0, Check.NotNull(array, "array").Length);
        public static void Sort<T>(T[] array) => Sort(array, (IComparer<T>)null);
        public static void Sort<T>(T[] array, Comparison<T> comparison) => Sort(array, Comparer<T>.Create(comparison));
        public static void Sort<T>(T[] array, IComparer<T> comparer) =>
            Sort(array, 0, Check.NotNull(array, "array").Length, comparer);

        public static void Fill<T>(T[] array, T value)
        {
            for (int i = 0; i < Check.NotNull(array, "array").Length; i++) array[i] = value;
        }

        public static int IndexOf<T>(T[] array, T value, int startIndex, int count)
        {
            Check.Range(startIndex, count, Check.NotNull(array, "array").Length);
            EqualityComparer<T> comparer = EqualityComparer<T>.Default;
            for (int i = startIndex; i < startIndex + count; i++)
                if (comparer.Equals(array[i], value)) return i;
            return -1;
        }

        public static int IndexOf(Array array, object value)
        {
            for (int position = 0; position < Check.NotNull(array, "array").Length; position++)
                if (Equals(array.GetValueImpl(position), value)) return array.GetLowerBound(0) + position;
            return array.GetLowerBound(0) - 1;
        }

        public static int BinarySearch<T>(T[] array, T value)
        {
            int low = 0, high = Check.NotNull(array, "array").Length - 1;
            while (low <= high) {
                int middle = low + (high - low) / 2, order = Comparer<T>.Default.Compare(array[middle], value);
                if (order == 0) return middle;
                if (order < 0) low = middle + 1;
                else high = middle - 1;
            }
            return ~low;
        }

        public static void Reverse(Array array)
        {
            for (int low = 0, high = Check.NotNull(array, "array").Length - 1; low < high; low++, high--) {
                object first = array.GetValueImpl(low);
                array.SetValueImpl(array.GetValueImpl(high), low);
                array.SetValueImpl(first, high);
            }
        }

        public static void Reverse<T>(T[] array, int index, int length)
        {
            Check.Range(index, length, Check.NotNull(array, "array").Length);
            for (int low = index, high = index + length - 1; low < high; low++, high--) {
                T first = array[low];
                array[low] = array[high];
                array[high] = first;
            }
        }

        public static void Sort<T>(T[] array, int index, int length, IComparer<T> comparer)
        {
            Check.Range(index, length, Check.NotNull(array, "array").Length);
            MergeSort(array, index, length, new T[length / 2], comparer ?? Comparer<T>.Default);
        }

        static void MergeSort<T>(T[] items, int start, int length, T[] spare, IComparer<T> comparer)
        {
            if (length < 2) return;
            int half = length / 2, right = start + half, end = start + length;
            MergeSort(items, start, half, spare, comparer);
            MergeSort(items, right, length - half, spare, comparer);
            for (int i = 0; i < half; i++) spare[i] = items[start + i];
            for (int left = 0, to = start; left < half; to++)
                items[to] = right < end && comparer.Compare(spare[left], items[right]) > 0 ? items[right++]
                    : spare[left++];
        }

        // IList

        public bool IsFixedSize => true;
        public bool IsReadOnly => false;
        public bool IsSynchronized => false;
        public object SyncRoot => this;
        int ICollection.Count => Length;
        object IList.this[int index] { get { return GetValue(index); } set { SetValue(value, index); } }
        int IList.Add(object value) { throw FixedSize(); }
        void IList.Clear() => ClearInternal(this, 0, Length);
        bool IList.Contains(object value) => IndexOf(this, value) >= GetLowerBound(0);
        int IList.IndexOf(object value) => IndexOf(this, value);
        void IList.Insert(int index, object value) { throw FixedSize(); }
        void IList.Remove(object value) { throw FixedSize(); }
        void IList.RemoveAt(int index) { throw FixedSize(); }

        // The runtime maps the generic interfaces of a vector onto these. T is the interface's type argument, which
        // need not be the element type: a string[] is an IList<object>.

        internal int InternalArray__ICollection_get_Count() => Length;
        internal int InternalArray__IReadOnlyCollection_get_Count() => Length;
        internal bool InternalArray__ICollection_get_IsReadOnly() => true;
        internal IEnumerator<T> InternalArray__IEnumerable_GetEnumerator<T>() => new ArrayEnumerator<T>(this);
        internal void InternalArray__ICollection_Clear() { throw new NotSupportedException("Collection is read-only"); }
        internal void InternalArray__ICollection_Add<T>(T item) { throw FixedSize(); }
        internal bool InternalArray__ICollection_Remove<T>(T item) { throw FixedSize(); }
        internal bool InternalArray__ICollection_Contains<T>(T item) => InternalArray__IndexOf(item) >= 0;
        internal void InternalArray__ICollection_CopyTo<T>(T[] array, int arrayIndex) => CopyTo(array, arrayIndex);
        internal T InternalArray__IReadOnlyList_get_Item<T>(int index) => InternalArray__get_Item<T>(index);
        internal void InternalArray__Insert<T>(int index, T item) { throw FixedSize(); }
        internal void InternalArray__RemoveAt(int index) { throw FixedSize(); }

        internal int InternalArray__IndexOf<T>(T item)
        {
            for (int i = 0; i < Length; i++)
                if (EqualityComparer<T>.Default.Equals(InternalArray__get_Item<T>(i), item)) return i;
            return -1;
        }

        internal T InternalArray__get_Item<T>(int index)
        {
            Check.Index(index, Length);
            T item;
            GetGenericValueImpl(index, out item);
            return item;
        }

        internal void InternalArray__set_Item<T>(int index, T item)
        {
            Check.Index(index, Length);
            var references = this as object[];
            if (references != null) references[index] = item;
            else SetGenericValueImpl(index, ref item);
        }

        static Exception FixedSize() => new NotSupportedException("Collection is of a fixed size");
    }

    static class EmptyArray<T> { public static readonly T[] Value = new T[0]; }

    sealed class ArrayEnumerator<T> : IEnumerator<T>
    {
        readonly Array array;
        int position = -1;

        public ArrayEnumerator(Array array) { this.array = array; }

        public T Current
        {
            get {
                if ((uint)position >= (uint)array.Length)
                    throw new InvalidOperationException("Enumeration has not started or has already finished.");
                T item;
                array.GetGenericValueImpl(position, out item);
                return item;
            }
        }

        object IEnumerator.Current => Current;
        public bool MoveNext() => position < array.Length && ++position < array.Length;
        public void Reset() { position = -1; }
        public void Dispose() { }
    }
}
