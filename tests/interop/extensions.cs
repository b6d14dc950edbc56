// Forms that .NET has only on Windows, or gives another shape. The output follows from the C functions.
using System;
using System.Runtime.InteropServices;
using System.Text;

struct Matrix { [MarshalAs(UnmanagedType.ByValArray, SizeConst = 4)] public int[,] Cells; }

static unsafe class Program {
    [DllImport("libc")] static extern int sprintf(StringBuilder text, string format, __arglist);
    [DllImport("libc")] static extern int sscanf(string text, string format, __arglist);
    [DllImport("peer")] static extern double variadic(int count, __arglist);
    [DllImport("libc")] static extern IntPtr memset([MarshalAs(UnmanagedType.VBByRefStr)] ref string text, int value, IntPtr count);
    [DllImport("peer")] static extern void negate(ref Matrix matrix, int count);
    [DllImport("peer", CharSet = CharSet.Unicode, EntryPoint = "spelled")] static extern char Wide();
    [DllImport("peer", CharSet = CharSet.Unicode, EntryPoint = "spelled", ExactSpelling = true)] static extern char Exact();
    [DllImport("peer", EntryPoint = "spelled")] static extern char Narrow();

    static void Main() {
        Console.WriteLine($"{Wide()} {Exact()} {Narrow()}");
        var text = new StringBuilder(64);
        Console.WriteLine(sprintf(text, "%d %s %.1f %lld", __arglist((short)-1, "né", 2.5, 1L << 40)) + " " + text);
        Console.WriteLine(sprintf(text, "plain", __arglist()) + " " + text);
        int number = 0;
        Console.WriteLine(sscanf("42 word", "%d %s", __arglist((IntPtr)(&number), text)) + " " + number + " " + text);
        Console.WriteLine(variadic(2, __arglist(1.0, 2.0)) + " " + variadic(3, __arglist(1.0, 2.0, 3.0)) + " " + variadic(2, __arglist(4.0, 5.0)));

        string original = "abcd", buffer = original;
        memset(ref buffer, 'x', (IntPtr)2);
        Console.WriteLine(original + " " + buffer);

        var matrix = new Matrix { Cells = new[,] { { 0, 1 }, { 2, 0 } } };
        negate(ref matrix, 4);
        Console.WriteLine($"{matrix.Cells[0, 0]} {matrix.Cells[1, 0]} {matrix.Cells[1, 1]}");
        matrix.Cells = null;
        negate(ref matrix, 4);
        Console.WriteLine($"{matrix.Cells.GetLength(0)} by {matrix.Cells.GetLength(1)}");
    }
}
