// Json.NET writes a graph of objects and reads it back. It relies on attributes, generics and dynamic methods.
// The library is in the Debian package libnewtonsoft-json5.0-cil.
// Reference: /usr/lib/cli/Newtonsoft.Json-5.0/Newtonsoft.Json.dll
using System;
using System.Collections.Generic;
using Newtonsoft.Json;
using Newtonsoft.Json.Converters;
using Newtonsoft.Json.Linq;

public enum Status { Open, Shipped }
public struct Place { public double Latitude, Longitude; }

public class Line<T>
{
    public Line(T product, int count) { Product = product; Count = count; }
    public T Product { get; }
    public int Count { get; }
}

public class Order
{
    [JsonProperty("id")] public long Number { get; set; }
    [JsonIgnore] public string Password = "secret";
    [JsonConverter(typeof(StringEnumConverter))] public Status Status;
    public decimal? Total { get; set; }
    public DateTime Placed;
    public Place Destination;
    public List<Line<string>> Lines = new List<Line<string>>();
    public Dictionary<string, int[]> Sizes;
    public Order Previous;
}

static class Program
{
    static void Main()
    {
        var order = new Order {
            Number = 1L << 40, Status = Status.Shipped, Total = 12.50m, Placed = new DateTime(2020, 2, 29, 8, 30, 0, DateTimeKind.Utc),
            Destination = new Place { Latitude = 48.25, Longitude = -16.5 }, Lines = { new Line<string>("tea \"green\"", 2) },
            Sizes = new Dictionary<string, int[]> { { "box", new[] { 1, 2, 3 } } }, Previous = new Order(),
        };
        string text = JsonConvert.SerializeObject(order);
        Console.WriteLine(text);
        Order copy = JsonConvert.DeserializeObject<Order>(text);
        Console.WriteLine(JsonConvert.SerializeObject(copy) == text);
        Console.WriteLine("{0} {1}", copy.Lines[0].Product, JObject.Parse(text)["Sizes"]["box"][2]);
    }
}
