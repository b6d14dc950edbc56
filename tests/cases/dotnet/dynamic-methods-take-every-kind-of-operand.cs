// Dynamic methods name every kind of token, call each other before they are finished, and are freed.
using System.Diagnostics;
using System.Linq.Expressions;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using static System.Reflection.Emit.OpCodes;

Console.WriteLine($"compiled: {RuntimeFeature.IsDynamicCodeCompiled}");

// `even` has its delegate while `odd` is still empty.
DynamicMethod even = new("even", typeof(bool), [typeof(int)]), odd = new("odd", typeof(bool), [typeof(int)]);
Parity(even, odd, 1);
var isEven = even.CreateDelegate<Func<int, bool>>();
Parity(odd, even, 0);
Console.WriteLine($"{isEven(10)} {isEven(7)} {odd.Invoke(null, [7])} {isEven.Method == even} {even.Module.Assembly.IsDynamic}");
Console.WriteLine($"{even.Module.Assembly.GetName().Name}; {even}");

var operands = new DynamicMethod("operands", typeof(string), [typeof(Account), typeof(int[,]), typeof(int).MakeByRefType()], typeof(Account), true);
var il = operands.GetILGenerator();
var pair = il.DeclareLocal(typeof(KeyValuePair<string, List<int>[]>));
il.DeclareLocal(typeof(byte).MakeByRefType(), pinned: true);
il.Emit(Ldloca, pair); il.Emit(Initobj, pair.LocalType);
il.Emit(Ldarg_2);
il.Emit(Ldarg_1); il.Emit(Ldc_I4_1); il.Emit(Ldc_I4_0); il.Emit(Call, typeof(int[,]).GetMethod("Get"));
il.Emit(Ldarg_0); il.Emit(Ldfld, typeof(Account).GetField("balance", BindingFlags.NonPublic | BindingFlags.Instance));
il.Emit(Ldftn, typeof(Math).GetMethod("Max", [typeof(int), typeof(int)]));
il.EmitCalli(Calli, CallingConventions.Standard, typeof(int), [typeof(int), typeof(int)], null);
il.Emit(Stind_I4);
il.Emit(Ldstr, "{0} {1} {2}");
il.Emit(Ldtoken, typeof(Dictionary<int, Account>)); il.Emit(Call, typeof(Type).GetMethod("GetTypeFromHandle"));
il.Emit(Ldsfld, typeof(Shelf<string>).GetField("Label"));
il.Emit(Call, typeof(Array).GetMethod("Empty").MakeGenericMethod(typeof(Guid)));
il.Emit(Call, typeof(string).GetMethod("Format", [typeof(string), typeof(object), typeof(object), typeof(object)]));
il.Emit(Ret);
Console.WriteLine($"{operands.CreateDelegate<Reader>(new Account())(new[,] { { 1 }, { 99 } }, out int most)} {most}");

var guarded = new DynamicMethod("guarded", null, [typeof(Action)]);
il = guarded.GetILGenerator();
il.BeginExceptionBlock();
il.BeginExceptionBlock();
il.Emit(Ldarg_0); il.Emit(Callvirt, typeof(Action).GetMethod("Invoke"));
il.BeginFaultBlock(); il.EmitWriteLine("fault");
il.EndExceptionBlock();
il.BeginExceptFilterBlock(); il.Emit(Isinst, typeof(FormatException)); il.Emit(Ldnull); il.Emit(Cgt_Un);
il.BeginCatchBlock(null); il.Emit(Pop); il.EmitWriteLine("filtered");
il.BeginCatchBlock(typeof(IOException)); il.Emit(Pop); il.EmitWriteLine("caught");
il.BeginFinallyBlock(); il.EmitWriteLine("finally");
il.EndExceptionBlock();
il.Emit(Ret);
var guard = guarded.CreateDelegate<Action<Action>>();
guard(() => throw new FormatException());
guard(() => throw new EndOfStreamException());
try { guard(() => throw new TimeoutException()); }
catch (TimeoutException e) { Console.WriteLine($"in the trace: {new StackTrace(e).GetFrames().Any(frame => frame.GetMethod() == guarded)}"); }

var raw = new DynamicMethod("raw", typeof(int), [typeof(int)]);
var info = raw.GetDynamicILInfo();
var locals = SignatureHelper.GetLocalVarSigHelper();
locals.AddArgument(typeof(int));
info.SetLocalSignature(locals.GetSignature());
// try { v = 100 / x } catch { v = -1 } return v
info.SetCode([0x1f, 100, 0x02, 0x5b, 0x0a, 0xde, 5, 0x26, 0x15, 0x0a, 0xde, 0, 0x06, 0x2a], 2);
info.SetExceptions([1, 16, 0, 0, 0, 0, 0, 0, 7, 7, 0, 5, .. BitConverter.GetBytes(info.GetTokenFor(typeof(Exception).TypeHandle))]);
Console.WriteLine($"{raw.Invoke(null, [4])} {raw.Invoke(null, [0])}");

var wrong = new DynamicMethod("wrong", typeof(int), []);
wrong.GetILGenerator().Emit(Ret);
try { wrong.CreateDelegate<Func<int>>()(); } catch (InvalidProgramException) { Console.WriteLine("invalid"); }

Expression<Func<int, Func<int, int>>> adder = a => b => a + b;
Console.WriteLine(adder.Compile()(2)(3));
var weak = Enumerable.Range(0, 700).Select(Briefly).ToList();
for (int i = 0; i < 3; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
Console.WriteLine($"freed: {weak.Count(it => !it.IsAlive) > 600}; kept: {isEven(4)}");

static void Parity(DynamicMethod method, DynamicMethod other, int atZero)
{
    var il = method.GetILGenerator();
    var more = il.DefineLabel();
    il.Emit(Ldarg_0); il.Emit(Brtrue, more); il.Emit(Ldc_I4, atZero); il.Emit(Ret);
    il.MarkLabel(more);
    il.Emit(Ldarg_0); il.Emit(Ldc_I4_1); il.Emit(Sub); il.Emit(Call, other); il.Emit(Ret);
}

static WeakReference Briefly(int number)
{
    var method = new DynamicMethod("brief", typeof(int), []);
    method.GetILGenerator().Emit(Ldc_I4, number);
    method.GetILGenerator().Emit(Ret);
    return method.CreateDelegate<Func<int>>()() == number ? new(method) : null;
}

delegate string Reader(int[,] table, out int most);
public class Account { readonly int balance = 42; public bool IsEmpty() => balance == 0; }
public static class Shelf<T> { public static string Label = typeof(T).Name; }
