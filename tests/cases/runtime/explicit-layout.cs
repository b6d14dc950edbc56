// Offsets, packing and sizes that a struct asks for are the ones it gets.
using System;
using System.Runtime.InteropServices;

[StructLayout(LayoutKind.Explicit)]
struct Union
{
    [FieldOffset(0)] public long whole;
    [FieldOffset(0)] public double real;
    [FieldOffset(0)] public int low;
    [FieldOffset(4)] public int high;
    [FieldOffset(3)] public short straddling;
}

[StructLayout(LayoutKind.Explicit)]
class Tagged
{
    [FieldOffset(0)] public int tag;
    [FieldOffset(1)] public byte second;
    [FieldOffset(8)] public object first;
    [FieldOffset(8)] public object alias;
}

struct Padded { public byte a; public int b; public short c; }
[StructLayout(LayoutKind.Sequential, Pack = 1)] struct Packed { public byte a; public long b; public short c; }
[StructLayout(LayoutKind.Sequential, Pack = 2)] struct Halved { public byte a; public int b; public byte c; }
[StructLayout(LayoutKind.Sequential, Size = 40)] struct Roomy { public int a; }
struct Nothing { }

static unsafe class Program
{
    static Union Negated(Union union)
    {
        union.real = -union.real;
        return union;
    }

    static void Main()
    {
        var union = new Union { real = 1 };
        union.low = 0x12345678;
        Console.WriteLine($"{union.whole:X} {union.high:X} {union.straddling:X} {Negated(union).high:X}");

        var tagged = new Tagged { tag = 0x0102, first = new string('x', 3) };
        GC.Collect();
        Console.WriteLine($"{tagged.second} {tagged.alias}");

        Console.WriteLine($"{sizeof(Union)} {sizeof(Padded)} {sizeof(Packed)} {sizeof(Halved)} {sizeof(Roomy)}");
        Console.WriteLine(sizeof(Nothing));
        var padded = new Padded { a = 1, b = 2, c = 3 };
        Console.WriteLine($"{(byte*)&padded.b - &padded.a} {(byte*)&padded.c - &padded.a}");

        var packed = new Packed[3];
        packed[1] = new Packed { a = 1, b = -2, c = 3 };
        fixed (Packed* p = packed) Console.WriteLine($"{((byte*)p)[11]} {*(long*)((byte*)p + 12)} {p[1].c} {p[2].a}");

        Roomy roomy = new Roomy(), copy;
        ((byte*)&roomy)[39] = 9;
        copy = roomy;
        Console.WriteLine(((byte*)&copy)[39]);
    }
}
