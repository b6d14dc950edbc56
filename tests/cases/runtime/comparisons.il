// Each comparison and conditional branch, long or short, for each type of operand.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly opcodes { }

.class public abstract sealed I4 extends [mscorlib]System.Object {
  .method public static bool Ceq(int32, int32) { ldarg.0 ldarg.1 ceq ret }
  .method public static bool Cgt(int32, int32) { ldarg.0 ldarg.1 cgt ret }
  .method public static bool CgtUn(int32, int32) { ldarg.0 ldarg.1 cgt.un ret }
  .method public static bool Clt(int32, int32) { ldarg.0 ldarg.1 clt ret }
  .method public static bool CltUn(int32, int32) { ldarg.0 ldarg.1 clt.un ret }
  .method public static bool Beq(int32, int32) { ldarg.0 ldarg.1 beq.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BneUn(int32, int32) { ldarg.0 ldarg.1 bne.un.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool Bge(int32, int32) { ldarg.0 ldarg.1 bge.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BgeUn(int32, int32) { ldarg.0 ldarg.1 bge.un.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool Bgt(int32, int32) { ldarg.0 ldarg.1 bgt.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BgtUn(int32, int32) { ldarg.0 ldarg.1 bgt.un.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool Ble(int32, int32) { ldarg.0 ldarg.1 ble.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BleUn(int32, int32) { ldarg.0 ldarg.1 ble.un.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool Blt(int32, int32) { ldarg.0 ldarg.1 blt.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BltUn(int32, int32) { ldarg.0 ldarg.1 blt.un.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
}

.class public abstract sealed I8 extends [mscorlib]System.Object {
  .method public static bool Ceq(int64, int64) { ldarg.0 ldarg.1 ceq ret }
  .method public static bool Cgt(int64, int64) { ldarg.0 ldarg.1 cgt ret }
  .method public static bool CgtUn(int64, int64) { ldarg.0 ldarg.1 cgt.un ret }
  .method public static bool Clt(int64, int64) { ldarg.0 ldarg.1 clt ret }
  .method public static bool CltUn(int64, int64) { ldarg.0 ldarg.1 clt.un ret }
  .method public static bool Beq(int64, int64) { ldarg.0 ldarg.1 beq yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BneUn(int64, int64) { ldarg.0 ldarg.1 bne.un yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool Bge(int64, int64) { ldarg.0 ldarg.1 bge yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BgeUn(int64, int64) { ldarg.0 ldarg.1 bge.un yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool Bgt(int64, int64) { ldarg.0 ldarg.1 bgt yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BgtUn(int64, int64) { ldarg.0 ldarg.1 bgt.un yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool Ble(int64, int64) { ldarg.0 ldarg.1 ble yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BleUn(int64, int64) { ldarg.0 ldarg.1 ble.un yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool Blt(int64, int64) { ldarg.0 ldarg.1 blt yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BltUn(int64, int64) { ldarg.0 ldarg.1 blt.un yes ldc.i4.0 ret yes: ldc.i4.1 ret }
}

.class public abstract sealed I extends [mscorlib]System.Object {
  .method public static bool Ceq(native int, native int) { ldarg.0 ldarg.1 ceq ret }
  .method public static bool Cgt(native int, native int) { ldarg.0 ldarg.1 cgt ret }
  .method public static bool CgtUn(native int, native int) { ldarg.0 ldarg.1 cgt.un ret }
  .method public static bool Clt(native int, native int) { ldarg.0 ldarg.1 clt ret }
  .method public static bool CltUn(native int, native int) { ldarg.0 ldarg.1 clt.un ret }
  .method public static bool Beq(native int, native int) { ldarg.0 ldarg.1 beq.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BneUn(native int, native int) {
    ldarg.0 ldarg.1 bne.un.s yes ldc.i4.0 ret yes: ldc.i4.1 ret
  }
  .method public static bool Bge(native int, native int) { ldarg.0 ldarg.1 bge.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BgeUn(native int, native int) {
    ldarg.0 ldarg.1 bge.un.s yes ldc.i4.0 ret yes: ldc.i4.1 ret
  }
  .method public static bool Bgt(native int, native int) { ldarg.0 ldarg.1 bgt.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BgtUn(native int, native int) {
    ldarg.0 ldarg.1 bgt.un.s yes ldc.i4.0 ret yes: ldc.i4.1 ret
  }
  .method public static bool Ble(native int, native int) { ldarg.0 ldarg.1 ble.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BleUn(native int, native int) {
    ldarg.0 ldarg.1 ble.un.s yes ldc.i4.0 ret yes: ldc.i4.1 ret
  }
  .method public static bool Blt(native int, native int) { ldarg.0 ldarg.1 blt.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BltUn(native int, native int) {
    ldarg.0 ldarg.1 blt.un.s yes ldc.i4.0 ret yes: ldc.i4.1 ret
  }
}

.class public abstract sealed R4 extends [mscorlib]System.Object {
  .method public static bool Ceq(float32, float32) { ldarg.0 ldarg.1 ceq ret }
  .method public static bool Cgt(float32, float32) { ldarg.0 ldarg.1 cgt ret }
  .method public static bool CgtUn(float32, float32) { ldarg.0 ldarg.1 cgt.un ret }
  .method public static bool Clt(float32, float32) { ldarg.0 ldarg.1 clt ret }
  .method public static bool CltUn(float32, float32) { ldarg.0 ldarg.1 clt.un ret }
  .method public static bool Beq(float32, float32) { ldarg.0 ldarg.1 beq yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BneUn(float32, float32) { ldarg.0 ldarg.1 bne.un yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool Bge(float32, float32) { ldarg.0 ldarg.1 bge yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BgeUn(float32, float32) { ldarg.0 ldarg.1 bge.un yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool Bgt(float32, float32) { ldarg.0 ldarg.1 bgt yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BgtUn(float32, float32) { ldarg.0 ldarg.1 bgt.un yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool Ble(float32, float32) { ldarg.0 ldarg.1 ble yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BleUn(float32, float32) { ldarg.0 ldarg.1 ble.un yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool Blt(float32, float32) { ldarg.0 ldarg.1 blt yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BltUn(float32, float32) { ldarg.0 ldarg.1 blt.un yes ldc.i4.0 ret yes: ldc.i4.1 ret }
}

.class public abstract sealed R8 extends [mscorlib]System.Object {
  .method public static bool Ceq(float64, float64) { ldarg.0 ldarg.1 ceq ret }
  .method public static bool Cgt(float64, float64) { ldarg.0 ldarg.1 cgt ret }
  .method public static bool CgtUn(float64, float64) { ldarg.0 ldarg.1 cgt.un ret }
  .method public static bool Clt(float64, float64) { ldarg.0 ldarg.1 clt ret }
  .method public static bool CltUn(float64, float64) { ldarg.0 ldarg.1 clt.un ret }
  .method public static bool Beq(float64, float64) { ldarg.0 ldarg.1 beq.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BneUn(float64, float64) { ldarg.0 ldarg.1 bne.un.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool Bge(float64, float64) { ldarg.0 ldarg.1 bge.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BgeUn(float64, float64) { ldarg.0 ldarg.1 bge.un.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool Bgt(float64, float64) { ldarg.0 ldarg.1 bgt.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BgtUn(float64, float64) { ldarg.0 ldarg.1 bgt.un.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool Ble(float64, float64) { ldarg.0 ldarg.1 ble.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BleUn(float64, float64) { ldarg.0 ldarg.1 ble.un.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool Blt(float64, float64) { ldarg.0 ldarg.1 blt.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BltUn(float64, float64) { ldarg.0 ldarg.1 blt.un.s yes ldc.i4.0 ret yes: ldc.i4.1 ret }
}

.class public abstract sealed R4R8 extends [mscorlib]System.Object {
  .method public static bool Ceq(float32, float64) { ldarg.0 ldarg.1 ceq ret }
  .method public static bool Cgt(float32, float64) { ldarg.0 ldarg.1 cgt ret }
  .method public static bool CgtUn(float32, float64) { ldarg.0 ldarg.1 cgt.un ret }
  .method public static bool Clt(float32, float64) { ldarg.0 ldarg.1 clt ret }
  .method public static bool CltUn(float32, float64) { ldarg.0 ldarg.1 clt.un ret }
  .method public static bool Beq(float32, float64) { ldarg.0 ldarg.1 beq yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BneUn(float32, float64) { ldarg.0 ldarg.1 bne.un yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool Bge(float32, float64) { ldarg.0 ldarg.1 bge yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BgeUn(float32, float64) { ldarg.0 ldarg.1 bge.un yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool Bgt(float32, float64) { ldarg.0 ldarg.1 bgt yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BgtUn(float32, float64) { ldarg.0 ldarg.1 bgt.un yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool Ble(float32, float64) { ldarg.0 ldarg.1 ble yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BleUn(float32, float64) { ldarg.0 ldarg.1 ble.un yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool Blt(float32, float64) { ldarg.0 ldarg.1 blt yes ldc.i4.0 ret yes: ldc.i4.1 ret }
  .method public static bool BltUn(float32, float64) { ldarg.0 ldarg.1 blt.un yes ldc.i4.0 ret yes: ldc.i4.1 ret }
}
