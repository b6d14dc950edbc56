// Methods made at run time: by emitting their code, and by compiling expression trees.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Linq.Expressions;
using System.Reflection.Emit;

static class Program
{
    static int finished;

    static DynamicMethod Factorial()
    {
        var method = new DynamicMethod("Factorial", typeof(long), new[] { typeof(int) });
        ILGenerator il = method.GetILGenerator();
        Label recurse = il.DefineLabel();
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Brtrue_S, recurse);
        il.Emit(OpCodes.Ldc_I8, 1L);
        il.Emit(OpCodes.Ret);
        il.MarkLabel(recurse);
        foreach (OpCode code in new[] { OpCodes.Ldarg_0, OpCodes.Conv_I8, OpCodes.Ldarg_0, OpCodes.Ldc_I4_1, OpCodes.Sub }) il.Emit(code);
        il.Emit(OpCodes.Call, method);
        il.Emit(OpCodes.Mul);
        il.Emit(OpCodes.Ret);
        return method;
    }

    // try { result = int.Parse(text).ToString(); } catch (FormatException) { result = "bad"; } finally { finished++; }
    static DynamicMethod Parse()
    {
        var method = new DynamicMethod("Parse", typeof(object), new[] { typeof(string) }, typeof(Program), true);
        var counter = typeof(Program).GetField("finished", System.Reflection.BindingFlags.NonPublic | System.Reflection.BindingFlags.Static);
        ILGenerator il = method.GetILGenerator();
        LocalBuilder result = il.DeclareLocal(typeof(object));
        il.BeginExceptionBlock();
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Call, typeof(int).GetMethod("Parse", new[] { typeof(string) }));
        il.Emit(OpCodes.Box, typeof(int));
        il.Emit(OpCodes.Stloc, result);
        il.BeginCatchBlock(typeof(FormatException));
        il.Emit(OpCodes.Pop);
        il.Emit(OpCodes.Ldstr, "bad");
        il.Emit(OpCodes.Stloc, result);
        il.BeginFinallyBlock();
        il.Emit(OpCodes.Ldsfld, counter);
        il.Emit(OpCodes.Ldc_I4_1);
        il.Emit(OpCodes.Add);
        il.Emit(OpCodes.Stsfld, counter);
        il.EndExceptionBlock();
        il.Emit(OpCodes.Ldloc, result);
        il.Emit(OpCodes.Ret);
        return method;
    }

    static Func<IEnumerable<T>, List<string>> Describer<T>(int limit)
    {
        Expression<Func<IEnumerable<T>, List<string>>> tree = items => items.Take(limit).Select(item => typeof(T).Name + " " + item).ToList();
        return tree.Compile();
    }

    static void Main()
    {
        Console.WriteLine(Factorial().Invoke(null, new object[] { 20 }));
        var parse = (Func<string, object>)Parse().CreateDelegate(typeof(Func<string, object>));
        var bound = (Func<object>)Parse().CreateDelegate(typeof(Func<object>), "42");
        Console.WriteLine("{0} {1} {2} {3}", parse("7"), parse("seven"), bound(), finished);

        var broken = new DynamicMethod("Broken", typeof(int), null);
        broken.GetILGenerator().Emit(OpCodes.Ret);
        try {
            ((Func<int>)broken.CreateDelegate(typeof(Func<int>)))();
        } catch (InvalidProgramException) {
            Console.WriteLine("invalid");
        }

        Console.WriteLine(string.Join(", ", Describer<string>(2)(new[] { "a", "b", "c" }).Concat(Describer<double>(1)(new[] { 0.5, 2 }))));
        ParameterExpression divisor = Expression.Parameter(typeof(int?)), caught = Expression.Parameter(typeof(Exception));
        Expression quotient = Expression.Coalesce(Expression.Divide(Expression.Constant(10, typeof(int?)), divisor), Expression.Constant(-1));
        Expression guarded = Expression.TryCatch(Expression.TryCatch(quotient, Expression.Catch(typeof(FormatException), Expression.Constant(-2))),
            Expression.Catch(caught, Expression.Constant(-3)));
        Func<int?, int> divide = Expression.Lambda<Func<int?, int>>(guarded, divisor).Compile();
        Console.WriteLine("{0} {1} {2}", divide(2), divide(null), divide(0));
        Expression<Func<int, int>> corner = n => new int[n, n + 1].Length + new[] { n }[0];
        Expression<Func<string[,], string>> cell = table => table[1, 0];
        Console.WriteLine("{0} {1}", corner.Compile()(3), cell.Compile()(new[,] { { "a" }, { "b" } }));
    }
}
