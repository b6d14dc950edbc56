// The functions of Math that are written in C#, where their formulas alone would be wrong.
using System;

static class Program
{
    static string Show(double value) =>
        double.IsNaN(value) ? "NaN" : value == 0 ? (1 / value < 0 ? "-0" : "0") :
        double.IsInfinity(value) ? (value < 0 ? "-inf" : "inf") : value.ToString();

    static void Main()
    {
        double[] values = { 0, 1, 2, -2, double.PositiveInfinity, double.NaN };
        foreach (double a in values)
        {
            foreach (double newBase in values) Console.Write(Show(Math.Log(a, newBase)) + " ");
            Console.WriteLine();
        }
        foreach (double a in new[] { 0.25, -0.25, -2.5, double.NegativeInfinity, double.NaN })
            Console.WriteLine(Show(Math.Ceiling(a)) + " " + Show(Math.Truncate(a)) + " " + Show(Math.Round(a, 0)));
        foreach (int digits in new[] { -1, 15, 16 })
        {
            try { Console.WriteLine(Math.Round(0.5, digits)); }
            catch (ArgumentOutOfRangeException) { Console.WriteLine("out of range"); }
        }
    }
}
