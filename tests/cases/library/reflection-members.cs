// Members are listed, described, invoked and bound to delegates, with the exact types of their instantiation.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Serialization;

enum Unit : short { Gram = 1, Kilo = 1000 }

struct Weight
{
    public int Amount;
    public string Label;
    public Weight(int amount) { Amount = amount; Label = "w" + amount; }
    public void Double() => Amount *= 2;
    public override string ToString() => Label + ":" + Amount;
}

abstract class Store
{
    public const Unit Standard = Unit.Kilo;
    public static int Opened = 3;
    protected volatile int visits;
    int secret = 7;
    public int? Limit;
    [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 8)] public string Code;
    public virtual string Name { get; private set; } = "store";
    public event Action<string> Sold;
    public abstract string Kind();
    public virtual int Sell(string what) { Sold?.Invoke(what); return secret; }
}

class Store<T> : Store
{
    public static T Last;
    public T this[int index] => Last;
    public override string Name => "of " + typeof(T).Name;
    public override string Kind() => typeof(T).Name;
    public virtual KeyValuePair<T, U> Pair<U>(T first, U second) where U : IComparable => new KeyValuePair<T, U>(first, second);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string Where<U>() => MethodBase.GetCurrentMethod() + " from " + new StackFrame(1).GetMethod().Name;
}

sealed class Bakery : Store<string> { public override string Kind() => "bakery"; }

static class Program
{
    const BindingFlags Everything = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;
    delegate void Doubler(ref Weight weight);

    static void Show(params object[] parts) => Console.WriteLine(string.Join(" | ", parts.Select(p => p ?? "null")));

    static void Try(Func<object> action)
    {
        try { Show(action()); } catch (Exception e) { Show(e.GetType().Name, e.InnerException?.GetType().Name); }
    }

    static string Defaults(long count, Unit unit = Unit.Gram, string note = "none", double? rate = 0.5, object tag = null) =>
        count + " " + unit + " " + note + " " + rate;
    static Weight? Exchange(ref Weight weight, out string text, ref int? count, Weight other)
    {
        text = weight.ToString();
        weight = other;
        return count++ == null ? (Weight?)null : other;
    }
    static int Guarded(int divisor)
    {
        try { return 10 / divisor; } catch (OverflowException) { return 0; } finally { Store.Opened++; }
    }
    [DllImport("libc", EntryPoint = "abs")] static extern int Absolute(int value);
    static MethodInfo Own(string name) => typeof(Program).GetMethod(name, Everything);

    static void Listing()
    {
        foreach (MemberInfo member in typeof(Bakery).GetMembers(Everything).Where(m => m.DeclaringType != typeof(object)))
            Show(member.MemberType, member, member.DeclaringType, member.ReflectedType);
        Show(typeof(Bakery).GetField("Last"), typeof(Bakery).GetField("last", Everything | BindingFlags.FlattenHierarchy | BindingFlags.IgnoreCase));
        MethodInfo kind = typeof(Bakery).GetMethod("Kind"), pair = typeof(Store<Uri>).GetMethod("Pair");
        Show(kind.GetBaseDefinition().DeclaringType, kind.Attributes, kind.CallingConvention, kind == typeof(Bakery).GetMethod("Kind"));
        Show(pair, pair.IsGenericMethodDefinition, pair.MakeGenericMethod(typeof(int)), pair.MakeGenericMethod(typeof(int)).GetGenericMethodDefinition() == pair);
        Show(MethodBase.GetMethodFromHandle(pair.MethodHandle, typeof(Store<int>).TypeHandle));
        Try(() => pair.MakeGenericMethod(typeof(object)));
        foreach (ParameterInfo parameter in Own("Defaults").GetParameters().Concat(Own("Exchange").GetParameters()))
            Show(parameter, parameter.Position, parameter.Attributes, parameter.DefaultValue, parameter.DefaultValue?.GetType());
        MethodBody body = Own("Guarded").GetMethodBody();
        Show(body.InitLocals, body.LocalVariables[0].LocalType, body.GetILAsByteArray().Last(), body.ExceptionHandlingClauses[0].CatchType, body.ExceptionHandlingClauses[1].Flags);
        Show(typeof(Store).GetField("visits", Everything).GetRequiredCustomModifiers()[0],
            typeof(Store).GetField("Code").GetCustomAttribute<MarshalAsAttribute>().SizeConst,
            Own("Absolute").GetCustomAttribute<DllImportAttribute>().EntryPoint);
    }

    static void Invoking()
    {
        var bakery = (Store)Activator.CreateInstance(typeof(Bakery));
        Show(typeof(Store).GetMethod("Kind").Invoke(bakery, null), typeof(Store).GetProperty("Name").GetValue(bakery));
        Show(typeof(Bakery).GetMethod("Pair").MakeGenericMethod(typeof(Version)).Invoke(bakery, new object[] { "a", new Version(1, 2) }));
        Show(Own("Defaults").Invoke(null, new[] { (byte)3, (short)1000, Type.Missing, null, null }));
        object[] args = { new Weight(1), null, 4, new Weight(2) };
        object original = args[0];
        Show(Own("Exchange").Invoke(null, args), args[0], args[1], args[2], original);
        typeof(Weight).GetMethod("Double").Invoke(original, null);
        Show(original, typeof(int?).GetMethod("GetValueOrDefault", Type.EmptyTypes).Invoke(5, null));
        Show(Activator.CreateInstance(typeof(Weight), 9), Activator.CreateInstance(typeof(string), 'x', 3), Activator.CreateInstance(typeof(int?)),
            ((Store)FormatterServices.GetUninitializedObject(typeof(Bakery))).Sell(""));
        object table = Activator.CreateInstance(typeof(Weight[,]), 2, 3);
        table.GetType().GetMethod("Set").Invoke(table, new[] { 1, 2, original });
        Show(table.GetType().GetMethod("Get").Invoke(table, new object[] { 1, 2 }), typeof(string[][]).GetConstructors().Length);
        Try(() => Own("Guarded").Invoke(null, new object[] { 0 }));
        Try(() => Own("Guarded").Invoke(null, new object[] { "text" }));
        Try(() => typeof(Store).GetMethod("Kind").Invoke("text", null));
        Try(() => typeof(Store).GetConstructors(Everything & ~BindingFlags.Static)[0].Invoke(null));
        Try(() => Activator.CreateInstance(typeof(Uri)));

        typeof(Store).GetField("secret", Everything).SetValue(bakery, (short)8);
        typeof(Store).GetField("Limit").SetValue(bakery, 12);
        typeof(Store<string>).GetField("Last").SetValue(null, "bun");
        typeof(Store).GetEvent("Sold").AddEventHandler(bakery, (Action<string>)(what => Show("sold", what)));
        Show(bakery.Sell("bread"), bakery.Limit, typeof(Bakery).GetProperty("Item").GetValue(bakery, new object[] { 0 }),
            typeof(Store<Uri>).GetField("Last").GetValue(null));
        FieldInfo standard = typeof(Store).GetField("Standard"), amount = typeof(Weight).GetField("Amount");
        var weight = new Weight(1);
        amount.SetValueDirect(__makeref(weight), 6);
        Show(standard.GetValue(null), standard.GetRawConstantValue(), weight, amount.GetValueDirect(__makeref(weight)));
        Try(() => { standard.SetValue(null, Unit.Gram); return null; });
        Try(() => amount.GetValue("text"));
    }

    static void Binding()
    {
        MethodInfo kind = typeof(Store).GetMethod("Kind");
        var open = (Func<Store, string>)Delegate.CreateDelegate(typeof(Func<Store, string>), kind);
        var closed = (Func<string>)Delegate.CreateDelegate(typeof(Func<string>), new Store<Uri>(), kind);
        var curried = (Func<string, string>)Delegate.CreateDelegate(typeof(Func<string, string>), "pre",
            typeof(string).GetMethod("Concat", new[] { typeof(string), typeof(string) }));
        var weight = new Weight(4);
        ((Doubler)Delegate.CreateDelegate(typeof(Doubler), typeof(Weight).GetMethod("Double")))(ref weight);
        Show(open(new Bakery()), open(new Store<int>()), closed(), closed.Method.DeclaringType, curried("fix"), curried.DynamicInvoke("view"), weight);
        Show(((Func<string>)((Store)new Bakery()).Kind).Method.DeclaringType, ((Func<string>)Store<Uri>.Where<string>).Method, Store<Uri>.Where<string>());
    }

    static void Main()
    {
        Listing();
        Invoking();
        Binding();
        Show(new StackTrace().GetFrame(0).GetMethod());
    }
}
