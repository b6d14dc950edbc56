// Types describe themselves: names that parse back, generic parameters, relations and enums.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;

namespace Shop
{
    interface IPriced<out T> { T Price { get; } }
    class Item : IPriced<string>, IDisposable
    {
        public virtual string Price => "free";
        void IDisposable.Dispose() { }
    }
    class Book : Item { public override string Price => "dear"; }
    class Shelf<TItem, TKey> where TItem : Item, new() where TKey : struct, IComparable<TKey>
    {
        public class Row<TLabel> where TLabel : TItem { }
        class Hidden { }
    }
    [StructLayout(LayoutKind.Sequential, Pack = 2, Size = 12)] struct Barcode { public int Digits; }
    [Flags] enum Offer : sbyte { None = 0, Cheap = 1, New = 2, Gone = -128 }
}

static class Program
{
    static void Show(params object[] parts) => Console.WriteLine(string.Join(" | ", parts.Select(p => p ?? "null")));
    static string List<T>(IEnumerable<T> items) => string.Join(", ", items.Select(i => i.ToString()).OrderBy(s => s, StringComparer.Ordinal));

    static void Try(Func<object> action)
    {
        try { Show(action()); } catch (Exception e) { Show(e.GetType().Name); }
    }

    // The same code runs for every reference type.
    static void Shared<T>() => Show(typeof(List<T>).GetMethod("Add"), typeof(T[]).Name, Activator.CreateInstance<List<T>>());

    static void Main()
    {
        Type shelf = typeof(Shop.Shelf<,>), row = typeof(Shop.Shelf<,>.Row<>), item = shelf.GetGenericArguments()[0];
        Type[] types = {
            typeof(int), typeof(void), typeof(string[]), typeof(int[,][]), typeof(int).MakeArrayType(1),
            typeof(char).MakePointerType(), typeof(long).MakeByRefType(), typeof(int?), typeof(Shop.Offer),
            typeof(Shop.IPriced<Shop.Book>), typeof(Shop.Shelf<Shop.Book, int>.Row<Shop.Book>), shelf, row, item,
        };
        foreach (Type type in types) {
            Show(type, type.Name, type.Namespace, type.FullName, type.BaseType, type.DeclaringType, type.IsByRef ? 0 : type.Attributes);
            Show("", type.IsValueType, type.IsClass, type.IsPrimitive, type.IsGenericType, type.ContainsGenericParameters,
                Type.GetTypeCode(type), type.GetElementType(), type.Assembly.GetName().Name,
                type.FullName == null || Type.GetType(type.AssemblyQualifiedName) == type && Type.GetType(type.FullName) == type);
        }

        foreach (Type parameter in row.GetGenericArguments().Concat(typeof(Shop.IPriced<>).GetGenericArguments()))
            Show(parameter, parameter.GenericParameterPosition, parameter.GenericParameterAttributes,
                List(parameter.GetGenericParameterConstraints()), parameter.DeclaringMethod);
        Try(() => shelf.MakeGenericType(typeof(Shop.Book), typeof(long)));
        Try(() => shelf.MakeGenericType(typeof(string), typeof(long)));
        Try(() => shelf.MakeGenericType(typeof(Shop.Book), typeof(long?)));
        Try(() => shelf.MakeGenericType(row.GetGenericArguments()[0], row.GetGenericArguments()[1]).FullName);
        Try(() => typeof(List<>).MakeGenericType(typeof(void)));
        Show(List(item.GetInterfaces()));

        foreach (string name in new[] { "shop.book", "Shop.Shelf`2+Hidden", "System.Nullable`1[System.Byte][,]", "Shop.Pen", "A[" }) {
            Try(() => Type.GetType(name, false, true));
            Try(() => Type.GetType(name, true));
        }

        Show(List(typeof(Shop.Book).GetInterfaces()), List(shelf.GetNestedTypes()), List(shelf.GetNestedTypes(BindingFlags.NonPublic)));
        foreach (Type contract in new[] { typeof(IDisposable), typeof(Shop.IPriced<string>) }) {
            InterfaceMapping map = typeof(Shop.Book).GetInterfaceMap(contract);
            Show(map.InterfaceMethods[0], map.TargetMethods[0], map.TargetMethods[0].DeclaringType);
        }
        Show(typeof(Shop.IPriced<object>).IsAssignableFrom(typeof(Shop.Book)), typeof(int?).IsAssignableFrom(typeof(int)),
            typeof(Shop.Item).IsAssignableFrom(item), typeof(object[]).IsAssignableFrom(typeof(int[])),
            typeof(Shop.Book).IsSubclassOf(typeof(Shop.Item)), typeof(Shop.Book).IsSubclassOf(typeof(Shop.Book)),
            typeof(int?).IsInstanceOfType(1), typeof(Span<int>).IsByRefLike);
        StructLayoutAttribute layout = typeof(Shop.Barcode).StructLayoutAttribute;
        Show(layout.Value, layout.Pack, layout.Size);

        Shop.Offer offer = Shop.Offer.Cheap | Shop.Offer.Gone;
        Show(offer, offer.ToString("X"), Enum.Parse(typeof(Shop.Offer), "New, Cheap"), string.Join(" ", Enum.GetNames(typeof(Shop.Offer))),
            ((Enum)offer).HasFlag(Shop.Offer.Gone), offer.CompareTo(Shop.Offer.New), offer.GetHashCode(), Enum.ToObject(typeof(Shop.Offer), 258));
        Shared<string>();
        Shared<Shop.Book>();
    }
}
