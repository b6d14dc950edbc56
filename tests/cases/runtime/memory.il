// Loads and stores through pointers, of elements and of fields; blocks; and the prefixes that go with them.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly 'memory' { }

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

.class sequential sealed Triple extends [mscorlib]System.ValueType {
  .field public int8 a .field public object b .field public int64 c
}
.class Holder extends [mscorlib]System.Object {
  .field public int16 narrow
  .field public valuetype Triple triple
  .field public static uint8 small
  .field public static int32 preset at Preset
  .method public specialname rtspecialname instance void .ctor() {
    ldarg.0 call instance void [mscorlib]System.Object::.ctor() ret
  }
}
.data Preset = int32(1234)

.method static void Indirect() noinlining {
  .locals init (void* p, object o)
  ldc.i4 32 localloc stloc p
  ldloc p ldc.i4 24 add ldind.i8 ldstr "localloc zeroes" call void Show(int64, string)
  ldloc p ldc.i8 0x8182838485868788 stind.i8
  ldloc p ldind.i1 ldstr "ldind.i1" call void Show(int32, string)
  ldloc p ldind.u1 ldstr "ldind.u1" call void Show(int32, string)
  ldloc p ldind.i2 ldstr "ldind.i2" call void Show(int32, string)
  ldloc p ldind.u2 ldstr "ldind.u2" call void Show(int32, string)
  ldloc p ldind.i4 ldstr "ldind.i4" call void Show(int32, string)
  ldloc p ldind.u4 ldstr "ldind.u4" call void Show(int32, string)
  ldloc p ldc.i4 0x101 stind.i1 ldloc p ldind.i8 ldstr "stind.i1" call void Show(int64, string)
  ldloc p ldc.i4 0x10002 stind.i2 ldloc p ldind.i8 ldstr "stind.i2" call void Show(int64, string)
  ldloc p ldc.i4 3 stind.i4 ldloc p ldind.i8 ldstr "stind.i4" call void Show(int64, string)
  ldloc p ldc.i4 -4 conv.i stind.i ldloc p ldind.i conv.i8 ldstr "ldind.i" call void Show(int64, string)
  ldloc p ldc.r4 1.0 stind.r4 ldloc p ldind.i4 ldstr "stind.r4" call void Show(int32, string)
  ldloc p ldind.r4 conv.i4 ldstr "ldind.r4" call void Show(int32, string)
  ldloc p ldc.r8 2.0 stind.r8 ldloc p ldind.i8 ldstr "stind.r8" call void Show(int64, string)
  ldloc p ldind.r8 conv.i4 ldstr "ldind.r8" call void Show(int32, string)
  ldloca o ldstr "text" stind.ref ldloca o ldind.ref ldstr "ldind.ref" call void Show(object, string)
  ldloc p ldc.i4.1 add ldc.i8 0x0102030405060708 unaligned. 1 stind.i8
  ldloc p ldc.i4.3 add unaligned. 1 volatile. ldind.i4 ldstr "unaligned" call void Show(int32, string)
  ldloc p ldc.i4.5 volatile. stind.i4 ldloc p volatile. ldind.i4 ldstr "volatile" call void Show(int32, string)
  ldloc p ldc.i4 0x1AB ldc.i4 32 initblk
  ldloc p ldc.i4.1 add ldc.i4.0 ldc.i4.5 unaligned. 1 initblk ldloc p ldind.i8
    ldstr "initblk" call void Show(int64, string)
  ldloc p ldc.i4 17 add ldloc p ldc.i4.3 unaligned. 1 cpblk ldloc p ldc.i4 16 add ldind.i8
    ldstr "cpblk" call void Show(int64, string)
  ldloc p ldloc p ldc.i4 24 add ldc.i4.0 cpblk ldloc p ldind.i8 ldstr "cpblk of nothing" call void Show(int64, string)
  ret
}

// Each trip takes a new block, and a call with arguments on the stack disturbs none of them.
.method static int32 Blocks(int32 size) noinlining {
  .locals init (void* last, void* block, int32 sum)
more:
  ldarg size localloc stloc block
  ldloc block ldc.i4.1 ldarg size initblk ldloc block ldloc last stind.i ldloc block stloc last
  ldc.i8 0 dup dup dup dup dup dup dup call void Many(int64, int64, int64, int64, int64, int64, int64, int64)
  ldarg size ldc.i4.3 mul dup starg size ldc.i4 50000 blt more
walk:
  ldloc sum ldloc last ldc.i4.8 add ldind.u1 add stloc sum ldloc last ldind.i dup stloc last brtrue walk
  ldloc sum ret
}
.method static void Many(int64, int64, int64, int64, int64, int64, int64, int64) noinlining { ret }

.method static void Elements() noinlining {
  ldc.i4.2 newarr int8 dup ldc.i4.1 ldc.i4 0x8001FF80 stelem.i1 ldc.i4.1 ldelem.i1
    ldstr "ldelem.i1" call void Show(int32, string)
  ldc.i4.2 newarr uint8 dup ldc.i4.1 ldc.i4 0x8001FF80 stelem.i1 ldc.i4.1 ldelem.u1
    ldstr "ldelem.u1" call void Show(int32, string)
  ldc.i4.2 newarr int16 dup ldc.i4.1 ldc.i4 0x8001FF80 stelem.i2 ldc.i4.1 ldelem.i2
    ldstr "ldelem.i2" call void Show(int32, string)
  ldc.i4.2 newarr char dup ldc.i4.1 ldc.i4 0x8001FF80 stelem.i2 ldc.i4.1 ldelem.u2
    ldstr "ldelem.u2" call void Show(int32, string)
  ldc.i4.2 newarr int32 dup ldc.i4.1 ldc.i4 0x8001FF80 stelem.i4 ldc.i4.1 ldelem.i4
    ldstr "ldelem.i4" call void Show(int32, string)
  ldc.i4.2 newarr uint32 dup ldc.i4.1 ldc.i4 0x8001FF80 stelem.i4 ldc.i4.1 ldelem.u4
    ldstr "ldelem.u4" call void Show(int32, string)
  ldc.i4.2 newarr int64 dup ldc.i4.1 ldc.i8 0x100000001 stelem.i8 ldc.i4.1 ldelem.i8
    ldstr "ldelem.i8" call void Show(int64, string)
  ldc.i4.2 newarr native int dup ldc.i4.1 ldc.i4.m1 conv.i stelem.i ldc.i4.1 ldelem.i conv.i8
    ldstr "ldelem.i" call void Show(int64, string)
  ldc.i4.2 newarr float32 dup ldc.i4.1 ldc.r4 3.5 stelem.r4 ldc.i4.1 ldelem.r4 conv.i4
    ldstr "ldelem.r4" call void Show(int32, string)
  ldc.i4.2 newarr float64 dup ldc.i4.1 ldc.r8 4.5 stelem.r8 ldc.i4.1 ldelem.r8 conv.i4
    ldstr "ldelem.r8" call void Show(int32, string)
  ldc.i4.2 newarr int16 dup ldc.i4.1 ldc.i4 0x18000 stelem int16 ldc.i4.1 ldelem int16
    ldstr "ldelem with a type" call void Show(int32, string)
  ldc.i4.2 newarr string dup ldc.i4.1 ldstr "text" stelem.ref dup ldc.i4.1 ldelem.ref
    ldstr "ldelem.ref" call void Show(object, string)
  ldc.i4.1 readonly. ldelema object ldind.ref ldstr "readonly. takes a subtype" call void Show(object, string)
  .try { ldc.i4.1 newarr string ldc.i4.0 ldelema object pop leave done }
  catch [mscorlib]System.ArrayTypeMismatchException { pop
    ldstr "ldelema alone does not" call void [mscorlib]System.Console::WriteLine(string) leave done }
done: ret
}

.method static void Main() {
  .entrypoint
  .maxstack 16
  .locals init (class Holder h, valuetype Triple t, valuetype Triple u, object a, object b)
  call void Indirect()
  ldc.i4 9 call int32 Blocks(int32) ldstr "blocks" call void Show(int32, string)
  call void Elements()
  newobj instance void Holder::.ctor() stloc h
  ldloc h ldc.i4 0x18000 volatile. stfld int16 Holder::narrow ldloc h volatile. ldfld int16 Holder::narrow
    ldstr "ldfld" call void Show(int32, string)
  ldc.i4.m1 volatile. stsfld uint8 Holder::small volatile. ldsfld uint8 Holder::small
    ldstr "ldsfld" call void Show(int32, string)
  ldsflda uint8 Holder::small ldind.i1 ldstr "ldsflda" call void Show(int32, string)
  ldsfld int32 Holder::preset ldstr "a field with data in the image" call void Show(int32, string)
  ldloca t ldstr "inside" stfld object Triple::b ldloca t ldc.i8 9 stfld int64 Triple::c
  ldloc h ldflda valuetype Triple Holder::triple ldloca t cpobj Triple
  ldloca u ldloc h ldflda valuetype Triple Holder::triple ldobj Triple stobj Triple
  ldloca t initobj Triple ldloc t ldfld int64 Triple::c ldstr "initobj" call void Show(int64, string)
  ldloc u ldfld object Triple::b ldstr "cpobj, ldobj and stobj" call void Show(object, string)
  ldloca u conv.u ldfld int64 Triple::c ldstr "ldfld through a native int" call void Show(int64, string)
  ldstr "reference" stloc a ldloca b ldloca a cpobj object ldloca b ldobj object
    ldstr "cpobj of a reference" call void Show(object, string)
  ldc.i4.1 box int32 dup unbox int32 ldc.i4.2 stind.i4 ldstr "unbox points into the box" call void Show(object, string)
  sizeof int16 sizeof float64 add sizeof object sizeof native int sub add ldstr "sizeof" call void Show(int32, string)
  ret
}
