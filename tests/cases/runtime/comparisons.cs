// Every comparison and conditional branch on every pair of edge values: a group of digits for each left operand.
using System;

static class Program
{
    static readonly int[] ints = { int.MinValue, -1, 0, 1, int.MaxValue };
    static readonly long[] longs = { long.MinValue, -0x100000000, -1, 0, 1, 0x80000000, 0x100000000, long.MaxValue };
    static readonly IntPtr[] natives = Array.ConvertAll(ints, x => (IntPtr)x);
    static readonly double[] doubles = { double.NegativeInfinity, -1, -0.0, 0, 0.1, double.PositiveInfinity,
        double.NaN };
    static readonly float[] floats = Array.ConvertAll(doubles, x => (float)x);

    static void Row<A, B>(string name, A[] lefts, B[] rights, Func<A, B, bool> holds)
    {
        Console.Write(typeof(A).Name + " " + name + " " + typeof(B).Name + ":");
        foreach (A a in lefts) {
            Console.Write(" ");
            foreach (B b in rights) Console.Write(holds(a, b) ? "1" : "0");
        }
        Console.WriteLine();
    }

    static void Main()
    {
        Row("ceq", ints, ints, I4.Ceq); Row("cgt", ints, ints, I4.Cgt); Row("cgt.un", ints, ints, I4.CgtUn);
        Row("clt", ints, ints, I4.Clt); Row("clt.un", ints, ints, I4.CltUn); Row("beq", ints, ints, I4.Beq);
        Row("bne.un", ints, ints, I4.BneUn); Row("bge", ints, ints, I4.Bge); Row("bge.un", ints, ints, I4.BgeUn);
        Row("bgt", ints, ints, I4.Bgt); Row("bgt.un", ints, ints, I4.BgtUn); Row("ble", ints, ints, I4.Ble);
        Row("ble.un", ints, ints, I4.BleUn); Row("blt", ints, ints, I4.Blt); Row("blt.un", ints, ints, I4.BltUn);

        Row("ceq", longs, longs, I8.Ceq); Row("cgt", longs, longs, I8.Cgt); Row("cgt.un", longs, longs, I8.CgtUn);
        Row("clt", longs, longs, I8.Clt); Row("clt.un", longs, longs, I8.CltUn); Row("beq", longs, longs, I8.Beq);
        Row("bne.un", longs, longs, I8.BneUn); Row("bge", longs, longs, I8.Bge);
        Row("bge.un", longs, longs, I8.BgeUn); Row("bgt", longs, longs, I8.Bgt);
        Row("bgt.un", longs, longs, I8.BgtUn); Row("ble", longs, longs, I8.Ble);
        Row("ble.un", longs, longs, I8.BleUn); Row("blt", longs, longs, I8.Blt);
        Row("blt.un", longs, longs, I8.BltUn);

        Row("ceq", natives, natives, I.Ceq); Row("cgt", natives, natives, I.Cgt);
        Row("cgt.un", natives, natives, I.CgtUn); Row("clt", natives, natives, I.Clt);
        Row("clt.un", natives, natives, I.CltUn); Row("beq", natives, natives, I.Beq);
        Row("bne.un", natives, natives, I.BneUn); Row("bge", natives, natives, I.Bge);
        Row("bge.un", natives, natives, I.BgeUn); Row("bgt", natives, natives, I.Bgt);
        Row("bgt.un", natives, natives, I.BgtUn); Row("ble", natives, natives, I.Ble);
        Row("ble.un", natives, natives, I.BleUn); Row("blt", natives, natives, I.Blt);
        Row("blt.un", natives, natives, I.BltUn);

        Row("ceq", floats, floats, R4.Ceq); Row("cgt", floats, floats, R4.Cgt);
        Row("cgt.un", floats, floats, R4.CgtUn); Row("clt", floats, floats, R4.Clt);
        Row("clt.un", floats, floats, R4.CltUn); Row("beq", floats, floats, R4.Beq);
        Row("bne.un", floats, floats, R4.BneUn); Row("bge", floats, floats, R4.Bge);
        Row("bge.un", floats, floats, R4.BgeUn); Row("bgt", floats, floats, R4.Bgt);
        Row("bgt.un", floats, floats, R4.BgtUn); Row("ble", floats, floats, R4.Ble);
        Row("ble.un", floats, floats, R4.BleUn); Row("blt", floats, floats, R4.Blt);
        Row("blt.un", floats, floats, R4.BltUn);

        Row("ceq", doubles, doubles, R8.Ceq); Row("cgt", doubles, doubles, R8.Cgt);
        Row("cgt.un", doubles, doubles, R8.CgtUn); Row("clt", doubles, doubles, R8.Clt);
        Row("clt.un", doubles, doubles, R8.CltUn); Row("beq", doubles, doubles, R8.Beq);
        Row("bne.un", doubles, doubles, R8.BneUn); Row("bge", doubles, doubles, R8.Bge);
        Row("bge.un", doubles, doubles, R8.BgeUn); Row("bgt", doubles, doubles, R8.Bgt);
        Row("bgt.un", doubles, doubles, R8.BgtUn); Row("ble", doubles, doubles, R8.Ble);
        Row("ble.un", doubles, doubles, R8.BleUn); Row("blt", doubles, doubles, R8.Blt);
        Row("blt.un", doubles, doubles, R8.BltUn);

        Row("ceq", floats, doubles, R4R8.Ceq); Row("cgt", floats, doubles, R4R8.Cgt);
        Row("cgt.un", floats, doubles, R4R8.CgtUn); Row("clt", floats, doubles, R4R8.Clt);
        Row("clt.un", floats, doubles, R4R8.CltUn); Row("beq", floats, doubles, R4R8.Beq);
        Row("bne.un", floats, doubles, R4R8.BneUn); Row("bge", floats, doubles, R4R8.Bge);
        Row("bge.un", floats, doubles, R4R8.BgeUn); Row("bgt", floats, doubles, R4R8.Bgt);
        Row("bgt.un", floats, doubles, R4R8.BgtUn); Row("ble", floats, doubles, R4R8.Ble);
        Row("ble.un", floats, doubles, R4R8.BleUn); Row("blt", floats, doubles, R4R8.Blt);
        Row("blt.un", floats, doubles, R4R8.BltUn);
    }
}
