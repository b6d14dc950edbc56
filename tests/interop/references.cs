// What comes back through pointers, in both directions: arrays, builders, classes and handles.
// Expected output from .NET.
using System;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using static System.Runtime.InteropServices.UnmanagedType;

class Handle : SafeHandle {
    public static bool IsLoud;
    public Handle() : base((IntPtr)(-1), true) { if (IsLoud) Console.Write("(made) "); }
    public Handle(int raw) : base((IntPtr)(-1), true) { handle = (IntPtr)raw; }
    public override bool IsInvalid => handle == (IntPtr)(-1);
    protected override bool ReleaseHandle() { Console.Write($"(released {handle}) "); return true; }
    public override string ToString() { GC.SuppressFinalize(this); return "handle " + handle; }
}
class Unmakeable : Handle { public Unmakeable(int raw) : base(raw) { } }
class Critical : CriticalHandle {
    public Critical() : base((IntPtr)(-2)) { GC.SuppressFinalize(this); }
    public override bool IsInvalid => false;
    protected override bool ReleaseHandle() => true;
    public override string ToString() => "critical " + handle;
}
struct Holder { public Handle Handle; }
struct Outer { public Holder First, Second; }
[StructLayout(LayoutKind.Sequential)] class HolderClass { public Handle Handle; }
[StructLayout(LayoutKind.Sequential)] class Cell { public int Value; }

static class Program {
    delegate IntPtr Raw(IntPtr a, IntPtr b);

    [DllImport("peer")] static extern IntPtr relay(Raw c, [MarshalAs(LPArray, SizeParamIndex = 2)] out int[] items, out int count);
    [DllImport("peer")] static extern IntPtr relay(Raw c, [MarshalAs(LPArray, SizeParamIndex = 2)] ref string[] items, ref byte count);
    [DllImport("peer")] static extern IntPtr relay(Raw c, [MarshalAs(LPArray, SizeParamIndex = 2, SizeConst = 1)] out bool[] items, short count);
    [DllImport("peer")] static extern IntPtr relay(Raw c, [MarshalAs(LPArray, SizeConst = 2)] out short[] items, int b = 0);
    [DllImport("peer")] static extern IntPtr relay(Raw c, out long[] items, int b = 0);
    [DllImport("peer")] static extern IntPtr relay(Raw c, [In] ref byte[] items, int b = 0);
    [DllImport("peer")] static extern StringBuilder relay(Raw c, ref StringBuilder text, int b = 0);
    [DllImport("peer")] static extern IntPtr relay(Raw c, Holder holder, int b = 0);
    [DllImport("peer")] static extern IntPtr relay(Raw c, ref Outer outer, int b = 0);
    [DllImport("peer")] static extern IntPtr relay(Raw c, HolderClass holder, int b = 0);
    [DllImport("peer")] static extern IntPtr relay(Raw c, ref Handle handle, int b = 0);
    [DllImport("peer")] static extern IntPtr relay(Raw c, out Handle made, Handle given);
    [DllImport("peer")] static extern IntPtr relay(Raw c, out Critical made, int b = 0);
    [DllImport("peer", EntryPoint = "relay")] static extern Handle Opens(Raw c, int a = 0, int b = 0);
    [DllImport("peer", EntryPoint = "relay")] static extern Unmakeable OpensUnmakeable(Raw c, int a = 0, int b = 0);
    [DllImport("peer", EntryPoint = "relay")] static extern SafeHandle OpensAbstract(Raw c, int a = 0, int b = 0);
    [DllImport("peer", EntryPoint = "relay")] static extern IntPtr Calls(Delegate callback, IntPtr a, IntPtr b);

    delegate void TakesCell(Cell cell);
    delegate void FillsCell([Out] Cell cell);
    delegate void ChangesCell([In, Out] Cell cell);
    delegate void ReadsFlag([In] ref bool flag);
    delegate void TakesBuilder(StringBuilder text);
    delegate void TakesItems(ref int count, [MarshalAs(LPArray, SizeParamIndex = 0)] int[] items);
    delegate void ReplacesItems([MarshalAs(LPArray, SizeParamIndex = 1)] ref int[] items, ref int count);
    delegate void MakesItems([MarshalAs(LPArray, SizeParamIndex = 1)] out int[] items, out int count);

    static void Show(string label, Func<object> row) {
        Console.Write(label + ": ");
        try { Console.WriteLine(row()); } catch (Exception e) { Console.WriteLine(e.GetType().Name); }
    }
    static string List<T>(T[] items) => items == null ? "null" : "{" + string.Join(",", items) + "}";
    static IntPtr Block(params int[] words) {
        IntPtr block = Marshal.AllocCoTaskMem(4 * words.Length);
        Marshal.Copy(words, 0, block, words.Length);
        return block;
    }
    static IntPtr PointerTo(IntPtr target) { IntPtr at = Block(0, 0); Marshal.WriteIntPtr(at, target); return at; }
    static string Read(IntPtr at, int count) => List(Enumerable.Range(0, count).Select(i => Marshal.ReadInt32(at, 4 * i)).ToArray());
    static Raw Does(Action<IntPtr, IntPtr> action) => (a, b) => { action(a, b); return IntPtr.Zero; };
    static Raw Stores(IntPtr pointer) => Does((a, b) => Marshal.WriteIntPtr(a, pointer));
    static Raw Stores(IntPtr pointer, int count) => Does((a, b) => { Marshal.WriteIntPtr(a, pointer); Marshal.WriteInt32(b, count); });
    static readonly Raw Reached = Does((a, b) => Console.Write("(called) "));

    static void Arrays() {
        Show("counted", () => { relay(Stores(Block(1, 2, 3), 3), out int[] items, out int count); return List(items); });
        Show("empty", () => { relay(Stores(Block(1), 0), out int[] items, out int count); return List(items); });
        Show("none", () => { relay(Stores(IntPtr.Zero, 3), out int[] items, out int count); return List(items); });
        Show("negative", () => { relay(Stores(Block(1), -1), out int[] items, out int count); return List(items); });
        Show("constant", () => { relay(Stores(Block(0x20001)), out short[] items); return List(items); });
        Show("uncounted", () => { relay(Stores(Block(4, 0)), out long[] items); return List(items); });
        Show("count plus constant", () => { relay(Stores(Block(1, 0, 2)), out bool[] items, 2); return List(items); });
        Show("only in", () => { var items = new byte[] { 1, 2 }; relay(Does((a, b) => Marshal.WriteByte(Marshal.ReadIntPtr(a), 9)), ref items); return List(items); });
        Show("grown", () => {
            var items = new[] { "a", "b" };
            byte count = 2;
            relay(Does((a, b) => {
                IntPtr grown = Marshal.ReAllocCoTaskMem(Marshal.ReadIntPtr(a), 3 * IntPtr.Size);
                Marshal.WriteIntPtr(grown, 2 * IntPtr.Size, Marshal.StringToCoTaskMemAnsi("c"));
                Marshal.WriteIntPtr(a, grown);
                Marshal.WriteByte(b, 3);
            }), ref items, ref count);
            return List(items);
        });
        Show("builders", () => {
            StringBuilder text = new StringBuilder("old"), before = text;
            var result = relay((a, b) => { b = Marshal.ReadIntPtr(a); Marshal.WriteIntPtr(a, Marshal.StringToCoTaskMemAnsi("new")); return b; }, ref text);
            return $"{before} {text} {result}";
        });
    }

    static string CallBack(Delegate callback, int value) { IntPtr at = Block(value); Calls(callback, at, IntPtr.Zero); return Read(at, 1); }

    static void Callbacks() {
        Show("class", () => CallBack(new TakesCell(cell => cell.Value++), 4));
        Show("out class", () => CallBack(new FillsCell(cell => cell.Value++), 4));
        Show("in and out class", () => CallBack(new ChangesCell(cell => cell.Value++), 4));
        Show("in reference", () => CallBack(new ReadsFlag((ref bool flag) => flag = false), 4));
        Show("builder", () => {
            IntPtr text = Marshal.StringToCoTaskMemAnsi("hello");
            Calls(new TakesBuilder(builder => builder.Replace("llo", "y")), text, IntPtr.Zero);
            return Marshal.PtrToStringAnsi(text);
        });
        Show("count by reference", () => Calls(new TakesItems((ref int count, int[] items) => Console.Write(List(items) + " ")), Block(2), Block(7, 8, 9)).Equals(null));
        Show("replaced array", () => {
            IntPtr items = PointerTo(Block(1, 2)), length = Block(2);
            Calls(new ReplacesItems((ref int[] all, ref int count) => { all = all.Concat(all).ToArray(); count = 4; }), items, length);
            return Read(Marshal.ReadIntPtr(items), Marshal.ReadInt32(length));
        });
        Show("new array", () => {
            IntPtr items = PointerTo((IntPtr)1), length = Block(-1);
            Calls(new MakesItems((out int[] all, out int count) => { all = new[] { 5, 6 }; count = 2; }), items, length);
            return Read(Marshal.ReadIntPtr(items), Marshal.ReadInt32(length));
        });
    }

    static Handle Closed(int raw) { var handle = new Handle(raw); handle.Dispose(); return handle; }
    static Raw Closes(Handle handle) => Does((a, b) => { handle.Dispose(); Console.Write("(C is done) "); });

    static void Handles() {
        Show("closed in a struct", () => relay(Reached, new Holder { Handle = Closed(1) }));
        Show("closed in a class", () => relay(Reached, new HolderClass { Handle = Closed(2) }));
        Show("closed by reference", () => { var handle = Closed(3); return relay(Reached, ref handle); });
        Show("null in a struct", () => relay(Reached, new Holder()));
        Show("open in a struct", () => { var handle = new Handle(4); return relay(Closes(handle), new Holder { Handle = handle }); });
        Show("open in a class", () => { var handle = new Handle(5); return relay(Closes(handle), new HolderClass { Handle = handle }); });
        Show("open by reference", () => { var handle = new Handle(6); relay(Closes(handle), ref handle); return handle; });
        Show("taken from its class", () => {
            var holder = new HolderClass { Handle = new Handle(7) };
            return relay(Does((a, b) => { holder.Handle.Dispose(); holder.Handle = null; GC.Collect(); Console.Write("(C is done) "); }), holder);
        });
        var outer = new Outer { First = { Handle = new Handle(8) }, Second = { Handle = Closed(9) } };
        Show("second is closed", () => relay(Reached, ref outer));
        Show("first is given back", () => { outer.First.Handle.Dispose(); return outer.First.Handle.IsClosed; });
        outer = new Outer { First = { Handle = new Handle(10) }, Second = { Handle = new Handle(11) } };
        Show("unchanged fields", () => { var first = outer.First.Handle; relay(Reached, ref outer); return $"{first == outer.First.Handle} {outer.Second.Handle}"; });
        Show("changed field", () => { try { return relay(Stores((IntPtr)12), ref outer); } finally { outer.First.Handle.ToString(); } });
        Show("changed reference", () => { Handle old = new Handle(13), handle = old; relay(Stores((IntPtr)14), ref handle); return $"{old}, {handle}"; });
        Handle.IsLoud = true;
        Show("unwritten", () => { var given = new Handle(15); relay(Reached, out Handle made, given); return $"{made}, {given}"; });
        Show("unwritten critical", () => { relay(Reached, out Critical made); return made; });
        Show("result", () => Opens((a, b) => { Reached(a, b); return (IntPtr)16; }));
        Show("no constructor", () => OpensUnmakeable(Reached));
        Show("abstract", () => OpensAbstract(Reached));
    }

    static void Main() { Arrays(); Callbacks(); Handles(); }
}
