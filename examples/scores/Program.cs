using System.Numerics;
using System.Text.Json;

var scores = JsonSerializer.Deserialize<Score[]>("""[{"Name": "Ada", "Points": 7}, {"Name": "Bo", "Points": 35}]""")!;
var best = await Task.Run(() => scores.MaxBy(score => score.Points));
Console.WriteLine($"{best}; {Sum([.. scores.Select(score => score.Points)])}; {Sum(0.25m, 0.5m)}");

static T Sum<T>(params T[] items) where T : INumber<T> => items.Aggregate(T.Zero, (sum, item) => sum + item);

record Score(string Name, int Points);
