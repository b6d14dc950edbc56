// Each integer operation, alone in a method.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly opcodes { }

.class public abstract sealed I4 extends [mscorlib]System.Object {
  .method public static int32 Add(int32, int32) { ldarg.0 ldarg.1 add ret }
  .method public static int32 Sub(int32, int32) { ldarg.0 ldarg.1 sub ret }
  .method public static int32 Mul(int32, int32) { ldarg.0 ldarg.1 mul ret }
  .method public static int32 Div(int32, int32) { ldarg.0 ldarg.1 div ret }
  .method public static int32 Rem(int32, int32) { ldarg.0 ldarg.1 rem ret }
  .method public static int32 DivUn(int32, int32) { ldarg.0 ldarg.1 div.un ret }
  .method public static int32 RemUn(int32, int32) { ldarg.0 ldarg.1 rem.un ret }
  .method public static int32 And(int32, int32) { ldarg.0 ldarg.1 and ret }
  .method public static int32 Or(int32, int32) { ldarg.0 ldarg.1 or ret }
  .method public static int32 Xor(int32, int32) { ldarg.0 ldarg.1 xor ret }
  .method public static int32 AddOvf(int32, int32) { ldarg.0 ldarg.1 add.ovf ret }
  .method public static int32 AddOvfUn(int32, int32) { ldarg.0 ldarg.1 add.ovf.un ret }
  .method public static int32 SubOvf(int32, int32) { ldarg.0 ldarg.1 sub.ovf ret }
  .method public static int32 SubOvfUn(int32, int32) { ldarg.0 ldarg.1 sub.ovf.un ret }
  .method public static int32 MulOvf(int32, int32) { ldarg.0 ldarg.1 mul.ovf ret }
  .method public static int32 MulOvfUn(int32, int32) { ldarg.0 ldarg.1 mul.ovf.un ret }
  .method public static int32 Shl(int32, int32) { ldarg.0 ldarg.1 shl ret }
  .method public static int32 Shr(int32, int32) { ldarg.0 ldarg.1 shr ret }
  .method public static int32 ShrUn(int32, int32) { ldarg.0 ldarg.1 shr.un ret }
  .method public static int32 Neg(int32) { ldarg.0 neg ret }
  .method public static int32 Not(int32) { ldarg.0 not ret }
}

.class public abstract sealed I8 extends [mscorlib]System.Object {
  .method public static int64 Add(int64, int64) { ldarg.0 ldarg.1 add ret }
  .method public static int64 Sub(int64, int64) { ldarg.0 ldarg.1 sub ret }
  .method public static int64 Mul(int64, int64) { ldarg.0 ldarg.1 mul ret }
  .method public static int64 Div(int64, int64) { ldarg.0 ldarg.1 div ret }
  .method public static int64 Rem(int64, int64) { ldarg.0 ldarg.1 rem ret }
  .method public static int64 DivUn(int64, int64) { ldarg.0 ldarg.1 div.un ret }
  .method public static int64 RemUn(int64, int64) { ldarg.0 ldarg.1 rem.un ret }
  .method public static int64 And(int64, int64) { ldarg.0 ldarg.1 and ret }
  .method public static int64 Or(int64, int64) { ldarg.0 ldarg.1 or ret }
  .method public static int64 Xor(int64, int64) { ldarg.0 ldarg.1 xor ret }
  .method public static int64 AddOvf(int64, int64) { ldarg.0 ldarg.1 add.ovf ret }
  .method public static int64 AddOvfUn(int64, int64) { ldarg.0 ldarg.1 add.ovf.un ret }
  .method public static int64 SubOvf(int64, int64) { ldarg.0 ldarg.1 sub.ovf ret }
  .method public static int64 SubOvfUn(int64, int64) { ldarg.0 ldarg.1 sub.ovf.un ret }
  .method public static int64 MulOvf(int64, int64) { ldarg.0 ldarg.1 mul.ovf ret }
  .method public static int64 MulOvfUn(int64, int64) { ldarg.0 ldarg.1 mul.ovf.un ret }
  .method public static int64 Shl(int64, int32) { ldarg.0 ldarg.1 shl ret }
  .method public static int64 Shr(int64, int32) { ldarg.0 ldarg.1 shr ret }
  .method public static int64 ShrUn(int64, int32) { ldarg.0 ldarg.1 shr.un ret }
  .method public static int64 Neg(int64) { ldarg.0 neg ret }
  .method public static int64 Not(int64) { ldarg.0 not ret }
}
