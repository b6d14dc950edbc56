// The forms that values take in C: dates, decimals, strings, arrays in structs, AsAny and HRESULTs.
// Expected output from .NET.
using System;
using System.Globalization;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using static System.Runtime.InteropServices.UnmanagedType;
#pragma warning disable 618, 649

struct Invoice {
    public DateTime Due;
    [MarshalAs(Currency)] public decimal Price;
    public decimal Exact;
    public Guid Id;
}
struct Texts {
    [MarshalAs(BStr)] public string Prefixed;
    [MarshalAs(LPUTF8Str)] public string Narrow;
    [MarshalAs(LPWStr)] public string Wide;
}
struct Rows {
    [MarshalAs(ByValArray, SizeConst = 2, ArraySubType = U1)] public bool[] Flags;
    [MarshalAs(ByValArray, SizeConst = 2)] public char[] Letters;
    [MarshalAs(ByValArray, SizeConst = 2)] public bool[] Words;
}
struct Pair { public int Number; public bool Flag; }
[StructLayout(LayoutKind.Sequential)] class Base { public bool Flag = true; }
[StructLayout(LayoutKind.Sequential)] class Extended : Base { public int Number = 7; }
struct Open<T> { public T Value; }
enum Colour { Red }

static class Program {
    delegate IntPtr Raw(IntPtr a, IntPtr b);
    delegate DateTime OnDate(DateTime date);
    delegate decimal OnDecimal(int k, decimal value, double after);
    delegate Guid OnGuid(int k, Guid value, double after);
    [UnmanagedFunctionPointer(CallingConvention.StdCall)] delegate int Popping(int a, long b);

    [DllImport("peer")] static extern DateTime relay_double(DateTime date, OnDate callback);
    [DllImport("peer")] static extern decimal relay_Decimal(int k, decimal value, double after, OnDecimal callback);
    [DllImport("peer")] static extern Guid relay_Guid(int k, Guid value, double after, OnGuid callback);
    [DllImport("peer")] static extern int sum_stdcall(Popping callback);
    [DllImport("libm.so.6")] static extern DateTime fabs(double days);
    [DllImport("libc")] static extern long llabs([MarshalAs(Currency)] decimal amount);

    [DllImport("peer")] static extern IntPtr relay(Raw c, ref DateTime date, int b = 0);
    [DllImport("peer")] static extern IntPtr relay(Raw c, [In, Out] DateTime[] dates, int b = 0);
    [DllImport("peer")] static extern IntPtr relay(Raw c, ref Invoice invoice, int b = 0);
    [DllImport("peer")] static extern IntPtr relay(Raw c, ref Texts texts, int b = 0);
    [DllImport("peer")] static extern IntPtr relay(Raw c, ref Rows rows, int b = 0);
    [DllImport("peer")] static extern IntPtr relay(Raw c, [In, Out] Base fields, int b = 0);
    [DllImport("peer")] static extern IntPtr relay(Raw c, [In, Out] ArrayWithOffset part, int b = 0);
    [DllImport("peer")] static extern IntPtr relay(Raw c, [MarshalAs(LPStruct)] Guid id, [MarshalAs(LPStruct)] decimal amount);
    [DllImport("peer")] static extern IntPtr relay(Raw c, [MarshalAs(LPStruct)] ref Guid id, int b = 0);
    [DllImport("peer", EntryPoint = "relay")] [return: MarshalAs(LPStruct)] static extern Guid MakesGuid(Raw c, int a = 0, int b = 0);
    [DllImport("peer", EntryPoint = "relay")] static extern IntPtr Prefixed(Raw c, [MarshalAs(BStr)] string wide, [MarshalAs(AnsiBStr)] string narrow);
    [DllImport("peer", EntryPoint = "relay")] [return: MarshalAs(BStr)] static extern string Swaps(Raw c, [MarshalAs(TBStr)] ref string text, int b = 0);
    [DllImport("peer", EntryPoint = "relay")] static extern IntPtr Any(Raw c, [MarshalAs(AsAny)] object value, int b = 0);
    [DllImport("peer", EntryPoint = "relay", CharSet = CharSet.Unicode)] static extern IntPtr AnyBack(Raw c, [In, Out, MarshalAs(AsAny)] object value, int b = 0);
    [DllImport("peer", EntryPoint = "relay", PreserveSig = false)] static extern void Status(Raw c, int a = 0, int b = 0);
    [DllImport("peer", EntryPoint = "relay", PreserveSig = false)] static extern string StatusAndText(Raw c, int a = 0);
    [DllImport("peer", EntryPoint = "relay", PreserveSig = false)] static extern long StatusAndLong(Raw c, int a = 0);

    static void Show(string label, Func<object> row) {
        string text;
        try { text = Convert.ToString(row(), CultureInfo.InvariantCulture); } catch (Exception e) { text = e.GetType().Name; }
        Console.WriteLine(label + ": " + text);
    }
    static string Hex(IntPtr at, int count) => string.Concat(Enumerable.Range(0, count).Select(i => Marshal.ReadByte(at, i).ToString("x2")));
    static string Date(DateTime date) => date.ToString("s");
    static string Text(string text) => text?.Replace("\0", "~") ?? "null";

    // A C function that prints the bytes that it gets, and then changes one.
    static Raw Sees(int count, int changed = -1, byte to = 0) => (a, b) => {
        Console.Write(a == IntPtr.Zero ? "[null] " : $"[{Hex(a, count)}] ");
        if (changed >= 0) Marshal.WriteByte(a, changed, to);
        return IntPtr.Zero;
    };

    static void Numbers() {
        var day = new DateTime(2001, 2, 3, 6, 0, 0);
        var id = new Guid("00000001-0002-0003-0405-060708090a0b");
        Show("date", () => Date(relay_double(day, date => date.AddHours(1))));
        Show("no date", () => Date(fabs(1e10)));
        Show("ref date", () => { var date = day; relay(Sees(8, 4, 0x10), ref date); return Date(date); });
        Show("dates", () => { var dates = new[] { default(DateTime), day }; relay(Sees(16), dates); return string.Join(" ", dates.Select(Date)); });
        Show("decimal", () => relay_Decimal(2, -1.5m, 0, (k, value, after) => value * 2));
        Show("currency", () => llabs(-1.23456m));
        Show("too much currency", () => llabs(decimal.MaxValue));
        Show("guid", () => relay_Guid(2, id, 0, (k, value, after) => value));
        Show("invoice", () => {
            var invoice = new Invoice { Due = day, Price = 2.5m, Exact = -0.25m, Id = id };
            relay(Sees(48, 8, 0xa9), ref invoice);
            return FormattableString.Invariant($"{Date(invoice.Due)} {invoice.Price} {invoice.Exact} {invoice.Id}");
        });
        Show("pointers", () => { string seen = null; relay((a, b) => { seen = Hex(a, 16) + " " + Hex(b, 16); return a; }, id, 3m); return seen; });
        Show("pointer by reference", () => { var copy = id; relay((a, b) => Sees(16, 0, 9)(Marshal.ReadIntPtr(a), b), ref copy); return copy; });
        Show("pointer result", () => MakesGuid((a, b) => { a = Marshal.AllocCoTaskMem(16); Marshal.StructureToPtr(id, a, false); return a; }));
        Show("stdcall", () => sum_stdcall((a, b) => a * (int)b));
    }

    static void Strings() {
        Show("prefixed", () => { string seen = null; Prefixed((a, b) => { seen = Hex(a - 4, 12) + " " + Hex(b - 4, 8); return a; }, "a\0é", "né"); return seen; });
        Show("null prefixed", () => Prefixed(Sees(0), null, null));
        Show("replaced", () => {
            string text = "old\0text";
            string result = Swaps((a, b) => { b = Marshal.ReadIntPtr(a); Marshal.WriteIntPtr(a, Marshal.StringToBSTR("new\0")); return b; }, ref text);
            return Text(text) + " " + Text(result);
        });
        Show("fields", () => {
            var texts = new Texts { Prefixed = "p\0", Narrow = "é", Wide = "€" };
            relay((a, b) => { for (int i = 0; i < 3; i++) Sees(i == 1 ? 3 : 4)(Marshal.ReadIntPtr(a, i * IntPtr.Size), b); return b; }, ref texts);
            return $"{Text(texts.Prefixed)} {texts.Narrow} {texts.Wide}";
        });
    }

    static void Objects() {
        Show("rows", () => {
            var rows = new Rows { Flags = new[] { true, false, true }, Letters = new[] { 'a', 'b' } };
            relay(Sees(12, 8, 2), ref rows);
            return $"{string.Join(",", rows.Flags)} {new string(rows.Letters)} {string.Join(",", rows.Words)}";
        });
        Show("short row", () => { var rows = new Rows { Flags = new bool[1] }; return relay(Sees(0), ref rows); });
        Show("subclass", () => { var fields = new Extended(); relay(Sees(8, 4, 9), fields); return fields.Number; });
        Show("offset", () => { var bytes = new byte[] { 1, 2, 3, 4 }; relay(Sees(2, 0, 9), new ArrayWithOffset(bytes, 2)); return string.Join(",", bytes); });
        Show("any null", () => Any(Sees(0), null));
        Show("any string", () => Any(Sees(4), "né"));
        Show("any wide string", () => AnyBack(Sees(6), "né"));
        Show("any builder", () => { var text = new StringBuilder("ab"); AnyBack(Sees(6, 0, 0x41), text); return text; });
        Show("any numbers", () => { var numbers = new short[] { 1, 2 }; Any(Sees(4, 0, 9), numbers); return numbers[0]; });
        Show("any flags", () => { var flags = new[] { true, false }; AnyBack(Sees(8, 4, 1), flags); return flags[1]; });
        Show("any class", () => { var fields = new Extended(); AnyBack(Sees(8, 4, 9), fields); return fields.Number; });
        Show("any class, in", () => { var fields = new Extended(); Any(Sees(8, 4, 9), fields); return fields.Number; });
        Show("any box", () => { object pair = new Pair { Number = 3, Flag = true }; AnyBack(Sees(8, 0, 9), pair); return ((Pair)pair).Number; });
        Show("any number", () => Any(Sees(4), 258));
        Show("any other", () => Any(Sees(0), new object()));
    }

    static void Statuses() {
        foreach (uint status in new uint[] { 0, 1, 0x80070057, 0x80004001, 0x8007000e, 0x80004005 })
            Show("status " + status.ToString("x"), () => { Status((a, b) => (IntPtr)(int)status); return "passes"; });
        Show("text", () => StatusAndText((a, b) => { Marshal.WriteIntPtr(b, Marshal.StringToCoTaskMemAnsi("stored")); return IntPtr.Zero; }));
        Show("long", () => StatusAndLong((a, b) => { Marshal.WriteInt64(b, 1L << 40); return (IntPtr)1; }));
        Show("no text", () => StatusAndText((a, b) => (IntPtr)unchecked((int)0x80070057)));
    }

    static void Sizes() {
        var types = new[] {
            typeof(bool), typeof(char), typeof(decimal), typeof(Guid), typeof(Invoice), typeof(Rows), typeof(Extended), typeof(DateTime),
            typeof(Colour), typeof(string), typeof(object), typeof(int[]), typeof(Raw), typeof(Open<>), typeof(IDisposable), typeof(int).MakeByRefType()
        };
        foreach (var type in types) Show("size of " + type.Name, () => Marshal.SizeOf(type));
        Show("offsets", () => string.Join(" ", typeof(Invoice).GetFields().Select(field => Marshal.OffsetOf(typeof(Invoice), field.Name))));
    }

    static void Main() { Numbers(); Strings(); Objects(); Statuses(); Sizes(); }
}
