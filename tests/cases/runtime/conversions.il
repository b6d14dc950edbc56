// Each conversion from each type, alone in a method. A narrow result is returned as the whole int32 on the stack.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly opcodes { }

.class public abstract sealed I4 extends [mscorlib]System.Object {
  .method public static int32 ConvI1(int32) { ldarg.0 conv.i1 ret }
  .method public static int32 ConvU1(int32) { ldarg.0 conv.u1 ret }
  .method public static int32 ConvI2(int32) { ldarg.0 conv.i2 ret }
  .method public static int32 ConvU2(int32) { ldarg.0 conv.u2 ret }
  .method public static int32 ConvI4(int32) { ldarg.0 conv.i4 ret }
  .method public static uint32 ConvU4(int32) { ldarg.0 conv.u4 ret }
  .method public static int64 ConvI8(int32) { ldarg.0 conv.i8 ret }
  .method public static uint64 ConvU8(int32) { ldarg.0 conv.u8 ret }
  .method public static int32 ConvOvfI1(int32) { ldarg.0 conv.ovf.i1 ret }
  .method public static int32 ConvOvfU1(int32) { ldarg.0 conv.ovf.u1 ret }
  .method public static int32 ConvOvfI2(int32) { ldarg.0 conv.ovf.i2 ret }
  .method public static int32 ConvOvfU2(int32) { ldarg.0 conv.ovf.u2 ret }
  .method public static int32 ConvOvfI4(int32) { ldarg.0 conv.ovf.i4 ret }
  .method public static uint32 ConvOvfU4(int32) { ldarg.0 conv.ovf.u4 ret }
  .method public static int64 ConvOvfI8(int32) { ldarg.0 conv.ovf.i8 ret }
  .method public static uint64 ConvOvfU8(int32) { ldarg.0 conv.ovf.u8 ret }
  .method public static int32 ConvOvfI1Un(int32) { ldarg.0 conv.ovf.i1.un ret }
  .method public static int32 ConvOvfU1Un(int32) { ldarg.0 conv.ovf.u1.un ret }
  .method public static int32 ConvOvfI2Un(int32) { ldarg.0 conv.ovf.i2.un ret }
  .method public static int32 ConvOvfU2Un(int32) { ldarg.0 conv.ovf.u2.un ret }
  .method public static int32 ConvOvfI4Un(int32) { ldarg.0 conv.ovf.i4.un ret }
  .method public static uint32 ConvOvfU4Un(int32) { ldarg.0 conv.ovf.u4.un ret }
  .method public static int64 ConvOvfI8Un(int32) { ldarg.0 conv.ovf.i8.un ret }
  .method public static uint64 ConvOvfU8Un(int32) { ldarg.0 conv.ovf.u8.un ret }
  .method public static float32 ConvR4(int32) { ldarg.0 conv.r4 ret }
  .method public static float64 ConvR8(int32) { ldarg.0 conv.r8 ret }
  .method public static float64 ConvRUn(int32) { ldarg.0 conv.r.un ret }
  .method public static native int ConvI(int32) { ldarg.0 conv.i ret }
  .method public static native int ConvU(int32) { ldarg.0 conv.u ret }
  .method public static native int ConvOvfI(int32) { ldarg.0 conv.ovf.i ret }
  .method public static native int ConvOvfU(int32) { ldarg.0 conv.ovf.u ret }
  .method public static native int ConvOvfIUn(int32) { ldarg.0 conv.ovf.i.un ret }
  .method public static native int ConvOvfUUn(int32) { ldarg.0 conv.ovf.u.un ret }
}

.class public abstract sealed I8 extends [mscorlib]System.Object {
  .method public static int32 ConvI1(int64) { ldarg.0 conv.i1 ret }
  .method public static int32 ConvU1(int64) { ldarg.0 conv.u1 ret }
  .method public static int32 ConvI2(int64) { ldarg.0 conv.i2 ret }
  .method public static int32 ConvU2(int64) { ldarg.0 conv.u2 ret }
  .method public static int32 ConvI4(int64) { ldarg.0 conv.i4 ret }
  .method public static uint32 ConvU4(int64) { ldarg.0 conv.u4 ret }
  .method public static int64 ConvI8(int64) { ldarg.0 conv.i8 ret }
  .method public static uint64 ConvU8(int64) { ldarg.0 conv.u8 ret }
  .method public static int32 ConvOvfI1(int64) { ldarg.0 conv.ovf.i1 ret }
  .method public static int32 ConvOvfU1(int64) { ldarg.0 conv.ovf.u1 ret }
  .method public static int32 ConvOvfI2(int64) { ldarg.0 conv.ovf.i2 ret }
  .method public static int32 ConvOvfU2(int64) { ldarg.0 conv.ovf.u2 ret }
  .method public static int32 ConvOvfI4(int64) { ldarg.0 conv.ovf.i4 ret }
  .method public static uint32 ConvOvfU4(int64) { ldarg.0 conv.ovf.u4 ret }
  .method public static int64 ConvOvfI8(int64) { ldarg.0 conv.ovf.i8 ret }
  .method public static uint64 ConvOvfU8(int64) { ldarg.0 conv.ovf.u8 ret }
  .method public static int32 ConvOvfI1Un(int64) { ldarg.0 conv.ovf.i1.un ret }
  .method public static int32 ConvOvfU1Un(int64) { ldarg.0 conv.ovf.u1.un ret }
  .method public static int32 ConvOvfI2Un(int64) { ldarg.0 conv.ovf.i2.un ret }
  .method public static int32 ConvOvfU2Un(int64) { ldarg.0 conv.ovf.u2.un ret }
  .method public static int32 ConvOvfI4Un(int64) { ldarg.0 conv.ovf.i4.un ret }
  .method public static uint32 ConvOvfU4Un(int64) { ldarg.0 conv.ovf.u4.un ret }
  .method public static int64 ConvOvfI8Un(int64) { ldarg.0 conv.ovf.i8.un ret }
  .method public static uint64 ConvOvfU8Un(int64) { ldarg.0 conv.ovf.u8.un ret }
  .method public static float32 ConvR4(int64) { ldarg.0 conv.r4 ret }
  .method public static float64 ConvR8(int64) { ldarg.0 conv.r8 ret }
  .method public static float64 ConvRUn(int64) { ldarg.0 conv.r.un ret }
  .method public static native int ConvI(int64) { ldarg.0 conv.i ret }
  .method public static native int ConvU(int64) { ldarg.0 conv.u ret }
  .method public static native int ConvOvfI(int64) { ldarg.0 conv.ovf.i ret }
  .method public static native int ConvOvfU(int64) { ldarg.0 conv.ovf.u ret }
  .method public static native int ConvOvfIUn(int64) { ldarg.0 conv.ovf.i.un ret }
  .method public static native int ConvOvfUUn(int64) { ldarg.0 conv.ovf.u.un ret }
}

.class public abstract sealed R4 extends [mscorlib]System.Object {
  .method public static int32 ConvI1(float32) { ldarg.0 conv.i1 ret }
  .method public static int32 ConvU1(float32) { ldarg.0 conv.u1 ret }
  .method public static int32 ConvI2(float32) { ldarg.0 conv.i2 ret }
  .method public static int32 ConvU2(float32) { ldarg.0 conv.u2 ret }
  .method public static int32 ConvI4(float32) { ldarg.0 conv.i4 ret }
  .method public static uint32 ConvU4(float32) { ldarg.0 conv.u4 ret }
  .method public static int64 ConvI8(float32) { ldarg.0 conv.i8 ret }
  .method public static uint64 ConvU8(float32) { ldarg.0 conv.u8 ret }
  .method public static int32 ConvOvfI1(float32) { ldarg.0 conv.ovf.i1 ret }
  .method public static int32 ConvOvfU1(float32) { ldarg.0 conv.ovf.u1 ret }
  .method public static int32 ConvOvfI2(float32) { ldarg.0 conv.ovf.i2 ret }
  .method public static int32 ConvOvfU2(float32) { ldarg.0 conv.ovf.u2 ret }
  .method public static int32 ConvOvfI4(float32) { ldarg.0 conv.ovf.i4 ret }
  .method public static uint32 ConvOvfU4(float32) { ldarg.0 conv.ovf.u4 ret }
  .method public static int64 ConvOvfI8(float32) { ldarg.0 conv.ovf.i8 ret }
  .method public static uint64 ConvOvfU8(float32) { ldarg.0 conv.ovf.u8 ret }
  .method public static float32 ConvR4(float32) { ldarg.0 conv.r4 ret }
  .method public static float64 ConvR8(float32) { ldarg.0 conv.r8 ret }
  .method public static native int ConvI(float32) { ldarg.0 conv.i ret }
  .method public static native int ConvU(float32) { ldarg.0 conv.u ret }
  .method public static native int ConvOvfI(float32) { ldarg.0 conv.ovf.i ret }
  .method public static native int ConvOvfU(float32) { ldarg.0 conv.ovf.u ret }
}

.class public abstract sealed R8 extends [mscorlib]System.Object {
  .method public static int32 ConvI1(float64) { ldarg.0 conv.i1 ret }
  .method public static int32 ConvU1(float64) { ldarg.0 conv.u1 ret }
  .method public static int32 ConvI2(float64) { ldarg.0 conv.i2 ret }
  .method public static int32 ConvU2(float64) { ldarg.0 conv.u2 ret }
  .method public static int32 ConvI4(float64) { ldarg.0 conv.i4 ret }
  .method public static uint32 ConvU4(float64) { ldarg.0 conv.u4 ret }
  .method public static int64 ConvI8(float64) { ldarg.0 conv.i8 ret }
  .method public static uint64 ConvU8(float64) { ldarg.0 conv.u8 ret }
  .method public static int32 ConvOvfI1(float64) { ldarg.0 conv.ovf.i1 ret }
  .method public static int32 ConvOvfU1(float64) { ldarg.0 conv.ovf.u1 ret }
  .method public static int32 ConvOvfI2(float64) { ldarg.0 conv.ovf.i2 ret }
  .method public static int32 ConvOvfU2(float64) { ldarg.0 conv.ovf.u2 ret }
  .method public static int32 ConvOvfI4(float64) { ldarg.0 conv.ovf.i4 ret }
  .method public static uint32 ConvOvfU4(float64) { ldarg.0 conv.ovf.u4 ret }
  .method public static int64 ConvOvfI8(float64) { ldarg.0 conv.ovf.i8 ret }
  .method public static uint64 ConvOvfU8(float64) { ldarg.0 conv.ovf.u8 ret }
  .method public static float32 ConvR4(float64) { ldarg.0 conv.r4 ret }
  .method public static float64 ConvR8(float64) { ldarg.0 conv.r8 ret }
  .method public static native int ConvI(float64) { ldarg.0 conv.i ret }
  .method public static native int ConvU(float64) { ldarg.0 conv.u ret }
  .method public static native int ConvOvfI(float64) { ldarg.0 conv.ovf.i ret }
  .method public static native int ConvOvfU(float64) { ldarg.0 conv.ovf.u ret }
}
