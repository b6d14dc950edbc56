// The class Marshal: layouts, unmanaged memory and strings.
using System;
using System.Runtime.InteropServices;

struct Mixed { public byte A; public bool B; public char C; public short D; }
[StructLayout(LayoutKind.Sequential, Pack = 1, CharSet = CharSet.Unicode)]
struct Tight { public byte A; public int B; [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 3)] public string C; }
[StructLayout(LayoutKind.Explicit, Size = 12)] struct Overlay { [FieldOffset(0)] public int A; [FieldOffset(2)] public short B; }
[StructLayout(LayoutKind.Sequential)] class Base { public int A; }
[StructLayout(LayoutKind.Sequential)] class Derived : Base { public int B; }
class Unformatted { }

static class Program {
    static void Try(Action action) {
        try { action(); } catch (Exception e) { Console.WriteLine(e.GetType().Name); }
    }

    static void Main() {
        foreach (var type in new[] { typeof(bool), typeof(long), typeof(Guid), typeof(Mixed), typeof(Tight), typeof(Overlay), typeof(Derived) })
            Console.WriteLine(type.Name + " " + Marshal.SizeOf(type));
        Console.WriteLine($"{(int)Marshal.OffsetOf<Mixed>("D")} {(int)Marshal.OffsetOf<Tight>("C")} {(int)Marshal.OffsetOf<Derived>("B")}");
        Try(() => Marshal.SizeOf(typeof(Unformatted)));
        Try(() => Marshal.OffsetOf<Mixed>("E"));

        IntPtr block = Marshal.AllocHGlobal(8);
        Marshal.Copy(new[] { 1, 2, 3 }, 1, block, 2);
        block = Marshal.ReAllocHGlobal(block, (IntPtr)4096);
        var halves = new short[5];
        Marshal.Copy(block, halves, 1, 4);
        Console.WriteLine(string.Join(" ", halves));
        var derived = new Derived();
        Marshal.PtrToStructure(block, derived);
        Console.WriteLine($"{derived.A} {derived.B}");
        Marshal.StructureToPtr(new Tight { A = 1, B = 2, C = "€uro" }, block, false);
        Console.WriteLine($"{Marshal.ReadInt32(block, 1)} {Marshal.PtrToStructure<Tight>(block).C}");
        Try(() => Marshal.Copy(block, halves, 4, 2));
        Marshal.FreeHGlobal(block);

        IntPtr narrow = Marshal.StringToHGlobalAnsi("né€"), wide = Marshal.StringToHGlobalUni("né€"), prefixed = Marshal.StringToBSTR("a\0b");
        Console.WriteLine($"{Marshal.PtrToStringAnsi(narrow)} {Marshal.PtrToStringAnsi(narrow, 3)} {Marshal.PtrToStringUni(wide)}");
        Console.WriteLine($"{Marshal.PtrToStringUni(wide, 1)} {Marshal.PtrToStringBSTR(prefixed).Length} {Marshal.PtrToStringAnsi(IntPtr.Zero) == null}");
        Marshal.FreeHGlobal(narrow);
        Marshal.FreeHGlobal(wide);
        Marshal.FreeBSTR(prefixed);
    }
}
