// Every form of constant, argument and local. A variable narrower than an int32 truncates on a store and widens on
// a load.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly 'constants-and-variables' { }

.method static void Show(int32 got, string what) noinlining {
  ldstr "{0}: {1}" ldarg what ldarg got box int32
  call void [mscorlib]System.Console::WriteLine(string, object, object) ret
}
.method static void Show(int64 got, string what) noinlining {
  ldstr "{0}: {1}" ldarg what ldarg got box int64
  call void [mscorlib]System.Console::WriteLine(string, object, object) ret
}
.method static void Show(object got, string what) noinlining {
  ldstr "{0}: {1}" ldarg what ldarg got
  call void [mscorlib]System.Console::WriteLine(string, object, object) ret
}

.method static int32 Arguments(int32 a, int32 b, int32 c, int32 d, int32 e, int8 narrow) noinlining {
  ldarg.0 ldc.i4 10 mul ldarg.1 add ldc.i4 10 mul ldarg.2 add ldc.i4 10 mul ldarg.3 add
    ldstr "ldarg.0 to ldarg.3" call void Show(int32, string)
  ldarg.s e ldc.i4.1 add starg.s e ldarg e ldstr "starg.s" call void Show(int32, string)
  ldarga.s e ldc.i4.7 stind.i4 ldarga e ldind.i4 ldstr "ldarga" call void Show(int32, string)
  ldarg narrow ldstr "narrow argument" call void Show(int32, string)
  ldc.i4 0x180 starg narrow ldarg narrow ldstr "starg truncates" call void Show(int32, string)
  ldarg e ldc.i4.0 starg e ret // The value on the stack is the old one.
}
.method static int8 SignedResult(int32) { ldarg.0 ret }
.method static uint16 UnsignedResult(int32) { ldarg.0 ret }

.method static void Main() {
  .entrypoint
  .maxstack 16
  .locals init (int32 w, int32 x, int32 y, int32 z)
  .locals init (int8 i1, uint8 u1, int16 i2, uint16 u2, char c, int64 i8, object o)
  nop
  ldc.i4.m1 ldc.i4.0 ldc.i4.1 ldc.i4.2 ldc.i4.3 sub mul sub mul
    ldstr "ldc.i4.m1 to ldc.i4.3" call void Show(int32, string)
  ldc.i4.4 ldc.i4.5 ldc.i4.6 ldc.i4.7 ldc.i4.8 mul add mul add
    ldstr "ldc.i4.4 to ldc.i4.8" call void Show(int32, string)
  ldc.i4.s -128 ldstr "ldc.i4.s" call void Show(int32, string)
  ldc.i4 0x80000000 ldstr "ldc.i4" call void Show(int32, string)
  ldc.i8 0x80000000 ldstr "ldc.i8 just past an int32" call void Show(int64, string)
  ldc.i8 0xFFFFFFFF00000001 ldstr "ldc.i8" call void Show(int64, string)
  ldc.r4 1.5 ldc.r8 1e10 mul conv.i8 ldstr "ldc.r4 and ldc.r8" call void Show(int64, string)
  ldnull ldloc o ceq ldstr "ldnull is a fresh local" call void Show(int32, string)
  ldloc i8 ldstr "a fresh local is zero" call void Show(int64, string)
  ldstr "same" ldstr "same" ceq ldstr "ldstr interns" call void Show(int32, string)
  ldstr "same" ldnull cgt.un ldstr "cgt.un tests for null" call void Show(int32, string)
  ldc.i4.1 stloc.0 ldc.i4.2 stloc.1 ldc.i4.3 stloc.2 ldc.i4.4 stloc.3
  ldloc.0 ldloc.1 stloc.0 stloc.1 ldloc.0 ldloc.1 sub ldstr "a swap through the stack" call void Show(int32, string)
  ldloc.2 ldloca.s 2 ldc.i4 100 stind.i4 ldloc.2 add
    ldstr "a load is not moved past a store" call void Show(int32, string)
  ldloc.3 dup dup mul add ldc.i4.0 pop ldstr "dup and pop" call void Show(int32, string)
  ldc.i4 0x1FF80 dup dup dup dup stloc.s i1 stloc u1 stloc i2 stloc u2 stloc c
  ldloc.s i1 ldstr "int8 local" call void Show(int32, string)
  ldloc u1 ldstr "uint8 local" call void Show(int32, string)
  ldloc i2 ldstr "int16 local" call void Show(int32, string)
  ldloc u2 ldstr "uint16 local" call void Show(int32, string)
  ldloc c ldstr "char local" call void Show(int32, string)
  ldc.i4.1 ldc.i4.2 ldc.i4.3 ldc.i4.4 ldc.i4.5 ldc.i4 0x1FF
  call int32 Arguments(int32, int32, int32, int32, int32, int8) ldstr "ldarg before starg" call void Show(int32, string)
  ldc.i4 0x180 call int8 SignedResult(int32) ldstr "ret truncates to int8" call void Show(int32, string)
  ldc.i4.m1 call uint16 UnsignedResult(int32) ldstr "ret truncates to uint16" call void Show(int32, string)
  ret
}
