// A receipt: interpolation with formats and alignment, builders, raw strings, and a handler of its own.
using System.Diagnostics;
using System.Globalization;
using System.Runtime.CompilerServices;
using System.Text;

(string Name, int Count, decimal Price)[] lines = [("tea", 3, 2.5m), ("biscuits", 12, 0.35m), ("kettle", 1, 1249.99m)];
var receipt = new StringBuilder();
foreach (var (name, count, price) in lines) receipt.AppendLine($"{name,-10}{count,3} x {price,9:N2}");
receipt.Append(CultureInfo.InvariantCulture, $"{"total",-16}{lines.Sum(l => l.Count * l.Price),9:F1}").AppendLine();
Console.Write(receipt);

object? nothing = null;
int? absent = null, present = 5;
ReadOnlySpan<char> word = "interpolation".AsSpan(5, 3);
Console.WriteLine($"[{nothing}] [{absent,2}] [{present:D3}] [{word}] [{word,5}] [{'c',-2}] [{true}] {{{255:X4}}}");
Console.WriteLine($"{new DateTime(2024, 2, 29, 13, 5, 0):yyyy-MM-dd HH:mm} {TimeSpan.FromMinutes(90):hh\\:mm} {Math.PI:F3} {1.5} {DayOfWeek.Friday} {DayOfWeek.Friday:D}");
Console.WriteLine($$"""
    {"name": "{{lines[0].Name}}", "count": {{lines[0].Count}}}
    """);
Console.WriteLine(string.Create(new Shouting(), $"{"quiet"} and {12,4}"));
Console.WriteLine(FormattableString.Invariant($"{1234.5:N1}"));
Console.WriteLine($"{new Celsius(21):long} {new Celsius(-3),5}");
Console.WriteLine("{0} {1} {2} {3}", 1, "two", '3', 4L);
Console.WriteLine(string.Format("{3}{2}{1}{0}", 'a', 'b', 'c', 'd') + string.Join("-", 1, 2, 3) + string.Join('/', "x", "y"));
char initial = lines[1].Name[0];
Console.WriteLine(initial + "." + lines[2].Name + initial);
Debug.Assert(lines.Length == 3, $"there are {lines.Length} lines");

int evaluated = 0;
Log(false, $"skipped {++evaluated}");
Log(true, $"kept {++evaluated}");

static void Log(bool enabled, [InterpolatedStringHandlerArgument(nameof(enabled))] ref LogHandler message) {
    if (enabled) Console.WriteLine(message.Text);
}

[InterpolatedStringHandler]
ref struct LogHandler {
    public string Text = "";
    public LogHandler(int literalLength, int formattedCount, bool enabled, out bool wanted) => wanted = enabled;
    public void AppendLiteral(string text) => Text += text;
    public void AppendFormatted<T>(T value) => Text += $"<{value}>";
}

readonly struct Celsius(int degrees) : IFormattable {
    public string ToString(string? format, IFormatProvider? provider) => format == "long" ? $"{degrees} degrees" : $"{degrees}C";
}

sealed class Shouting : IFormatProvider, ICustomFormatter {
    public object? GetFormat(Type? type) => type == typeof(ICustomFormatter) ? this : null;
    public string Format(string? format, object? value, IFormatProvider? provider) => $"{value}!".ToUpperInvariant();
}
