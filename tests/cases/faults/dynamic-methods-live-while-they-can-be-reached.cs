// A dynamic method lives for as long as a frame, a delegate, a caller, a trace or reflection can reach it, and no longer.
// The expected output follows from the source.
using System;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Threading;

static class Program {
    static DynamicMethod Define(string name, Action<DynamicMethod, ILGenerator> emit) {
        var method = new DynamicMethod(name, typeof(int), new[] { typeof(int) }, typeof(Program), true);
        emit(method, method.GetILGenerator());
        method.GetILGenerator().Emit(OpCodes.Ret);
        return method;
    }

    static DynamicMethod Adder(int n) {
        return Define("Add" + n, (_, il) => { il.Emit(OpCodes.Ldarg_0); il.Emit(OpCodes.Ldc_I4, n); il.Emit(OpCodes.Add); });
    }

    static Func<int, int> Bind(DynamicMethod method) { return (Func<int, int>)method.CreateDelegate(typeof(Func<int, int>)); }

    // On a thread whose stack is gone afterwards.
    static T Apart<T>(Func<T> make) {
        T made = default(T);
        var thread = new Thread(() => made = make());
        thread.Start();
        thread.Join();
        return made;
    }

    // Frees what is dead, and fills its place with other code.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Churn() {
        GC.Collect();
        for (int i = 0; i < 20; i++) Bind(Adder(-i))(0);
    }

    // Each of two methods calls the other.
    static DynamicMethod Pair() {
        var even = new DynamicMethod("Even", typeof(int), new[] { typeof(int) }, typeof(Program), true);
        Action<ILGenerator, DynamicMethod, int> emit = (il, other, atZero) => {
            Label more = il.DefineLabel();
            il.Emit(OpCodes.Ldarg_0); il.Emit(OpCodes.Brtrue, more); il.Emit(OpCodes.Ldc_I4, atZero); il.Emit(OpCodes.Ret);
            il.MarkLabel(more);
            il.Emit(OpCodes.Ldarg_0); il.Emit(OpCodes.Ldc_I4_1); il.Emit(OpCodes.Sub); il.Emit(OpCodes.Call, other);
        };
        emit(even.GetILGenerator(), Define("Odd", (_, il) => emit(il, even, 0)), 1);
        even.GetILGenerator().Emit(OpCodes.Ret);
        return even;
    }

    static Func<int, int> held;
    static int Apply(Func<int, int> function, int x) { return function(x); }

    static void Main() {
        var plain = Apart(() => Bind(Adder(5)));
        var pair = Apart(() => Bind(Pair()));
        var info = Apart(() => Bind(Adder(7)).Method);
        var thrown = Apart(() => {
            try { Bind(Define("Thrower", (_, il) => { il.Emit(OpCodes.Ldnull); il.Emit(OpCodes.Throw); }))(0); }
            catch (NullReferenceException e) { return e; }
            return null;
        });
        held = Apart(() => Bind(Define("Running", (_, il) => {
            il.Emit(OpCodes.Ldnull); il.Emit(OpCodes.Stsfld, typeof(Program).GetField("held", (BindingFlags)(-1)));
            il.Emit(OpCodes.Call, typeof(Program).GetMethod("Churn", (BindingFlags)(-1)));
            il.Emit(OpCodes.Ldstr, "only here"); il.Emit(OpCodes.Call, typeof(string).GetMethod("get_Length"));
        })));
        Console.WriteLine("running: " + held(0));
        Churn();
        Console.WriteLine("delegate: " + plain(1) + " " + plain.Method.Name + " " + plain.Equals(plain.Clone()));
        Console.WriteLine("callers: " + pair(10) + " " + pair(7));
        Console.WriteLine("reflection: " + info.Name + " " + info.GetParameters().Length + " " + info.Invoke(null, new object[] { 1 }));
        Console.WriteLine("trace: " + new StackTrace(thrown).GetFrame(0).GetMethod().Name);

        // A hot call that has only seen one method, which then dies.
        Apart(() => { var once = Bind(Adder(1)); for (int i = 0; i < 5000; i++) Apply(once, i); return 0; });
        Churn();
        Console.WriteLine("hot call: " + Enumerable.Range(0, 30).Sum(n => Apply(Bind(Adder(n)), 0)));

        var weak = Apart(() => new[] { Adder(3), Pair() }.Select(method => { Bind(method)(2); return new WeakReference(method); }).ToArray());
        Churn();
        Console.WriteLine("unreachable: " + weak[0].IsAlive + " " + weak[1].IsAlive);
    }
}
