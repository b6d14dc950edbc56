// Each element of an inline array is converted, wherever the array lies. Expected output from .NET.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

class Program {
    [InlineArray(3)] struct Flags { bool first; }
    [InlineArray(2)] struct Names { string first; }
    [InlineArray(2)] struct Floats { float first; }
    [InlineArray(2)] struct Grid { Flags first; }
    struct Record { public byte Tag; public Flags Flags; public short End; }

    [DllImport("libc")] static extern nint memcpy(int[] to, ref Record from, nint size);
    [DllImport("libc")] static extern nint memcpy(out Record to, int[] from, nint size);
    [DllImport("libm.so.6")] static extern float cabsf(Floats complex);

    static void Main() {
        Console.WriteLine($"{Marshal.SizeOf<Flags>()} {Marshal.SizeOf<Grid>()} {Marshal.SizeOf<Names>() / IntPtr.Size} {Marshal.SizeOf<Record>()} {Marshal.OffsetOf<Record>("End")}");
        var record = new Record { Tag = 7, End = 9 };
        record.Flags[0] = record.Flags[2] = true;
        var seen = new int[5];
        memcpy(seen, ref record, 20);
        Console.WriteLine(string.Join(" ", seen));
        memcpy(out record, [1, 0, 256, 0, 2], 20);
        Console.WriteLine($"{record.Tag} {record.Flags[0]} {record.Flags[1]} {record.Flags[2]} {record.End}");

        Floats complex = default;
        (complex[0], complex[1]) = (3, 4);
        Console.WriteLine(cabsf(complex));

        Names names = default;
        (names[0], names[1]) = ("one", "two");
        nint block = Marshal.AllocHGlobal(Marshal.SizeOf<Names>());
        Marshal.StructureToPtr(names, block, false);
        Console.WriteLine(Marshal.PtrToStringAnsi(Marshal.ReadIntPtr(block, IntPtr.Size)) + " " + Marshal.PtrToStructure<Names>(block)[1]);
        Marshal.DestroyStructure<Names>(block);
    }
}
