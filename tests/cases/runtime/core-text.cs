// The strings and number formats of the core library give what Mono's library gives.
using System;
using System.Text;

static class Program
{
    static void Line(params object[] parts) => Console.WriteLine(string.Join("|", parts));

    static object Try(Func<object> action)
    {
        try { return action(); }
        catch (Exception e) { return e.GetType().Name; }
    }

    static void Main()
    {
        foreach (string format in new[] { "", "D5", "X", "x4", "N0", "N", "F1", "E2", "G3", "#,##0.0#", "000" })
            Line(0.ToString(format), (-42).ToString(format), long.MinValue.ToString(format),
                ulong.MaxValue.ToString(format));
        foreach (string format in new[] { "", "R", "G17", "G4", "F0", "F3", "N2", "e3", "0.##" })
            foreach (double x in new[] { 0.1, 2.0 / 3, -1234.5678, 999.9996, 1e15, 1.5e-5 })
                Console.Write(x.ToString(format) + (x == 1.5e-5 ? "\n" : "|"));
        Line(double.MaxValue.ToString("R"), double.Epsilon, double.NaN, 1f / 3, (1f / 3).ToString("R"),
            16777216f, 1e-4);
        foreach (string s in new[] { "0", " -17 ", "+5", "2147483648", "-2147483648", "1x", "", "1e3", "-.25",
            "1e999" })
            Line(Try(() => int.Parse(s)), Try(() => long.Parse(s)), Try(() => double.Parse(s)));

        string text = " one,two,,three ";
        Line(text.Trim(), text.Substring(5, 3), text.IndexOf("two"), text.IndexOf('z'), text.LastIndexOf(','));
        Line(text.Split(','));
        Line(text.Replace(",", "--"), text.Replace('o', '0'), text.ToUpper(), text.Contains(",,"), text.EndsWith("e "));
        Line("7".PadLeft(3, '0'), "7".PadRight(3), "abc".Insert(1, "-"), "abc".Remove(1, 1),
            new string(new[] { 'é', '✓' }));
        Line(Math.Sign(string.CompareOrdinal("ab", "abc")), "ab" == new string('a', 1) + "b", string.IsNullOrEmpty(""));
        Line(Try(() => text.Substring(99)), Try(() => string.Format("{1}", 0)), Try(() => string.Format("{", 0)));
        Line(string.Format("{{{0,4}|{1,-4}|{0:X2}|{2}}}", 10, 'c', null));

        var builder = new StringBuilder();
        for (int i = 0; i < 20; i++) builder.Append(i).Append(',');
        builder.Length -= 4;
        builder[0] = '#';
        Line(builder.Insert(1, "!").AppendFormat(" {0}", true).Append('.', 3), builder.Length,
            builder.Clear().Append(1.5));
        Line(Math.Max(-1, 1), Math.Abs(-3L), Math.Min(0.5, double.NaN), Try(() => Math.Abs(int.MinValue)));
    }
}
