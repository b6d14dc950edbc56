// Parsing text: splitting, spans, UTF-8 literals, switches on strings, regular expressions.
using System.Globalization;
using System.Text;
using System.Text.RegularExpressions;

const string Settings = " host = example ; port=8080;; debug = yes ; ";
foreach (var entry in Settings.Split(';', StringSplitOptions.RemoveEmptyEntries | StringSplitOptions.TrimEntries)) {
    if (entry.Split('=', 2, StringSplitOptions.TrimEntries) is [var key, var value]) Console.WriteLine($"{key}: {Describe(key, value)}");
}
Show("a, b;c".Split(',', ';'));
Show(" a ,, b ".Split(",", StringSplitOptions.TrimEntries));
Show(" , a, ,b , c, ".Split([','], 2, StringSplitOptions.TrimEntries | StringSplitOptions.RemoveEmptyEntries));
Show("a,,b,,c".Split(',', 2, StringSplitOptions.RemoveEmptyEntries));
Show(" x -> y => z".Split(["->", "=>"], StringSplitOptions.TrimEntries));
Show("one two".Split());
Console.WriteLine("--x--".Trim('-', '+') + "a\r\nb\rc".ReplaceLineEndings("|") + string.Concat("ab".AsSpan(1), "cd", "e"));

ReadOnlySpan<byte> utf8 = "héllo"u8;
Console.WriteLine($"{utf8.Length} {Encoding.UTF8.GetString(utf8)} {Convert.ToHexString(utf8)} {Convert.FromHexString("0aFF")[1]} {Convert.ToHexStringLower([0xAB])}");
Span<int> numbers = stackalloc int[] { 5, 3, 9, 1 };
numbers.Sort();
numbers[..2].Reverse();
Console.WriteLine($"{string.Join(",", numbers.ToArray())} {numbers.Contains(9)} {numbers.IndexOf(5)} {"banana".AsSpan().Count('a')}");
numbers.Sort((a, b) => b - a);
Span<char> buffer = stackalloc char[8];
"n=".CopyTo(buffer);
numbers[0].TryFormat(buffer[2..], out int written);
Console.WriteLine(buffer[..(2 + written)]);
ReadOnlySpan<char> command = "  stop now".AsSpan().Trim()[..4];
Console.WriteLine(command switch { "go" => 1, "stop" => 2, _ => 0 });
Console.WriteLine($"{int.Parse("x42".AsSpan(1))} {int.Parse("-7", CultureInfo.InvariantCulture)} {double.TryParse("2.5", CultureInfo.InvariantCulture, out var real)} {real}");
Console.WriteLine($"{char.IsAsciiDigit('7')} {char.IsAsciiLetter('é')} {char.IsAsciiHexDigit('F')} {"Title".Contains("TIT", StringComparison.OrdinalIgnoreCase)}");
Console.WriteLine(Regex.Replace("2024-02-29", @"(\d+)-(\d+)-(\d+)", m => $"{m.Groups[3]}.{m.Groups[2]}.{m.Groups[1]}"));
Console.WriteLine(new StringBuilder().AppendJoin(", ", "a", "b").AppendJoin('+', 1, 2).AppendFormat(" {0}{1}{2}{3}", 1, 2, 3, 4));

static void Show(string[] parts) => Console.WriteLine(string.Concat(parts.Select(part => $"<{part}>")));
static string Describe(string key, string value) => key switch {
    "host" or "server" or "address" => value.ToUpperInvariant(),
    "port" when int.TryParse(value, out int port) => $"{port:N0}",
    "debug" or "trace" or "verbose" or "log" => (value is "yes" or "on").ToString(),
    _ => "unknown",
};
