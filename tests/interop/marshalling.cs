// What becomes of strings, arrays, structs, classes and handles on their way to C and back.
using System;
using System.Runtime.InteropServices;
using System.Text;

struct Point { public int X, Y; }
[StructLayout(LayoutKind.Sequential)] class PointClass { public int X, Y; }

struct Record {
    public bool Flag;
    [MarshalAs(UnmanagedType.I1)] public bool Small;
    public char Letter;
    public string Name;
    [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 4)] public string Code;
    [MarshalAs(UnmanagedType.ByValArray, SizeConst = 3)] public short[] Numbers;
    public Point At;

    public override string ToString() => $"{Flag} {Small} {Letter} {Name} {Code} {Numbers[0]},{Numbers[1]},{Numbers[2]} {At.X},{At.Y}";
}

class Handle : SafeHandle {
    public Handle() : base(IntPtr.Zero, true) { }
    public override bool IsInvalid => handle == IntPtr.Zero;
    protected override bool ReleaseHandle() { Console.WriteLine("released " + (int)handle); return true; }
}

static class Program {
    [DllImport("peer", EntryPoint = "identity")] static extern int FromBool(bool value);
    [DllImport("peer", EntryPoint = "identity")] static extern bool ToBool(int value);
    [DllImport("peer", EntryPoint = "identity")] [return: MarshalAs(UnmanagedType.U1)] static extern bool ToByteBool(int value);
    [DllImport("peer", EntryPoint = "identity", CharSet = CharSet.Unicode)] static extern char ToChar(int value);
    [DllImport("libpeer.so", CharSet = CharSet.Unicode)] static extern int suffixed();
    [DllImport("libpeer")] static extern int byte_count(string text);
    [DllImport("peer.dll")] static extern int unit_sum([MarshalAs(UnmanagedType.LPWStr)] string text);
    [DllImport("peer")] static extern string greeting(string name);
    [DllImport("peer")] static extern void replace(ref string text);
    [DllImport("peer", EntryPoint = "replace")] static extern void Produce(out string text);
    [DllImport("peer")] static extern void shout(StringBuilder text);
    [DllImport("peer", CharSet = CharSet.Unicode)] static extern void shout_wide(StringBuilder text);
    [DllImport("peer")] static extern void negate(int[] items, int count);
    [DllImport("peer")] static extern void negate(ref bool item, int count);
    [DllImport("peer")] static extern int total_length(string[] texts, int count);
    [DllImport("peer")] static extern int swap(ref Point point);
    [DllImport("peer")] static extern int swap([In, Out] PointClass point);
    [DllImport("peer")] static extern int digest(Record record);
    [DllImport("peer")] static extern void revise(ref Record record);
    [DllImport("peer")] static extern void revise([In, Out] Record[] records);
    [DllImport("peer", EntryPoint = "revise")] static extern void ReviseCopy(Record[] records);
    [DllImport("peer")] static extern void revise(IntPtr record);
    [DllImport("peer")] static extern Handle next_handle(Handle handle);
    [DllImport("peer")] static extern IntPtr next_handle(HandleRef handle);
    [DllImport("peer")] static extern void open_handle(out Handle handle);
    [DllImport("peer", SetLastError = true)] static extern int fail(int error);
    [DllImport("peer", EntryPoint = "fail")] static extern int FailUnseen(int error);
    [DllImport("libc")] static extern int abs(int value);
    [DllImport("libm")] static extern double ldexp(double x, int power);
    [DllImport("peer")] static extern void absent();
    [DllImport("no-such-peer")] static extern void elsewhere();
    [DllImport("peer", EntryPoint = "identity")] static extern int[] ReturnsArray();

    static void Try(Action action) {
        try { action(); } catch (Exception e) { Console.WriteLine(e.GetType().Name); }
    }

    static Record Sample() => new Record {
        Flag = true, Small = true, Letter = 'a', Name = "you", Code = "abcdef", Numbers = new short[] { 1, 2, 3 },
        At = new Point { X = 4, Y = 5 }
    };

    static void Strings() {
        Console.WriteLine($"{byte_count("né€")} {byte_count("")} {byte_count(null)} {unit_sum("a€")} {greeting("né")}");
        string text = "me";
        replace(ref text);
        Console.WriteLine(text);
        Produce(out text);
        Console.WriteLine(text);
        var builder = new StringBuilder("né", 16);
        shout(builder);
        shout_wide(builder);
        Console.WriteLine($"{builder} {builder.Length} {total_length(new[] { "one", "three", null }, 3)}");
    }

    static void Structs() {
        var point = new Point { X = 1, Y = 2 };
        var instance = new PointClass { X = 3, Y = 4 };
        Console.WriteLine($"{swap(ref point)} {point.X} {swap(instance)} {instance.X} {swap(null)}");
        var record = Sample();
        Console.WriteLine(digest(record));
        revise(ref record);
        Console.WriteLine(record);
        var records = new[] { Sample() };
        ReviseCopy(records);
        Console.WriteLine(records[0]);
        revise(records);
        Console.WriteLine(records[0]);

        IntPtr block = Marshal.AllocHGlobal(Marshal.SizeOf(typeof(Record)));
        Marshal.StructureToPtr(Sample(), block, false);
        revise(block);
        Console.WriteLine(Marshal.PtrToStructure(block, typeof(Record)));
        Marshal.DestroyStructure(block, typeof(Record));
        Marshal.FreeHGlobal(block);
    }

    static void Handles() {
        open_handle(out Handle first);
        next_handle(first).Dispose();
        first.Dispose();
        Try(() => next_handle(first));
        Try(() => next_handle(null));
        Console.WriteLine((int)next_handle(new HandleRef(first, (IntPtr)7)));
    }

    static void Main() {
        Console.WriteLine($"{FromBool(true)} {ToBool(256)} {ToBool(0)} {ToByteBool(256)} {ToChar(0x20ac)} {(char)suffixed()}");
        var numbers = new[] { 0, 7 };
        bool flag = false;
        negate(numbers, 2);
        negate(ref flag, 1);
        Console.WriteLine($"{numbers[0]} {numbers[1]} {flag} {abs(-3)} {(int)ldexp(3, 4)}");
        Strings();
        Structs();
        Handles();
        fail(33);
        FailUnseen(44);
        int error = Marshal.GetLastWin32Error();
        Console.WriteLine("errno " + error);
        Try(absent);
        Try(elsewhere);
        Try(() => ReturnsArray());
    }
}
