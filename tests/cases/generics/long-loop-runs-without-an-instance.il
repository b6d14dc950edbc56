// `call` may pass null for `this`. Shared code that looks nothing up then runs with no context, also in a long loop.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly 'long-loop-runs-without-an-instance' { }

.class Summer`1<T> extends [mscorlib]System.Object {
  .method public instance int32 Sum(int32 count) noinlining {
    .locals init (int32 sum)
  next:
    ldloc sum ldarg count add stloc sum
    ldarg count ldc.i4.1 sub dup starg count brtrue next
    ldloc sum ret
  }
}

.method static void Main() {
  .entrypoint
  ldnull ldc.i4 30000 call instance int32 class Summer`1<string>::Sum(int32)
  call void [mscorlib]System.Console::WriteLine(int32)
  ldnull ldc.i4 40000 call instance int32 class Summer`1<int64>::Sum(int32)
  call void [mscorlib]System.Console::WriteLine(int32)
  ret
}
