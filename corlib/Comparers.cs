// The default ways to compare two values of a type.
namespace System.Collections.Generic
{
    public abstract class EqualityComparer<T> : IEqualityComparer<T>
    {
        public static EqualityComparer<T> Default { get; } =
            (EqualityComparer<T>)Constrained.Create(typeof(GenericEqualityComparer<>), typeof(T), typeof(IEquatable<T>))
            ?? new ObjectEqualityComparer<T>();

        public abstract bool Equals(T x, T y);
        public abstract int GetHashCode(T obj);
    }

    sealed class GenericEqualityComparer<T> : EqualityComparer<T> where T : IEquatable<T>
    {
        public override bool Equals(T x, T y) => x == null ? y == null : y != null && x.Equals(y);
        public override int GetHashCode(T obj) => obj == null ? 0 : obj.GetHashCode();
    }

    sealed class ObjectEqualityComparer<T> : EqualityComparer<T>
    {
        public override bool Equals(T x, T y) => x == null ? y == null : y != null && x.Equals(y);
        public override int GetHashCode(T obj) => obj == null ? 0 : obj.GetHashCode();
    }

    public abstract class Comparer<T> : IComparer, IComparer<T>
    {
        public static Comparer<T> Default { get; } =
            (Comparer<T>)Constrained.Create(typeof(GenericComparer<>), typeof(T), typeof(IComparable<T>))
            ?? new ObjectComparer<T>();

        public static Comparer<T> Create(Comparison<T> comparison) =>
            new ComparisonComparer<T> { Comparison = Check.NotNull(comparison, "comparison") };

        public abstract int Compare(T x, T y);
        int IComparer.Compare(object x, object y) => Compare((T)x, (T)y);
    }

    sealed class GenericComparer<T> : Comparer<T> where T : IComparable<T>
    {
        public override int Compare(T x, T y) => x == null ? (y == null ? 0 : -1) : y == null ? 1 : x.CompareTo(y);
    }

    sealed class ObjectComparer<T> : Comparer<T>
    {
        public override int Compare(T x, T y)
        {
            if (x == null || y == null) return x != null ? 1 : y != null ? -1 : 0;
            var comparable = x as IComparable;
            if (comparable == null) throw new ArgumentException("At least one object must implement IComparable.");
            return comparable.CompareTo(y);
        }
    }

    sealed class ComparisonComparer<T> : Comparer<T>
    {
        public Comparison<T> Comparison;

        public override int Compare(T x, T y) => Comparison(x, y);
    }

    static class Constrained
    {
        // A `definition<argument>`, or null if the argument does not meet the constraint. C# cannot name that type
        // where the constraint is not known to hold, and calling through the interface would box each value.
        public static object Create(Type definition, Type argument, Type constraint)
        {
            if (!constraint.IsAssignableFrom(argument)) return null;
            return RuntimeType.CreateInstanceInternal(RuntimeType.MakeGenericType(definition, new[] { argument }));
        }
    }
}
