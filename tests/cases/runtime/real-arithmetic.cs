// Arithmetic on reals follows IEEE 754, also with operands of two sizes, and a store to a float32 rounds.
using System;

static class Program
{
    static readonly double[] doubles = { 0, -0.0, 0.1, -5.5, 3e38, double.PositiveInfinity, double.NaN };
    static readonly float[] floats = Array.ConvertAll(doubles, x => (float)x);

    static void Row<A>(string name, A[] values, Func<A, double> operation)
    {
        Console.Write(name + " " + typeof(A).Name + ":");
        foreach (A value in values) {
            try {
                double x = operation(value);
                Console.Write(x != 0 ? " " + x.ToString("G17") : 1 / x < 0 ? " -0" : " 0");
            } catch (ArithmeticException) {
                Console.Write(" throws");
            }
        }
        Console.WriteLine();
    }

    static void Table<A, B>(string name, A[] lefts, B[] rights, Func<A, B, double> operation)
    {
        for (int i = 0; i < lefts.Length; i++)
            Row(typeof(A).Name + " " + i + " " + name, rights, b => operation(lefts[i], b));
    }

    static void Main()
    {
        Table("add", floats, floats, (a, b) => R4.Add(a, b)); Table("sub", floats, floats, (a, b) => R4.Sub(a, b));
        Table("mul", floats, floats, (a, b) => R4.Mul(a, b)); Table("div", floats, floats, (a, b) => R4.Div(a, b));
        Table("rem", floats, floats, (a, b) => R4.Rem(a, b));
        Table("add", doubles, doubles, (a, b) => R8.Add(a, b));
        Table("sub", doubles, doubles, (a, b) => R8.Sub(a, b));
        Table("mul", doubles, doubles, (a, b) => R8.Mul(a, b));
        Table("div", doubles, doubles, (a, b) => R8.Div(a, b));
        Table("rem", doubles, doubles, (a, b) => R8.Rem(a, b));
        Table("add", floats, doubles, (a, b) => R4R8.Add(a, b));
        Table("sub", floats, doubles, (a, b) => R4R8.Sub(a, b));
        Table("mul", floats, doubles, (a, b) => R4R8.Mul(a, b));
        Table("div", floats, doubles, (a, b) => R4R8.Div(a, b));
        Table("rem", floats, doubles, (a, b) => R4R8.Rem(a, b));
        Table("add", doubles, floats, (a, b) => R8R4.Add(a, b));
        Table("sub", doubles, floats, (a, b) => R8R4.Sub(a, b));
        Table("mul", doubles, floats, (a, b) => R8R4.Mul(a, b));
        Table("div", doubles, floats, (a, b) => R8R4.Div(a, b));
        Table("rem", doubles, floats, (a, b) => R8R4.Rem(a, b));

        Row("neg", floats, x => R4.Neg(x));
        Row("neg", doubles, R8.Neg);
        Row("ckfinite", floats, x => R4.Ckfinite(x));
        Row("ckfinite", doubles, R8.Ckfinite);
        Row("local", doubles, Round.InLocal);
        Row("element", doubles, Round.InElement);
        Row("pointer", doubles, Round.ByPointer);
        Row("box", doubles, Round.InBox);
        Row("argument", doubles, Round.InCall);
        Row("result", doubles, x => Round.InResult(x));
    }
}
