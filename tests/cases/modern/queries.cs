// LINQ over a small staff list, with the operators that everyday code has taken up.
Person[] staff = [new("Ana", "dev", 31), new("Bo", "ops", 45), new("Cy", "dev", 28), new("Di", "art", 45), new("Ed", "ops", 22)];
Person[] nobody = [];

Show(from p in staff group p by p.Team into team orderby team.Key select $"{team.Key}:{team.Max(p => p.Age)}");
Console.WriteLine($"{staff.MaxBy(p => p.Age)} {staff.MinBy(p => p.Name.Length)?.Name} {nobody.MaxBy(p => p.Age) is null}");
Show(staff.Select(p => p.Age).Order());
Show(staff.Select(p => p.Name).OrderDescending(StringComparer.Ordinal));
Show(staff.DistinctBy(p => p.Team).Select(p => p.Name));
Show(staff.Select(p => p.Age).Chunk(2).Select(chunk => chunk.Sum()));
Show(staff.CountBy(p => p.Team));
Show(staff.Select(p => p.Name).Index());
Show(staff.Select(p => p.Name).Zip(Enumerable.Range(1, 3)));
Show(new[] { 1, 2, 3 }.Reverse());
Show(Enumerable.Range(0, 10).Take(2..^5));
Console.WriteLine($"{staff.ElementAt(^2).Name} {staff.Select(p => p.Age).FirstOrDefault(age => age > 50, -1)} {nobody.Select(p => p.Name).LastOrDefault("none")}");
var ages = staff.Select(p => (p.Name, p.Age)).ToDictionary();
Show(ages.Where(pair => pair.Value > 40).ToDictionary());
Console.WriteLine($"{ages.GetValueOrDefault("Zed", -1)} {ages.TryAdd("Ana", 0)} {staff.Average(p => p.Age):F1} {ages.AsReadOnly().Count}");
Show(new SortedDictionary<string, int>(ages).Keys.TakeLast(2));
Show(staff.Select(p => new { p.Name, Senior = p.Age > 40 }).Where(p => p.Senior));
try { Array.Empty<int>().MinBy(n => n); } catch (InvalidOperationException e) { Console.WriteLine(e.Message); }

static void Show<T>(IEnumerable<T> items) => Console.WriteLine(string.Join("; ", items));

record Person(string Name, string Team, int Age);
