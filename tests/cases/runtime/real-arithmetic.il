// Each operation on reals, for each mix of sizes, and each place that rounds to a float32.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly opcodes { }

.class public abstract sealed R4 extends [mscorlib]System.Object {
  .method public static float32 Add(float32, float32) { ldarg.0 ldarg.1 add ret }
  .method public static float32 Sub(float32, float32) { ldarg.0 ldarg.1 sub ret }
  .method public static float32 Mul(float32, float32) { ldarg.0 ldarg.1 mul ret }
  .method public static float32 Div(float32, float32) { ldarg.0 ldarg.1 div ret }
  .method public static float32 Rem(float32, float32) { ldarg.0 ldarg.1 rem ret }
  .method public static float32 Neg(float32) { ldarg.0 neg ret }
  .method public static float32 Ckfinite(float32) { ldarg.0 ckfinite ret }
}

.class public abstract sealed R8 extends [mscorlib]System.Object {
  .method public static float64 Add(float64, float64) { ldarg.0 ldarg.1 add ret }
  .method public static float64 Sub(float64, float64) { ldarg.0 ldarg.1 sub ret }
  .method public static float64 Mul(float64, float64) { ldarg.0 ldarg.1 mul ret }
  .method public static float64 Div(float64, float64) { ldarg.0 ldarg.1 div ret }
  .method public static float64 Rem(float64, float64) { ldarg.0 ldarg.1 rem ret }
  .method public static float64 Neg(float64) { ldarg.0 neg ret }
  .method public static float64 Ckfinite(float64) { ldarg.0 ckfinite ret }
}

.class public abstract sealed R4R8 extends [mscorlib]System.Object {
  .method public static float64 Add(float32, float64) { ldarg.0 ldarg.1 add ret }
  .method public static float64 Sub(float32, float64) { ldarg.0 ldarg.1 sub ret }
  .method public static float64 Mul(float32, float64) { ldarg.0 ldarg.1 mul ret }
  .method public static float64 Div(float32, float64) { ldarg.0 ldarg.1 div ret }
  .method public static float64 Rem(float32, float64) { ldarg.0 ldarg.1 rem ret }
}

.class public abstract sealed R8R4 extends [mscorlib]System.Object {
  .method public static float64 Add(float64, float32) { ldarg.0 ldarg.1 add ret }
  .method public static float64 Sub(float64, float32) { ldarg.0 ldarg.1 sub ret }
  .method public static float64 Mul(float64, float32) { ldarg.0 ldarg.1 mul ret }
  .method public static float64 Div(float64, float32) { ldarg.0 ldarg.1 div ret }
  .method public static float64 Rem(float64, float32) { ldarg.0 ldarg.1 rem ret }
}

.class public abstract sealed Round extends [mscorlib]System.Object {
  .method public static float64 InLocal(float64) { .locals (float32 x) ldarg.0 stloc x ldloc x ret }
  .method public static float64 InElement(float64) {
    ldc.i4.1 newarr float32 dup ldc.i4.0 ldarg.0 stelem.r4 ldc.i4.0 ldelem.r4 ret
  }
  .method public static float64 ByPointer(float64) {
    .locals (float32 x) ldloca x ldarg.0 stind.r4 ldloca x ldind.r4 ret
  }
  .method public static float64 InBox(float64) { ldarg.0 box float32 unbox.any float32 ret }
  .method public static float64 InCall(float64) { ldarg.0 call float32 Round::Same(float32) ret }
  .method public static float32 Same(float32) noinlining { ldarg.0 ret }
  .method public static float32 InResult(float64) { ldarg.0 ret }
}
