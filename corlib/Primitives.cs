// The primitive types that are not numbers: Boolean, Char and the two pointer-sized integers.
namespace System
{
    public struct Boolean : IComparable, IComparable<bool>, IEquatable<bool>
    {
        public static readonly string TrueString = "True", FalseString = "False";
        readonly bool m_value;

        public int CompareTo(bool value) => m_value == value ? 0 : m_value ? 1 : -1;
        public int CompareTo(object obj) => obj == null ? 1 : CompareTo(Check.Is<bool>(obj));
        public bool Equals(bool obj) => m_value == obj;
        public override bool Equals(object obj) => obj is bool && m_value == (bool)obj;
        public override int GetHashCode() => m_value ? 1 : 0;
        public override string ToString() => m_value ? "True" : "False";

        public static bool Parse(string value)
        {
            bool result;
            if (TryParse(Check.NotNull(value, "value"), out result)) return result;
            throw new FormatException("String was not recognized as a valid Boolean.");
        }

        public static bool TryParse(string value, out bool result)
        {
            string word = value?.Trim().ToLower();
            result = word == "true";
            return result || word == "false";
        }
    }

    // Letters and their cases are those of Latin-1.
    public struct Char : IComparable, IComparable<char>, IEquatable<char>
    {
        public const char MinValue = '\0', MaxValue = '\uffff';
        readonly char m_value;

        public int CompareTo(char value) => m_value - value;
        public int CompareTo(object value) => value == null ? 1 : CompareTo(Check.Is<char>(value));
        public bool Equals(char obj) => m_value == obj;
        public override bool Equals(object obj) => obj is char && m_value == (char)obj;
        public override int GetHashCode() => m_value | (m_value << 16);
        public override string ToString() => new string(m_value, 1);
        public static string ToString(char c) => new string(c, 1);

        public static char Parse(string s)
        {
            if (Check.NotNull(s, "s").Length == 1) return s[0];
            throw new FormatException("String must be exactly one character long.");
        }

        public static bool IsDigit(char c) => c >= '0' && c <= '9';
        public static bool IsUpper(char c) => (c >= 'A' && c <= 'Z') || (c >= '\xc0' && c <= '\xde' && c != '\xd7');
        public static bool IsLower(char c) => (c >= 'a' && c <= 'z') || (c >= '\xdf' && c <= '\xff' && c != '\xf7');
        public static bool IsLetter(char c) => IsUpper(c) || IsLower(c);
        public static bool IsLetterOrDigit(char c) => IsLetter(c) || IsDigit(c);
        public static bool IsWhiteSpace(char c) => c == ' ' || (c >= '\t' && c <= '\r') || c == '\x85' || c == '\xa0';
        public static bool IsHighSurrogate(char c) => c >= '\ud800' && c <= '\udbff';
        public static bool IsLowSurrogate(char c) => c >= '\udc00' && c <= '\udfff';
        public static char ToLower(char c) => IsUpper(c) ? (char)(c + 32) : c;
        public static char ToUpper(char c) => IsLower(c) && IsUpper((char)(c - 32)) ? (char)(c - 32) : c;
        public static char ToLowerInvariant(char c) => ToLower(c);
        public static char ToUpperInvariant(char c) => ToUpper(c);
    }

    public unsafe struct IntPtr : IEquatable<IntPtr>
    {
        public static readonly IntPtr Zero;
        readonly void* m_value;

        public IntPtr(int value) { m_value = (void*)value; }
        public IntPtr(long value) { m_value = Size == 4 ? (void*)checked((int)value) : (void*)value; }
        public IntPtr(void* value) { m_value = value; }

        public static int Size => sizeof(void*);
        public int ToInt32() => checked((int)ToInt64());
        public long ToInt64() => Size == 4 ? (int)m_value : (long)m_value;
        public void* ToPointer() => m_value;
        bool IEquatable<IntPtr>.Equals(IntPtr other) => m_value == other.m_value;
        public override bool Equals(object obj) => obj is IntPtr && m_value == ((IntPtr)obj).m_value;
        public override int GetHashCode() => (int)m_value;
        public override string ToString() => ToInt64().ToString();
        public string ToString(string format) => ToInt64().ToString(format);

        public static IntPtr Add(IntPtr pointer, int offset) => new IntPtr((byte*)pointer.m_value + offset);
        public static IntPtr operator +(IntPtr pointer, int offset) => Add(pointer, offset);
        public static IntPtr operator -(IntPtr pointer, int offset) => Add(pointer, -offset);
        public static bool operator ==(IntPtr a, IntPtr b) => a.m_value == b.m_value;
        public static bool operator !=(IntPtr a, IntPtr b) => a.m_value != b.m_value;
        public static explicit operator IntPtr(int value) => new IntPtr(value);
        public static explicit operator IntPtr(long value) => new IntPtr(value);
        public static explicit operator IntPtr(void* value) => new IntPtr(value);
        public static explicit operator int(IntPtr value) => value.ToInt32();
        public static explicit operator long(IntPtr value) => value.ToInt64();
        public static explicit operator void*(IntPtr value) => value.m_value;
    }

    public unsafe struct UIntPtr : IEquatable<UIntPtr>
    {
        public static readonly UIntPtr Zero;
        readonly void* _pointer;

        public UIntPtr(uint value) { _pointer = (void*)value; }
        public UIntPtr(ulong value) { _pointer = Size == 4 ? (void*)checked((uint)value) : (void*)value; }
        public UIntPtr(void* value) { _pointer = value; }

        public static int Size => sizeof(void*);
        public uint ToUInt32() => checked((uint)ToUInt64());
        public ulong ToUInt64() => (ulong)_pointer;
        public void* ToPointer() => _pointer;
        bool IEquatable<UIntPtr>.Equals(UIntPtr other) => _pointer == other._pointer;
        public override bool Equals(object obj) => obj is UIntPtr && _pointer == ((UIntPtr)obj)._pointer;
        public override int GetHashCode() => (int)_pointer;
        public override string ToString() => ToUInt64().ToString();

        public static bool operator ==(UIntPtr a, UIntPtr b) => a._pointer == b._pointer;
        public static bool operator !=(UIntPtr a, UIntPtr b) => a._pointer != b._pointer;
        public static explicit operator UIntPtr(uint value) => new UIntPtr(value);
        public static explicit operator UIntPtr(ulong value) => new UIntPtr(value);
        public static explicit operator UIntPtr(void* value) => new UIntPtr(value);
        public static explicit operator uint(UIntPtr value) => value.ToUInt32();
        public static explicit operator ulong(UIntPtr value) => value.ToUInt64();
        public static explicit operator void*(UIntPtr value) => value._pointer;
    }
}
