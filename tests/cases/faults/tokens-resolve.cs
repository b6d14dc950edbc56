// What each kind of token resolves to, and that members give their tokens back. Expected output from .NET.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;

class Generic<T> {
    public T Field;
    public static int Count;
    public int Property { get; set; }
    public event Action Event { add { } remove { } }
    public class Nested { }
    public object Uses<U>(T[,] grid, U[,,] cube, int[][] jagged) {
        grid[0, 0] = grid[1, 1];
        Swap(ref cube[0, 0, 0]);
        Field = default(T);
        Count++;
        return new object[] { new U[1, 2], new List<T>(), typeof(Dictionary<T, U>), typeof(Generic<>), string.Empty, "text", new Generic<int>().Field };
    }
    static void Swap<V>(ref V value) { }
}

static class Program {
    static readonly Module Module = typeof(Program).Module;

    static string Try(Func<object> row) {
        try { return row().ToString(); } catch (Exception e) { return e.GetType().Name; }
    }
    static string Describe(MemberInfo member) {
        var method = member as MethodBase;
        string parameters = method == null ? "" : "(" + string.Join(", ", method.GetParameters().Select(p => p.ParameterType)) + ")";
        return member is Type ? member.ToString() : $"{member.DeclaringType}::{member.Name}{parameters}";
    }

    static IEnumerable<int> Tokens(MethodBase method) {
        var opcodes = typeof(OpCodes).GetFields().Select(field => (OpCode)field.GetValue(null)).ToDictionary(opcode => (ushort)opcode.Value);
        byte[] code = method.GetMethodBody().GetILAsByteArray();
        for (int at = 0; at < code.Length;) {
            var operand = opcodes[code[at] == 0xfe ? (ushort)(0xfe00 | code[++at]) : code[at]].OperandType;
            at++;
            if (operand == OperandType.InlineNone) continue;
            if (operand.ToString().StartsWith("Short")) { at++; continue; }
            yield return BitConverter.ToInt32(code, at);
            at += 4;
        }
    }

    static string Kinds(int token, Type[] ofClass = null, Type[] ofMethod = null) {
        var ways = new Func<object>[] {
            () => Module.ResolveType(token, ofClass, ofMethod), () => Module.ResolveMethod(token, ofClass, ofMethod),
            () => Module.ResolveField(token, ofClass, ofMethod), () => Module.ResolveMember(token, ofClass, ofMethod),
            () => Module.ResolveString(token), () => Module.ResolveSignature(token)
        };
        return string.Concat(ways.Select((way, index) => {
            try { way(); return "TMFXSB"[index]; } catch (ArgumentException) { return '-'; }
        }));
    }

    static void Main() {
        MethodInfo uses = typeof(Generic<>).GetMethod("Uses");
        Type[] ofClass = { typeof(string) }, ofMethod = { typeof(long) };
        foreach (int token in Tokens(uses).Distinct()) {
            Console.WriteLine($"{token >> 24:x2} {Kinds(token, ofClass, ofMethod)} {Kinds(token)} " + Try(() => Describe(Module.ResolveMember(token, ofClass, ofMethod))));
            if (token >> 24 != 0x70)
                Console.WriteLine("   " + Try(() => Describe(Module.ResolveMember(token, typeof(Generic<>).GetGenericArguments(), uses.GetGenericArguments()))));
        }

        Type closed = typeof(Generic<int>);
        var members = new MemberInfo[] {
            closed, typeof(Generic<>.Nested), typeof(Generic<>).GetGenericArguments()[0], uses.GetGenericArguments()[0], closed.GetField("Field"),
            closed.GetMethod("Uses").MakeGenericMethod(typeof(int)), closed.GetConstructors()[0], closed.GetProperty("Property"), closed.GetEvent("Event")
        };
        foreach (var member in members)
            Console.WriteLine($"{member.MetadataToken >> 24:x2} {Kinds(member.MetadataToken)} " + Try(() => Describe(Module.ResolveMember(member.MetadataToken))));
        var tokenless = new MemberInfo[] {
            typeof(int[]), typeof(Generic<int>[,]), typeof(int*), typeof(int).MakeByRefType(), typeof(int[,]).GetMethod("Get"), typeof(int[,]).GetConstructors()[0]
        };
        Console.WriteLine(string.Join(" ", tokenless.Select(member => member.MetadataToken.ToString("x8"))));
        Console.WriteLine($"{uses.GetParameters()[0].MetadataToken >> 24} {uses.ReturnParameter.MetadataToken:x8} {Module.MetadataToken}");
        foreach (int token in new[] { 0, 1, 0x02000000, 0x02ffffff, 0x06000000, 0x0affffff, 0x08000001, 0x20000001, 0x23000001, 0x70ffffff, -1 })
            Console.WriteLine($"{token:x8} {Kinds(token)}");
    }
}
