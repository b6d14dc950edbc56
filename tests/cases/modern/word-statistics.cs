// Reading, splitting and counting text.
using System.Collections.ObjectModel;
using System.Globalization;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.RegularExpressions;

Console.OutputEncoding = Encoding.UTF8;
const string Text = """
    It was the best of times, it was the worst of times;
    it was the age of Wisdom, it was the age of foolishness.
    """;
var counts = new Dictionary<string, int>(StringComparer.OrdinalIgnoreCase);
foreach (var word in Regex.Matches(Text, @"\w+").Select(match => match.Value))
    CollectionsMarshal.GetValueRefOrAddDefault(counts, word, out _)++;
foreach (var (rank, (word, count)) in counts.OrderByDescending(pair => pair.Value).ThenBy(pair => pair.Key, StringComparer.Ordinal).Take(..4).Index())
    Console.WriteLine($"{rank + 1}. {word.ToUpperInvariant().PadRight(5, '.')} {new string('#', count)}");

foreach (var line in Text.AsSpan().EnumerateLines()) Console.WriteLine($"{line.Length} {line[..line.IndexOf(',')].Trim()} {line.ContainsAny(';', '!')}");
ReadOnlySpan<char> csv = "12, 7,,30";
foreach (var range in csv.Split(',')) Console.Write(int.TryParse(csv[range], out var n) ? $"{n} " : "- ");
foreach (var range in csv.Split(", ")) Console.Write($"[{csv[range]}] ");
Span<char> buffer = stackalloc char[16];
255.TryFormat(buffer, out var written, "X4");
buffer[..written].Replace('0', '_');
Console.WriteLine($"{buffer[..written]} {csv is "12, 7,,30"} {csv.LastIndexOf(',')} {csv.IndexOfAnyExcept('1')} {csv.TrimStart('1')}");
Console.WriteLine(string.Create(5, 'a', (span, first) => { for (var i = 0; i < span.Length; i++) span[i] = (char)(first + i); }));
Console.WriteLine($"{Encoding.UTF8.GetString("héllo"u8)} {Convert.ToBase64String("hi"u8)} {Text.Contains("WISDOM", StringComparison.OrdinalIgnoreCase)}");
Console.WriteLine($"{CultureInfo.InvariantCulture.TextInfo.ToTitleCase("a tale")} {Regex.Count(Text, "it")} {"--a-".Trim('-', ' ')} {Regex.Match("k=v", "(?<key>.)=").Groups["key"].ValueSpan}");

string[] words = [.. counts.Keys];
Console.WriteLine(string.Join(' ', words.ExceptBy([2, 3], word => word.Length)) + " | " + string.Join(' ', words.IntersectBy([4, 5], word => word.Length)));
Console.WriteLine(string.Join(' ', words[..2].UnionBy(words, word => word[0])) + " | " + string.Join(' ', words.Zip(words[1..], words[2..]).Take(2)));
Console.WriteLine(string.Join(' ', words.AggregateBy(word => word.Length, 0, (sum, word) => sum + counts[word])));
Console.WriteLine($"{words.Max(StringComparer.Ordinal)} {words.ElementAtOrDefault(^20) ?? "none"} {words.TryGetNonEnumeratedCount(out var total)} {total} {words.Shuffle().Count()}");
Console.WriteLine(string.Join(' ', words[..3].LeftJoin([2, 4], word => word.Length, n => n, (word, n) => $"{word}:{n}")));
Console.WriteLine($"{ReadOnlyCollection<int>.Empty.Count} {KeyValuePair.Create("a", 1)} {Array.MaxLength > 0} {Enum.Parse<DayOfWeek>("Monday".AsSpan())} {Regex.Match("ab", "(a)(b)").Groups.Values.Count()}");
string[] sorted = words[..4];
sorted.Select(word => -word.Length * 100 + word[0]).ToArray().AsSpan().Sort(sorted.AsSpan());
Console.WriteLine($"{string.Join(' ', sorted)} {Unsafe.IsNullRef(ref CollectionsMarshal.GetValueRefOrNullRef(counts, "never"))}");
var byLength = EqualityComparer<string>.Create((a, b) => a?.Length == b?.Length, word => word.Length);
Console.WriteLine(words.Distinct(byLength).Count());
