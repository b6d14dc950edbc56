// The data contract serialisers, which read a section of the machine's configuration.
// Reference: /usr/lib/mono/4.5/System.Runtime.Serialization.dll
using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.Serialization;
using System.Runtime.Serialization.Json;
using System.Text;

[DataContract(Namespace = "")]
class Parcel<T>
{
    [DataMember] public T Label;
    [DataMember] public List<decimal> Weights;
}

static class Program
{
    static void RoundTrip(XmlObjectSerializer serializer)
    {
        var stream = new MemoryStream();
        serializer.WriteObject(stream, new Parcel<string> { Label = "tea", Weights = new List<decimal> { 1.50m, 2 } });
        Console.WriteLine(Encoding.UTF8.GetString(stream.ToArray()));
        stream.Position = 0;
        var parcel = (Parcel<string>)serializer.ReadObject(stream);
        Console.WriteLine("{0} {1}", parcel.Label, string.Join(" ", parcel.Weights));
    }

    static void Main()
    {
        RoundTrip(new DataContractSerializer(typeof(Parcel<string>)));
        RoundTrip(new DataContractJsonSerializer(typeof(Parcel<string>)));
    }
}
