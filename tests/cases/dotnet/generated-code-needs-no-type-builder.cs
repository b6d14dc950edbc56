using System.Linq.Expressions;
using System.Xml;
using System.Xml.Serialization;

public class Shelf
{
    [XmlAttribute] public int[] Rows;
    public int Width;
    [XmlIgnore] public bool WidthSpecified;
    public List<int> Marks { get; set; } = [1];
    [XmlElement("book")] public List<string> Books { get; } = ["first"];
    [XmlAnyElement] public XmlElement[] Rest;
    [XmlText] public string Note;
    [XmlElement(DataType = "date")] public DateTime Built;
    public decimal? Price;
}

class Hidden { }

static class Program
{
    static void Main()
    {
        var serializer = new XmlSerializer(typeof(Shelf));
        serializer.UnknownAttribute += (_, e) => Console.WriteLine($"unknown {e.Attr.Name}");
        var shelf = serializer.Deserialize(new StringReader(
            "<Shelf odd='1' Rows='1 2'><Width>2</Width><Marks><int>2</int></Marks><book>second</book><lamp/>oak</Shelf>"));
        var text = new StringWriter();
        serializer.Serialize(text, shelf);
        Console.WriteLine(text);
        try { new XmlSerializer(typeof(Hidden)); } catch (InvalidOperationException e) { Console.WriteLine(e.Message); }

        var variable = Expression.Parameter(typeof(int).MakeByRefType());
        object[] arguments = [1];
        Expression.Lambda(Expression.PreIncrementAssign(variable), variable).Compile().DynamicInvoke(arguments);
        Console.WriteLine(arguments[0]);
        Console.WriteLine(Expression.GetDelegateType(typeof(int*), typeof(Span<int>), typeof(void)).GetMethod("Invoke"));
        Console.WriteLine(Expression.GetDelegateType(typeof(void*), typeof(void)).GetMethod("Invoke"));
    }
}
