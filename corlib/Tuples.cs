// Tuple and ValueTuple, of two to four items.
using System.Collections.Generic;

namespace System
{
    public static class Tuple
    {
        public static Tuple<T1, T2> Create<T1, T2>(T1 item1, T2 item2) =>
            new Tuple<T1, T2>(item1, item2);
        public static Tuple<T1, T2, T3> Create<T1, T2, T3>(T1 item1, T2 item2, T3 item3) =>
            new Tuple<T1, T2, T3>(item1, item2, item3);
        public static Tuple<T1, T2, T3, T4> Create<T1, T2, T3, T4>(T1 item1, T2 item2, T3 item3, T4 item4) =>
            new Tuple<T1, T2, T3, T4>(item1, item2, item3, item4);

        internal static bool Same<T>(T a, T b) => EqualityComparer<T>.Default.Equals(a, b);
        internal static int Order<T>(int sofar, T a, T b) => sofar != 0 ? sofar : Comparer<T>.Default.Compare(a, b);
        internal static int Hash<T>(int sofar, T item) => (sofar * 33) ^ (item == null ? 0 : item.GetHashCode());
    }

    public struct ValueTuple
    {
        public static ValueTuple<T1, T2> Create<T1, T2>(T1 item1, T2 item2) =>
            new ValueTuple<T1, T2>(item1, item2);
        public static ValueTuple<T1, T2, T3> Create<T1, T2, T3>(T1 item1, T2 item2, T3 item3) =>
            new ValueTuple<T1, T2, T3>(item1, item2, item3);
        public static ValueTuple<T1, T2, T3, T4> Create<T1, T2, T3, T4>(T1 item1, T2 item2, T3 item3, T4 item4) =>
            new ValueTuple<T1, T2, T3, T4>(item1, item2, item3, item4);
    }

    public class Tuple<T1, T2>
    {
        public T1 Item1 { get; }
        public T2 Item2 { get; }

        public Tuple(T1 item1, T2 item2)
        {
            Item1 = item1;
            Item2 = item2;
        }

        ValueTuple<T1, T2> Items => ValueTuple.Create(Item1, Item2);
        public override bool Equals(object obj) => Items.Equals((obj as Tuple<T1, T2>)?.Items);
        public override int GetHashCode() => Items.GetHashCode();
        public override string ToString() => Items.ToString();
    }

    public struct ValueTuple<T1, T2>
        : IEquatable<ValueTuple<T1, T2>>, IComparable<ValueTuple<T1, T2>>
    {
        public T1 Item1;
        public T2 Item2;

        public ValueTuple(T1 item1, T2 item2)
        {
            Item1 = item1;
            Item2 = item2;
        }

        public int CompareTo(ValueTuple<T1, T2> other)
        {
            int order = Tuple.Order(0, Item1, other.Item1);
            return Tuple.Order(order, Item2, other.Item2);
        }

        public bool Equals(ValueTuple<T1, T2> other) =>
            Tuple.Same(Item1, other.Item1)
            && Tuple.Same(Item2, other.Item2);
        public override bool Equals(object obj) =>
            obj is ValueTuple<T1, T2> && Equals((ValueTuple<T1, T2>)obj);
        public override int GetHashCode() =>
            Tuple.Hash(Tuple.Hash(0, Item1), Item2);
        public override string ToString() => "(" + Item1 + ", " + Item2 + ")";
    }

    public class Tuple<T1, T2, T3>
    {
        public T1 Item1 { get; }
        public T2 Item2 { get; }
        public T3 Item3 { get; }

        public Tuple(T1 item1, T2 item2, T3 item3)
        {
            Item1 = item1;
            Item2 = item2;
            Item3 = item3;
        }

        ValueTuple<T1, T2, T3> Items => ValueTuple.Create(Item1, Item2, Item3);
        public override bool Equals(object obj) => Items.Equals((obj as Tuple<T1, T2, T3>)?.Items);
        public override int GetHashCode() => Items.GetHashCode();
        public override string ToString() => Items.ToString();
    }

    public struct ValueTuple<T1, T2, T3>
        : IEquatable<ValueTuple<T1, T2, T3>>, IComparable<ValueTuple<T1, T2, T3>>
    {
        public T1 Item1;
        public T2 Item2;
        public T3 Item3;

        public ValueTuple(T1 item1, T2 item2, T3 item3)
        {
            Item1 = item1;
            Item2 = item2;
            Item3 = item3;
        }

        public int CompareTo(ValueTuple<T1, T2, T3> other)
        {
            int order = Tuple.Order(0, Item1, other.Item1);
            order = Tuple.Order(order, Item2, other.Item2);
            return Tuple.Order(order, Item3, other.Item3);
        }

        public bool Equals(ValueTuple<T1, T2, T3> other) =>
            Tuple.Same(Item1, other.Item1)
            && Tuple.Same(Item2, other.Item2)
            && Tuple.Same(Item3, other.Item3);
        public override bool Equals(object obj) =>
            obj is ValueTuple<T1, T2, T3> && Equals((ValueTuple<T1, T2, T3>)obj);
        public override int GetHashCode() =>
            Tuple.Hash(Tuple.Hash(Tuple.Hash(0, Item1), Item2), Item3);
        public override string ToString() => "(" + Item1 + ", " + Item2 + ", " + Item3 + ")";
    }

    public class Tuple<T1, T2, T3, T4>
    {
        public T1 Item1 { get; }
        public T2 Item2 { get; }
        public T3 Item3 { get; }
        public T4 Item4 { get; }

        public Tuple(T1 item1, T2 item2, T3 item3, T4 item4)
        {
            Item1 = item1;
            Item2 = item2;
            Item3 = item3;
            Item4 = item4;
        }

        ValueTuple<T1, T2, T3, T4> Items => ValueTuple.Create(Item1, Item2, Item3, Item4);
        public override bool Equals(object obj) => Items.Equals((obj as Tuple<T1, T2, T3, T4>)?.Items);
        public override int GetHashCode() => Items.GetHashCode();
        public override string ToString() => Items.ToString();
    }

    public struct ValueTuple<T1, T2, T3, T4>
        : IEquatable<ValueTuple<T1, T2, T3, T4>>, IComparable<ValueTuple<T1, T2, T3, T4>>
    {
        public T1 Item1;
        public T2 Item2;
        public T3 Item3;
        public T4 Item4;

        public ValueTuple(T1 item1, T2 item2, T3 item3, T4 item4)
        {
            Item1 = item1;
            Item2 = item2;
            Item3 = item3;
            Item4 = item4;
        }

        public int CompareTo(ValueTuple<T1, T2, T3, T4> other)
        {
            int order = Tuple.Order(0, Item1, other.Item1);
            order = Tuple.Order(order, Item2, other.Item2);
            order = Tuple.Order(order, Item3, other.Item3);
            return Tuple.Order(order, Item4, other.Item4);
        }

        public bool Equals(ValueTuple<T1, T2, T3, T4> other) =>
            Tuple.Same(Item1, other.Item1)
            && Tuple.Same(Item2, other.Item2)
            && Tuple.Same(Item3, other.Item3)
            && Tuple.Same(Item4, other.Item4);
        public override bool Equals(object obj) =>
            obj is ValueTuple<T1, T2, T3, T4> && Equals((ValueTuple<T1, T2, T3, T4>)obj);
        public override int GetHashCode() =>
            Tuple.Hash(Tuple.Hash(Tuple.Hash(Tuple.Hash(0, Item1), Item2), Item3), Item4);
        public override string ToString() => "(" + Item1 + ", " + Item2 + ", " + Item3 + ", " + Item4 + ")";
    }
}
