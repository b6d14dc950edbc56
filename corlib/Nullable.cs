// Nullable<T>. Its box is the box of its value, or null.
namespace System
{
    public struct Nullable<T> where T : struct
    {
        readonly bool hasValue;
        internal T value;

        public Nullable(T value)
        {
            hasValue = true;
            this.value = value;
        }

        public bool HasValue => hasValue;

        public T Value
        {
            get {
                if (!hasValue) Nullable.ThrowNoValue();
                return value;
            }
        }

        public T GetValueOrDefault() => value;
        public T GetValueOrDefault(T defaultValue) => hasValue ? value : defaultValue;
        public override bool Equals(object other) => hasValue ? other != null && value.Equals(other) : other == null;
        public override int GetHashCode() => hasValue ? value.GetHashCode() : 0;
        public override string ToString() => hasValue ? value.ToString() : "";
        public static implicit operator T?(T value) => new T?(value);
        public static explicit operator T(T? value) => value.Value;
    }

    public static class Nullable
    {
        public static Type GetUnderlyingType(Type nullableType) =>
            Check.NotNull(nullableType, "nullableType").IsConstructedGenericType
            && nullableType.GetGenericTypeDefinition() == typeof(Nullable<>)
            ? nullableType.GetGenericArguments()[0] : null;

        internal static void ThrowNoValue()
        {
            throw new InvalidOperationException("Nullable object must have a value.");
        }
    }
}
