// What collection expressions, params spans and inline arrays are compiled to, and everyday operations on spans.
extern alias Internals;

using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Unsafe = Internals::System.Runtime.CompilerServices.Unsafe;

namespace System.Runtime.CompilerServices
{
    [InlineArray(2)] public struct InlineArray2<T> { T first; }
    [InlineArray(3)] public struct InlineArray3<T> { T first; }
    [InlineArray(4)] public struct InlineArray4<T> { T first; }
    [InlineArray(5)] public struct InlineArray5<T> { T first; }
    [InlineArray(6)] public struct InlineArray6<T> { T first; }
    [InlineArray(7)] public struct InlineArray7<T> { T first; }
    [InlineArray(8)] public struct InlineArray8<T> { T first; }
    [InlineArray(9)] public struct InlineArray9<T> { T first; }
    [InlineArray(10)] public struct InlineArray10<T> { T first; }
    [InlineArray(11)] public struct InlineArray11<T> { T first; }
    [InlineArray(12)] public struct InlineArray12<T> { T first; }
    [InlineArray(13)] public struct InlineArray13<T> { T first; }
    [InlineArray(14)] public struct InlineArray14<T> { T first; }
    [InlineArray(15)] public struct InlineArray15<T> { T first; }
    [InlineArray(16)] public struct InlineArray16<T> { T first; }
}

namespace System.Runtime.InteropServices
{
    public static class CollectionsMarshal
    {
        public static Span<T> AsSpan<T>(List<T> list) => list == null ? default(Span<T>) : new Span<T>(Inside(list)._items, 0, list.Count);

        public static void SetCount<T>(List<T> list, int count)
        {
            if (count < 0) throw new ArgumentOutOfRangeException(nameof(count));
            if (count > list.Capacity) list.Capacity = Math.Max(count, 2 * list.Capacity);
            if (count < list.Count) list.RemoveRange(count, list.Count - count);
            Inside(list)._size = count;
            Inside(list)._version++;
        }

        public static ref V GetValueRefOrNullRef<K, V>(Dictionary<K, V> dictionary, K key)
        {
            var inside = (Internals::System.Collections.Generic.Dictionary<K, V>)(object)dictionary;
            int index = inside.FindEntry(key);
            if (index < 0) return ref Rgctx.UnsafeMembers.NullRef<V>();
            return ref inside._entries[index].value;
        }

        public static ref V GetValueRefOrAddDefault<K, V>(Dictionary<K, V> dictionary, K key, out bool exists)
        {
            exists = !dictionary.TryAdd(key, default(V));
            return ref GetValueRefOrNullRef(dictionary, key);
        }

        static Internals::System.Collections.Generic.List<T> Inside<T>(object list) => (Internals::System.Collections.Generic.List<T>)list;
        static Internals::System.Collections.Generic.List<T> Inside<T>(List<T> list) => Inside<T>((object)list);
    }
}

namespace Rgctx
{
    public static unsafe class RuntimeHelpersMembers
    {
        public static ReadOnlySpan<T> CreateSpan<T>(RuntimeFieldHandle field)
        {
            if (field.Value == IntPtr.Zero) throw new ArgumentException("The handle is invalid.");
            if (RuntimeHelpers.IsReferenceOrContainsReferences<T>()) throw new ArgumentException("The type must be a primitive.");
            var data = (void*)FieldData(field.Value, out int size);
            return new ReadOnlySpan<T>(data, size / Unsafe.SizeOf<T>());
        }

        [MethodImpl(MethodImplOptions.InternalCall)]
        static extern IntPtr FieldData(IntPtr field, out int size);
    }

    public static unsafe class UnsafeMembers
    {
        public static ref T AsRef<T>(ref T source) => ref source;
        public static ref T Add<T>(ref T source, UIntPtr elementOffset) => ref Unsafe.Add(ref source, (IntPtr)(void*)elementOffset);
        public static ref T NullRef<T>() => ref Unsafe.AsRef<T>(null);
        public static bool IsNullRef<T>(ref T source) => Unsafe.AsPointer(ref source) == null;
        public static void SkipInit<T>(ref T value) { }

        public static TTo BitCast<TFrom, TTo>(TFrom source)
        {
            if (Unsafe.SizeOf<TFrom>() != Unsafe.SizeOf<TTo>() || default(TFrom) == null || default(TTo) == null) throw new NotSupportedException();
            return Unsafe.As<TFrom, TTo>(ref source);
        }
    }

    public static class SpanMembers<T>
    {
        public static void Constructor(ref Span<T> self, ref T item) { self = MemoryMarshal.CreateSpan(ref item, 1); }
    }

    public static class ReadOnlySpanMembers<T>
    {
        public static void Constructor(ref ReadOnlySpan<T> self, ref T item) { self = MemoryMarshal.CreateReadOnlySpan(ref item, 1); }
        public static ReadOnlySpan<T> CastUp<TDerived>(ReadOnlySpan<TDerived> items) =>
            MemoryMarshal.CreateReadOnlySpan(ref Unsafe.As<TDerived, T>(ref MemoryMarshal.GetReference(items)), items.Length);
    }

    // Since C# 14 a call such as array.Contains(x) comes here, and no longer to LINQ.
    public static partial class MemoryExtensionsMembers
    {
        public static ReadOnlySpan<char> AsSpan(string text, Index start) => text.AsSpan(start.GetOffset(text?.Length ?? 0));
        public static ReadOnlySpan<char> AsSpan(string text, Range range) => text.AsMemory(range).Span;

        public static Span<char> Trim(Span<char> span) => TrimEnd(TrimStart(span));
        public static Span<char> TrimStart(Span<char> span) => span.Slice(span.Length - MemoryExtensions.TrimStart(span).Length);
        public static Span<char> TrimEnd(Span<char> span) => span.Slice(0, MemoryExtensions.TrimEnd(span).Length);

        public static bool Contains<T>(Span<T> span, T value) => IndexOf<T>(span, value, null) >= 0;
        public static bool Contains<T>(ReadOnlySpan<T> span, T value) => IndexOf(span, value, null) >= 0;
        public static bool Contains<T>(ReadOnlySpan<T> span, T value, IEqualityComparer<T> comparer) => IndexOf(span, value, comparer) >= 0;
        public static bool StartsWith<T>(ReadOnlySpan<T> span, T value) => !span.IsEmpty && Contains(span.Slice(0, 1), value);
        public static bool EndsWith<T>(ReadOnlySpan<T> span, T value) => !span.IsEmpty && Contains(span.Slice(span.Length - 1), value);

        public static int IndexOf<T>(ReadOnlySpan<T> span, T value, IEqualityComparer<T> comparer)
        {
            comparer = comparer ?? EqualityComparer<T>.Default;
            for (int i = 0; i < span.Length; i++)
                if (comparer.Equals(span[i], value)) return i;
            return -1;
        }

        public static int Count<T>(Span<T> span, T value) => Count((ReadOnlySpan<T>)span, value);

        public static int Count<T>(ReadOnlySpan<T> span, T value)
        {
            int count = 0;
            for (int i = 0; i < span.Length; i++)
                if (EqualityComparer<T>.Default.Equals(span[i], value)) count++;
            return count;
        }

        public static bool SequenceEqual<T>(Span<T> span, ReadOnlySpan<T> other, IEqualityComparer<T> comparer) =>
            SequenceEqual((ReadOnlySpan<T>)span, other, comparer);

        public static bool SequenceEqual<T>(ReadOnlySpan<T> span, ReadOnlySpan<T> other, IEqualityComparer<T> comparer)
        {
            if (span.Length != other.Length) return false;
            comparer = comparer ?? EqualityComparer<T>.Default;
            for (int i = 0; i < span.Length; i++)
                if (!comparer.Equals(span[i], other[i])) return false;
            return true;
        }

        public static void Sort<T>(Span<T> span) => Sort(span, (IComparer<T>)null);
        public static void Sort<T>(Span<T> span, Comparison<T> comparison) => Sort(span, Comparer<T>.Create(comparison));

        public static void Sort<K, V>(Span<K> keys, Span<V> items)
        {
            if (keys.Length != items.Length) throw new ArgumentException("The spans differ in length.");
            K[] sortedKeys = keys.ToArray();
            V[] sortedItems = items.ToArray();
            Array.Sort(sortedKeys, sortedItems);
            new Span<K>(sortedKeys).CopyTo(keys);
            new Span<V>(sortedItems).CopyTo(items);
        }

        public static void Sort<T, TComparer>(Span<T> span, TComparer comparer) where TComparer : IComparer<T>
        {
            T[] copy = span.ToArray();
            Array.Sort(copy, comparer);
            new Span<T>(copy).CopyTo(span);
        }

        public static bool ContainsAny<T>(ReadOnlySpan<T> span, T a, T b) => Contains(span, a) || Contains(span, b);
        public static bool ContainsAny<T>(ReadOnlySpan<T> span, T a, T b, T c) => ContainsAny(span, a, b) || Contains(span, c);
        public static bool ContainsAny<T>(ReadOnlySpan<T> span, ReadOnlySpan<T> values) where T : IEquatable<T> => span.IndexOfAny(values) >= 0;

        public static int IndexOfAnyExcept<T>(ReadOnlySpan<T> span, T value)
        {
            for (int i = 0; i < span.Length; i++)
                if (!EqualityComparer<T>.Default.Equals(span[i], value)) return i;
            return -1;
        }

        public static void Replace<T>(Span<T> span, T oldValue, T newValue)
        {
            for (int i = 0; i < span.Length; i++)
                if (EqualityComparer<T>.Default.Equals(span[i], oldValue)) span[i] = newValue;
        }
    }
}
