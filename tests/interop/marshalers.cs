// What a custom marshaler is asked, and when. Expected output from .NET.
using System;
using System.Runtime.InteropServices;
using static System.Runtime.InteropServices.UnmanagedType;

// A string of digits is a number to C.
class Digits : ICustomMarshaler {
    public static ICustomMarshaler GetInstance(string cookie) { Console.Write($"instance({cookie}) "); return new Digits(); }
    public IntPtr MarshalManagedToNative(object text) { Console.Write($"native({text}) "); return (IntPtr)int.Parse((string)text); }
    public object MarshalNativeToManaged(IntPtr number) { Console.Write($"managed({number}) "); return number.ToString(); }
    public void CleanUpNativeData(IntPtr number) => Console.Write($"clean-native({number}) ");
    public void CleanUpManagedData(object text) => Console.Write($"clean-managed({text}) ");
    public int GetNativeDataSize() => -1;
}
class NoInstance { }

static class Program {
    delegate IntPtr Raw(IntPtr a, IntPtr b);
    const string Name = "Digits";

    [DllImport("peer", EntryPoint = "relay")] static extern int Value(Raw c, [MarshalAs(CustomMarshaler, MarshalTypeRef = typeof(Digits))] string a, [MarshalAs(CustomMarshaler, MarshalType = Name)] string b = null);
    [DllImport("peer", EntryPoint = "relay")] static extern int Cookie(Raw c, [MarshalAs(CustomMarshaler, MarshalType = Name, MarshalCookie = "oat")] object a);
    [DllImport("peer", EntryPoint = "relay")] static extern int InOut(Raw c, [In, Out, MarshalAs(CustomMarshaler, MarshalType = Name)] string a);
    [DllImport("peer", EntryPoint = "relay")] static extern int Ref(Raw c, [MarshalAs(CustomMarshaler, MarshalType = Name)] ref string a);
    [DllImport("peer", EntryPoint = "relay")] static extern int InRef(Raw c, [In, MarshalAs(CustomMarshaler, MarshalType = Name)] ref string a);
    [DllImport("peer", EntryPoint = "relay")] static extern int Out(Raw c, [MarshalAs(CustomMarshaler, MarshalType = Name)] out string a);
    [DllImport("peer", EntryPoint = "relay")] [return: MarshalAs(CustomMarshaler, MarshalType = Name)] static extern string Result(Raw c);
    [DllImport("peer", EntryPoint = "relay")] static extern int Number(Raw c, [MarshalAs(CustomMarshaler, MarshalType = Name)] int a);
    [DllImport("peer", EntryPoint = "relay")] static extern int Missing(Raw c, [MarshalAs(CustomMarshaler, MarshalType = "Absent")] string a);
    [DllImport("peer", EntryPoint = "relay")] static extern int Unfit(Raw c, [MarshalAs(CustomMarshaler, MarshalType = "NoInstance")] string a);
    [DllImport("peer", EntryPoint = "relay")] static extern int Calls(Delegate callback, IntPtr a);

    [return: MarshalAs(CustomMarshaler, MarshalType = Name)] delegate string Maps([MarshalAs(CustomMarshaler, MarshalType = Name)] string a);
    delegate void Changes([MarshalAs(CustomMarshaler, MarshalType = Name)] ref string a);
    delegate void Makes([MarshalAs(CustomMarshaler, MarshalType = Name)] out string a);

    static void Show(string label, Func<object> row) {
        Console.Write(label + ": ");
        try { Console.WriteLine(row()); } catch (Exception e) { Console.WriteLine(e.GetType().Name); }
    }
    static readonly Raw Echoes = (a, b) => { Console.Write("C "); return a; };
    static readonly Raw Adds = (a, b) => { Console.Write("C "); Marshal.WriteIntPtr(a, Marshal.ReadIntPtr(a) + 1); return IntPtr.Zero; };
    static IntPtr CallBack(Delegate callback) {
        IntPtr at = Marshal.AllocHGlobal(IntPtr.Size);
        Marshal.WriteIntPtr(at, (IntPtr)5);
        Calls(callback, at);
        return Marshal.ReadIntPtr(at);
    }

    static void Main() {
        Show("value", () => Value(Echoes, "1", "2"));
        Show("null", () => Value(Echoes, null));
        Show("second fails", () => Value(Echoes, "1", "x"));
        Show("cookie", () => Cookie(Echoes, "3"));
        Show("in and out", () => InOut(Echoes, "4"));
        Show("ref", () => { string text = "5"; Ref(Adds, ref text); return text; });
        Show("in ref", () => { string text = "5"; InRef(Adds, ref text); return text; });
        Show("out", () => { Out(Adds, out string text); return text; });
        Show("result", () => Result((a, b) => (IntPtr)7));
        Show("null result", () => Result((a, b) => IntPtr.Zero) == null);
        Show("number", () => Number(Echoes, 1));
        Show("missing", () => Missing(Echoes, "1"));
        Show("unfit", () => Unfit(Echoes, "1"));
        Show("callback", () => Calls(new Maps(text => text + "0"), (IntPtr)8));
        Show("callback's ref", () => CallBack(new Changes((ref string text) => text += "0")));
        Show("callback's out", () => CallBack(new Makes((out string text) => text = "9")));
    }
}
