// Enumerations: their names, their flags and their order.
using System.Runtime.CompilerServices;

namespace System
{
    public abstract class Enum : ValueType, IComparable, IFormattable
    {
        // The value, boxed as the underlying type.
        [MethodImpl(MethodImplOptions.InternalCall)] extern object get_value();
        [MethodImpl(MethodImplOptions.InternalCall)]
        static extern object InternalBoxEnum(RuntimeType enumType, long value);
        [MethodImpl(MethodImplOptions.InternalCall)]
        static extern RuntimeType InternalGetUnderlyingType(RuntimeType enumType);
        [MethodImpl(MethodImplOptions.InternalCall)]
        static extern bool GetEnumValuesAndNames(RuntimeType enumType, out ulong[] values, out string[] names);

        ulong Bits => Widen(get_value());

        public override bool Equals(object obj) =>
            obj != null && GetType() == obj.GetType() && Bits == ((Enum)obj).Bits;
        public override int GetHashCode() => get_value().GetHashCode();
        public override string ToString() => Describe(MembersOf(GetType()).AreFlags);
        public string ToString(string format, IFormatProvider provider) => ToString(format);
        public bool HasFlag(Enum flag) => (Bits & Alike(Check.NotNull(flag, "flag")).Bits) == flag.Bits;
        public int CompareTo(object target) =>
            target == null ? 1 : Math.Sign(((IComparable)get_value()).CompareTo(Alike(target).get_value()));

        public string ToString(string format)
        {
            if (string.IsNullOrEmpty(format) || format == "G" || format == "g") return ToString();
            if (format == "F" || format == "f") return Describe(true);
            if (format == "D" || format == "d") return get_value().ToString();
            if (format != "X" && format != "x") throw new FormatException("Format String can be only G, F, D or X.");
            int width = Hexadecimal(ToObject(GetType(), -1L)).Length;
            return Hexadecimal(this).PadLeft(width, '0');
        }

        public static Type GetUnderlyingType(Type enumType) => InternalGetUnderlyingType(AsEnum(enumType));
        public static object ToObject(Type enumType, int value) => InternalBoxEnum(AsEnum(enumType), value);
        public static object ToObject(Type enumType, long value) => InternalBoxEnum(AsEnum(enumType), value);
        public static object ToObject(Type enumType, object value) => ToObject(enumType, (long)Widen(value));
        public static string[] GetNames(Type enumType) => (string[])MembersOf(enumType).Names.Clone();
        public static string GetName(Type enumType, object value) => MembersOf(enumType).NameOf(Widen(value));
        public static bool IsDefined(Type enumType, object value) =>
            value is string ? Array.IndexOf(GetNames(enumType), (string)value) >= 0 : GetName(enumType, value) != null;

        public static Array GetValues(Type enumType)
        {
            ulong[] values = MembersOf(enumType).Values;
            Array result = Array.CreateInstance(enumType, values.Length);
            for (int i = 0; i < values.Length; i++) result.SetValue(ToObject(enumType, (long)values[i]), i);
            return result;
        }

        public static object Parse(Type enumType, string value)
        {
            Members members = MembersOf(enumType);
            long bits;
            if (long.TryParse(Check.NotNull(value, "value"), out bits)) return ToObject(enumType, bits);
            foreach (string name in value.Split(',', StringSplitOptions.None)) {
                int index = Array.IndexOf(members.Names, name.Trim());
                if (index < 0) throw new ArgumentException("Requested value '" + value + "' was not found.");
                bits |= (long)members.Values[index];
            }
            return ToObject(enumType, bits);
        }

        string Describe(bool asFlags)
        {
            Members members = MembersOf(GetType());
            return members.NameOf(Bits) ?? (asFlags ? members.FlagsOf(Bits) : null) ?? get_value().ToString();
        }

        Enum Alike(object other)
        {
            if (other.GetType() == GetType()) return (Enum)other;
            throw new ArgumentException("The argument type, '" + other.GetType() + "', is not '" + GetType() + "'.");
        }

        static string Hexadecimal(object value) => ((IFormattable)((Enum)value).get_value()).ToString("X", null);

        // A signed value is sign-extended, as the runtime extends the members' values.
        static ulong Widen(object value)
        {
            if (value is int) return (ulong)(int)value;
            if (value is uint) return (uint)value;
            if (value is long) return (ulong)(long)value;
            if (value is ulong) return (ulong)value;
            if (value is short) return (ulong)(short)value;
            if (value is ushort) return (ushort)value;
            if (value is sbyte) return (ulong)(sbyte)value;
            if (value is byte) return (byte)value;
            if (value is char) return (char)value;
            if (value is bool) return (bool)value ? 1u : 0u;
            return Check.Is<Enum>(Check.NotNull(value, "value")).Bits;
        }

        static RuntimeType AsEnum(Type type)
        {
            if (Check.NotNull(type, "enumType").IsEnum) return (RuntimeType)type;
            throw new ArgumentException("Type provided must be an Enum.", "enumType");
        }

        static Members MembersOf(Type enumType)
        {
            RuntimeType type = AsEnum(enumType);
            return type.EnumMembers ?? (type.EnumMembers = new Members(type));
        }

        // An enumeration's members, in the unsigned order of their values.
        internal sealed class Members
        {
            public readonly ulong[] Values;
            public readonly string[] Names;
            public readonly bool AreFlags;

            public Members(RuntimeType type)
            {
                AreFlags = type.IsDefined(typeof(FlagsAttribute), false);
                GetEnumValuesAndNames(type, out Values, out Names);
                for (int next = 1; next < Values.Length; next++)
                    for (int i = next; i > 0 && Values[i - 1] > Values[i]; i--) {
                        Array.Reverse(Values, i - 1, 2);
                        Array.Reverse(Names, i - 1, 2);
                    }
            }

            public string NameOf(ulong value)
            {
                for (int i = 0; i < Values.Length; i++)
                    if (Values[i] == value) return Names[i];
                return null;
            }

            // Null unless the members account for every bit.
            public string FlagsOf(ulong value)
            {
                string text = null;
                for (int i = Values.Length - 1; i >= 0; i--) {
                    if (Values[i] == 0 || (value & Values[i]) != Values[i]) continue;
                    value &= ~Values[i];
                    text = text == null ? Names[i] : Names[i] + ", " + text;
                }
                return value == 0 ? text : null;
            }
        }
    }
}
