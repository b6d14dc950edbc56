// The library searches and converts text sixteen bytes at a time. Each way must give what a plain loop gives, at every length
// and alignment. Expected output from .NET.
using System.Buffers;
using System.Buffers.Text;
using System.Collections;
using System.Text;

var (random, failures) = (new Random(5), new SortedDictionary<string, int>(StringComparer.Ordinal));
void Check(string name, bool holds) => failures[name] = failures.GetValueOrDefault(name) + (holds ? 0 : 1);
int First(string text, Func<int, bool> wanted) => Enumerable.Range(0, text.Length).FirstOrDefault(wanted, -1);
int Last(string text, Func<int, bool> wanted) => Enumerable.Range(0, text.Length).LastOrDefault(wanted, -1);

string[] sets = ["<>&\"'", "\0z", "aeiouxyzABC012", "é€xyzw12", "0123456789"], words = ["zebra", "xy", "Quiz", "éa", "0zz"];
var values = sets.Select(set => SearchValues.Create(set)).ToArray();
var phrases = SearchValues.Create(words, StringComparison.OrdinalIgnoreCase);
var asciiPhrases = SearchValues.Create(["zebra", "xy", "Quiz"], StringComparison.Ordinal);
for (int length = 0; length < 140; length++) {
    string alphabet = length % 3 == 0 ? "bcdfgh Kz" : length % 3 == 1 ? "bcdfghjklmnpqrs<xy0 " : "bcdfghjk\0é€\u013c\u807a";
    string text = new([.. Enumerable.Range(0, length).Select(_ => alphabet[random.Next(alphabet.Length)])]);
    if (length % 4 == 0) text = text.Insert(random.Next(length + 1), words[random.Next(words.Length)]);
    ReadOnlySpan<char> span = (new string('z', length % 8) + text + "z<").AsSpan(length % 8, text.Length);

    Check("a character", span.IndexOf('z') == First(text, i => text[i] == 'z') && span.LastIndexOf('<') == Last(text, i => text[i] == '<'));
    Check("a few", span.IndexOfAny('<', 'z', 'é') == First(text, i => text[i] is '<' or 'z' or 'é'));
    Check("a range", span.IndexOfAnyExceptInRange('b', 'y') == First(text, i => text[i] is < 'b' or > 'y'));
    for (int set = 0; set < sets.Length; set++) {
        Check("a set", span.IndexOfAny(values[set]) == First(text, i => sets[set].Any(c => c == text[i])));
        Check("a set, backwards", span.LastIndexOfAny(values[set]) == Last(text, i => sets[set].Any(c => c == text[i])));
    }
    bool At(int i, string word, bool anyCase) => i + word.Length <= text.Length && word.Select((c, k) => anyCase ? char.ToUpperInvariant(c) == char.ToUpperInvariant(text[i + k]) : c == text[i + k]).All(x => x);
    Check("a word", span.IndexOf("zebra") == First(text, i => At(i, "zebra", false)));
    Check("a word in any case", span.IndexOf("QUIZ", StringComparison.OrdinalIgnoreCase) == First(text, i => At(i, "quiz", true)));
    Check("several words", span.IndexOfAny(phrases) == First(text, i => words.Any(word => At(i, word, true))));
    Check("several words", span.IndexOfAny(asciiPhrases) == First(text, i => words.Take(3).Any(word => At(i, word, false))));
    Check("count", span.Count('b') == text.Where(c => c == 'b').Sum(_ => 1));
    Check("replace", text.Replace('b', 'Q').SequenceEqual(text.Select(c => c == 'b' ? 'Q' : c)));
    Check("split", text.Split(' ').Length == 1 + text.Where(c => c == ' ').Sum(_ => 1));
    Check("case", text.ToUpperInvariant().SequenceEqual(text.Select(char.ToUpperInvariant)));

    byte[] utf8 = Encoding.UTF8.GetBytes(text), latin = Encoding.Latin1.GetBytes(text);
    Check("UTF-8", utf8.SequenceEqual(text.SelectMany(c => Encoding.UTF8.GetBytes([c]))) && Encoding.UTF8.GetString(utf8) == text);
    Check("Latin-1", Encoding.Latin1.GetString(latin).SequenceEqual(latin.Select(b => (char)b)) && latin.Select((b, i) => text[i] > 255 || b == text[i]).All(x => x));
    Check("ASCII", Ascii.IsValid(utf8) == text.All(c => c < 128) && Ascii.IsValid(span) == text.All(c => c < 128));
    string base64 = Convert.ToBase64String(utf8), hex = Convert.ToHexString(utf8);
    byte[] decoded = new byte[utf8.Length];
    Base64.DecodeFromUtf8(Encoding.ASCII.GetBytes(base64), decoded, out _, out _);
    Check("Base64", base64 == string.Concat(utf8.Chunk(3).Select(Convert.ToBase64String)) && decoded.SequenceEqual(utf8));
    Check("hexadecimal", hex == string.Concat(utf8.Select(b => b.ToString("X2"))) && Convert.FromHexString(hex).SequenceEqual(utf8));
    decoded.AsSpan().Reverse();
    Check("reverse", decoded.Select((b, i) => b == utf8[^(i + 1)]).All(x => x));
    bool[] flags = [.. utf8.Select(b => b % 3 == 0)], copied = new bool[flags.Length];
    new BitArray(flags).CopyTo(copied, 0);
    Check("bits", copied.Select((flag, i) => flag == flags[i]).All(x => x));
    int[] numbers = [.. utf8.Select(b => b * 1000 - 99_999), 0];
    Check("numbers", (numbers.Sum(), numbers.Min(), numbers.Max()) == (numbers.Aggregate((a, b) => a + b), numbers.Aggregate(Math.Min), numbers.Aggregate(Math.Max)));
}
foreach (var (name, count) in failures) Console.WriteLine($"{name}: {count} wrong");
Console.WriteLine(new Guid("00112233-4455-6677-8899-aabbccddeeff"));
Console.WriteLine(System.Numerics.Matrix4x4.Transpose(new(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16)));
Console.WriteLine(System.Numerics.Matrix4x4.Invert(new(2, 0, 0, 1, 0, 4, 0, 0, 0, 0, 8, 0, 0, 0, 0, 1), out var inverse) + " " + inverse.M11 + " " + inverse.M14 + " " + inverse.M33);
