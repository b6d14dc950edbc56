// A declared size is kept as it is, and a class with layout starts where its base class ends, padding included
// (ECMA-335 II.10.7). Expected output from .NET.
using System;
using System.Runtime.InteropServices;
[StructLayout(LayoutKind.Sequential)] struct Padded { public int A; public byte B; }
[StructLayout(LayoutKind.Sequential, Size = 1)] struct TooSmall { public int A; public byte B; }
[StructLayout(LayoutKind.Sequential, Size = 5)] struct Tight { public int A; public byte B; }
[StructLayout(LayoutKind.Sequential, Size = 7)] struct Odd { public int A; public byte B; }
[StructLayout(LayoutKind.Explicit, Pack = 2)] struct Packed { [FieldOffset(0)] public int A; [FieldOffset(4)] public byte B; }
struct Outer { public byte A; public Tight B; public byte C; }

[StructLayout(LayoutKind.Sequential)] class Wide { public int A; public byte B; }
[StructLayout(LayoutKind.Sequential)] class AfterWide : Wide { public byte C; }
[StructLayout(LayoutKind.Sequential)] class Third : AfterWide { public byte Last = 7; }
[StructLayout(LayoutKind.Sequential, Pack = 1)] class PackedAfter : Wide { public byte Last = 7; }
[StructLayout(LayoutKind.Sequential)] class Narrow { public byte A; }
[StructLayout(LayoutKind.Sequential)] class AfterNarrow : Narrow { public byte Last = 7; }
[StructLayout(LayoutKind.Sequential, Size = 7)] class Sized { public int A; }
[StructLayout(LayoutKind.Sequential)] class AfterSized : Sized { public byte Last = 7; }

unsafe class Program {
    static void Size<T>(int size) { Console.WriteLine(typeof(T).Name + " " + size + " " + Marshal.SizeOf(typeof(T))); }

    static void Place(object item) {
        Type type = item.GetType();
        var pinned = GCHandle.Alloc(item, GCHandleType.Pinned);
        int offset = (int)Marshal.OffsetOf(type, "Last");
        Console.WriteLine(type.Name + " " + Marshal.SizeOf(type) + " " + offset + " " + Marshal.ReadByte(pinned.AddrOfPinnedObject(), offset));
    }

    static T Swap<T>(T[] items, T item) { T old = items[0]; items[0] = item; return old; }

    static void Main() {
        Size<Padded>(sizeof(Padded)); Size<TooSmall>(sizeof(TooSmall)); Size<Tight>(sizeof(Tight));
        Size<Odd>(sizeof(Odd)); Size<Packed>(sizeof(Packed)); Size<Outer>(sizeof(Outer));
        Place(new Third()); Place(new PackedAfter()); Place(new AfterNarrow()); Place(new AfterSized());
        // A store must not reach into the next element.
        var items = new[] { new Tight { A = 1, B = 2 }, new Tight { A = -1, B = 4 } };
        Tight old = Swap(items, new Tight { A = 5, B = 6 });
        Console.WriteLine(old.A + " " + old.B + " " + items[0].A + " " + items[0].B + " " + items[1].A + " " + items[1].B);
    }
}
