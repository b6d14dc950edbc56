// The roots of the type hierarchy.
using System.Runtime.CompilerServices;

[assembly: System.Reflection.AssemblyVersion("4.0.0.0")]

namespace System
{
    public class Object
    {
        public Object() { }
        ~Object() { }

        public virtual bool Equals(object obj) => this == obj;
        public virtual int GetHashCode() => InternalGetHashCode(this);
        public virtual string ToString() => GetType().ToString();

        public static bool Equals(object a, object b) => a == b || (a != null && b != null && a.Equals(b));
        public static bool ReferenceEquals(object a, object b) => a == b;

        [MethodImpl(MethodImplOptions.InternalCall)] public extern Type GetType();
        [MethodImpl(MethodImplOptions.InternalCall)] protected extern object MemberwiseClone();
        [MethodImpl(MethodImplOptions.InternalCall)] internal static extern int InternalGetHashCode(object o);
    }

    public abstract class ValueType
    {
        public override bool Equals(object obj)
        {
            if (obj == null || GetType() != obj.GetType()) return false;
            object[] pairs;
            bool equal = InternalEquals(this, obj, out pairs);
            if (pairs == null) return equal;
            for (int i = 0; i < pairs.Length; i += 2)
                if (!Equals(pairs[i], pairs[i + 1])) return false;
            return true;
        }

        public override int GetHashCode()
        {
            object[] fields;
            int hash = InternalGetHashCode(this, out fields);
            if (fields != null)
                foreach (object field in fields) hash ^= field == null ? 0 : field.GetHashCode();
            return hash;
        }

        public override string ToString() => GetType().ToString();

        // Both deal with the primitive fields and hand back the rest, which need a virtual call.
        [MethodImpl(MethodImplOptions.InternalCall)]
        static extern bool InternalEquals(object o1, object o2, out object[] fields);
        [MethodImpl(MethodImplOptions.InternalCall)]
        static extern int InternalGetHashCode(object o, out object[] fields);
    }

    public struct Void { }

    public abstract class MarshalByRefObject { }
}
