// Dictionaries and sets. Current .NET lets a loop over one remove entries and replace values. The library ends such
// a loop, by a version that each change raises, so these put the version back.
extern alias Internals;

using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace System.Collections.Generic
{
    public sealed class ReferenceEqualityComparer : IEqualityComparer<object>, IEqualityComparer
    {
        ReferenceEqualityComparer() { }

        public static ReferenceEqualityComparer Instance { get; } = new ReferenceEqualityComparer();

        public new bool Equals(object a, object b) => a == b;
        public int GetHashCode(object item) => RuntimeHelpers.GetHashCode(item);
    }
}

namespace Rgctx
{
    public static class DictionaryMembers<K, V>
    {
        public static void set_Item(Dictionary<K, V> self, K key, V value)
        {
            int version = Version(self), count = self.Count;
            self[key] = value;
            if (self.Count == count) Version(self) = version;
        }

        public static bool Remove(Dictionary<K, V> self, K key) => Remove(self, key, out V _);

        public static bool Remove(Dictionary<K, V> self, K key, out V value)
        {
            int version = Version(self);
            bool found = self.Remove(key, out value);
            Version(self) = version;
            return found;
        }

        static ref int Version(object self) => ref ((Internals::System.Collections.Generic.Dictionary<K, V>)self)._version;
    }

    public static class HashSetMembers<T>
    {
        public static bool Remove(HashSet<T> self, T item)
        {
            int version = Version(self);
            bool found = self.Remove(item);
            Version(self) = version;
            return found;
        }

        static ref int Version(object self) => ref ((Internals::System.Collections.Generic.HashSet<T>)self)._version;
    }
}
