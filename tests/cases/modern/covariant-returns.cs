// An override may return a narrower type. A call through any ancestor runs the last override.
Shape[] shapes = [new Shape(), new Polygon(), new Square(), new Tile()];
Console.WriteLine(string.Join(" ", shapes.Select(shape => shape.Copy().GetType().Name)));
Console.WriteLine(string.Join(" ", shapes.OfType<Polygon>().Select(polygon => polygon.Copy().GetType().Name)));
Console.WriteLine(string.Join(" ", shapes.Select(shape => ((Func<Shape>)shape.Copy)().GetType().Name)));
Console.WriteLine($"{Items(new ListSource<string>())} {Items(new ListSource<Uri>())} {Items(new ListSource<int>())}");

Animal pet = new Puppy<string>("Rex", "ball", 3);
Console.WriteLine(pet with { Name = "Max" });
Console.WriteLine($"{(Dog<string>)pet with { Toy = "stick" }} {pet == pet with { }} {pet == new Dog<string>("Rex", "ball")}");

static string Items<T>(Source<T> source) => $"{source.Items.GetType().GenericTypeArguments[0].Name}:{source.Wrap<T[]>().GetType().Name}";

class Shape { public virtual Shape Copy() => new(); }
class Polygon : Shape { public override Polygon Copy() => new(); }
class Square : Polygon { public override Square Copy() => new(); }
sealed class Tile : Square { public override Square Copy() => new Tile(); }

abstract class Source<T> {
    public abstract IEnumerable<T> Items { get; }
    public abstract object Wrap<U>();
}
class ListSource<T> : Source<T> {
    public override List<T> Items => [];
    public override U[] Wrap<U>() => [];
}

abstract record Animal(string Name);
record Dog<T>(string Name, T Toy) : Animal(Name);
record Puppy<T>(string Name, T Toy, int Months) : Dog<T>(Name, Toy);
