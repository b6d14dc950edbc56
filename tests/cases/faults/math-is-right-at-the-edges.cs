// Each function of Math and MathF at zeros, poles, infinities and the ends of its range. A result is shown with the
// digits that every good C library agrees on. Expected output from .NET.
using System;
using System.Linq;

static class Program {
    const double Infinity = double.PositiveInfinity;

    static readonly double[] Doubles = {
        0, double.Epsilon, 1e-20, 0.49999999999999994, 0.9999999999999, 1, 1.0000000000001, 2.5, 27, 710, 4503599627370497, 1e200,
        double.MaxValue, Infinity,
    };
    static readonly float[] Floats = { 0, 1e-37f, 1e-10f, 0.9999999f, 1, 1.0000001f, 2.5f, 27, 89, 8388609, 1e25f, float.MaxValue, float.PositiveInfinity };
    static readonly double[] Operands = { 0, 0.5, 1, 2, 3, Infinity };

    static string Show(double value, string format) {
        if (double.IsNaN(value)) return "NaN";
        string sign = BitConverter.DoubleToInt64Bits(value) < 0 ? "-" : "";
        value = Math.Abs(value);
        return sign + (value == Infinity ? "inf" : value == 0 ? "0" : value < 1e-310 ? "tiny" : value.ToString(format).Replace("E+000", ""));
    }

    static double[] Signed(double[] values) {
        return values.Concat(values.Select(value => BitConverter.Int64BitsToDouble(BitConverter.DoubleToInt64Bits(value) | long.MinValue)))
            .Concat(new[] { double.NaN }).ToArray();
    }

    static void One(string name, Func<double, double> wide, Func<float, float> narrow) {
        Console.WriteLine(name + ": " + string.Join(" ", Signed(Doubles).Select(x => Show(wide(x), "E9"))));
        Console.WriteLine(name + "F: " + string.Join(" ", Signed(Floats.Select(x => (double)x).ToArray()).Select(x => Show(narrow((float)x), "E3"))));
    }

    static void Two(string name, Func<double, double, double> wide, Func<float, float, float> narrow) {
        foreach (double x in Signed(Operands)) {
            var row = Signed(Operands).Select(y => Show(wide(x, y), "E3")).ToArray();
            bool agree = row.SequenceEqual(Signed(Operands).Select(y => Show(narrow((float)x, (float)y), "E3")));
            Console.WriteLine("{0} {1}: {2} {3}", name, Show(x, "G"), string.Join(" ", row), agree);
        }
    }

    static void Main() {
        One("Abs", Math.Abs, MathF.Abs);
        One("Acos", Math.Acos, MathF.Acos);
        One("Acosh", Math.Acosh, MathF.Acosh);
        One("Asin", Math.Asin, MathF.Asin);
        One("Asinh", Math.Asinh, MathF.Asinh);
        One("Atan", Math.Atan, MathF.Atan);
        One("Atanh", Math.Atanh, MathF.Atanh);
        One("Cbrt", Math.Cbrt, MathF.Cbrt);
        One("Ceiling", Math.Ceiling, MathF.Ceiling);
        One("Cos", Math.Cos, MathF.Cos);
        One("Cosh", Math.Cosh, MathF.Cosh);
        One("Exp", Math.Exp, MathF.Exp);
        One("Floor", Math.Floor, MathF.Floor);
        One("Log", Math.Log, MathF.Log);
        One("Log10", Math.Log10, MathF.Log10);
        One("Round", Math.Round, MathF.Round);
        One("Sin", Math.Sin, MathF.Sin);
        One("Sinh", Math.Sinh, MathF.Sinh);
        One("Sqrt", Math.Sqrt, MathF.Sqrt);
        One("Tan", Math.Tan, MathF.Tan);
        One("Tanh", Math.Tanh, MathF.Tanh);
        One("Truncate", Math.Truncate, MathF.Truncate);
        Two("Atan2", Math.Atan2, MathF.Atan2);
        Two("Pow", Math.Pow, MathF.Pow);
        Two("Log", Math.Log, MathF.Log);
        Two("IEEERemainder", Math.IEEERemainder, MathF.IEEERemainder);
    }
}
