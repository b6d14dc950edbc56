// A named culture has its spelling, number and parents, and its own casing and order. Expected output from Mono.
using System;
using System.Globalization;

static class Program {
    static void Main() {
        foreach (string name in new[] { "en", "EN-us", "de-CH", "sr-latn-rs", "ja-JP" }) {
            var culture = CultureInfo.GetCultureInfo(name);
            Console.Write("{0} {1} {2}", culture.LCID, culture.TwoLetterISOLanguageName, culture.IsNeutralCulture);
            for (; culture.Name != ""; culture = culture.Parent) Console.Write(" " + culture);
            Console.WriteLine();
        }
        Console.WriteLine("{0} {1}", new CultureInfo(1031).EnglishName, CultureInfo.CreateSpecificCulture("fr"));
        Console.WriteLine(new CultureInfo("en-GB").Equals(new CultureInfo(2057)));
        foreach (string name in new[] { "no such culture", "en-", "qq-QQ", "en-\u00e9\u00e9" })
            try { new CultureInfo(name); } catch (CultureNotFoundException) { Console.WriteLine("not found"); }
        foreach (string name in new[] { "en-US", "tr-TR", "sv-SE", "cs-CZ" }) {
            var culture = new CultureInfo(name);
            Console.WriteLine("{0}: {1} {2} {3}", name, (int)"i".ToUpper(culture)[0], culture.CompareInfo.Compare("\u00e4", "z"),
                culture.CompareInfo.Compare("ch", "d"));
        }
    }
}
